bundle='default'
release='alerts'
namespace='monitoring'
timeout='10m'
