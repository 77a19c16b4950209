package charts

import "time"

// SetStallTimeout spares a test the wait of a minute.
func (c *Client) SetStallTimeout(timeout time.Duration) {
	c.network.StallTimeout = timeout
}

// SetDeadline spares a test the wait of two minutes.
func (c *Client) SetDeadline(deadline time.Duration) {
	c.network.Deadline = deadline
}
