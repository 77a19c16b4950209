bundle='default'
release='web'
namespace='shop'
timeout='10m'
