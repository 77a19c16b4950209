// Package charts gets chart archives from a folder, the cache or the network.
package charts

import (
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/remote"
)

type (
	// Client gets charts.
	Client = remote.Client
	// Request asks for one chart.
	Request = remote.Request
	// Chart is a chart's archive.
	Chart = remote.Chart
)

// New returns a Client.
func New(access settings.Access) *Client { return remote.New(remote.Config(access)) }
