bundle='default'
release='cache-pre'
namespace='shop'
timeout='10m'
