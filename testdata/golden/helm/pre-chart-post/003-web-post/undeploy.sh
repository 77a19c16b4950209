bundle='default'
release='web-post'
namespace='shop'
timeout='10m'
