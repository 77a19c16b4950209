bundle='default'
release='driver-pre'
namespace='privileged-driver'
timeout='10m'
