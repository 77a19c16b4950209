package helm

import "encoding/json"

// Stored returns the chart in JSON as a release's record holds it, which is without its subcharts.
func (c *Chart) Stored() ([]byte, error) { return json.Marshal(c.loaded) }

// HasSubcharts reports whether the chart's charts/ folder holds any.
func (c *Chart) HasSubcharts() bool { return len(c.loaded.Dependencies()) > 0 }
