bundle='default'
release='web-pre'
namespace='shop'
timeout='10m'
