bundle='default'
release='agent'
namespace='agents'
timeout='10m'
