bundle='default'
release='driver'
namespace='privileged-driver'
timeout='10m'
