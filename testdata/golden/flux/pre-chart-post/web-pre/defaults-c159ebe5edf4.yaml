# The chart's own defaults. This file's name tells Flux when the chart has changed.
