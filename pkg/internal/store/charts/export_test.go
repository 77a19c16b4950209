package charts

import "time"

// SetStallTimeout spares a test the wait of a minute.
func (c *Client) SetStallTimeout(timeout time.Duration) {
	c.network.StallTimeout = timeout
}
