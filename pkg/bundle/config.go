package bundle

import (
	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// Config is an AICRConfig: the flags of aicr recipe and aicr bundle, as a file.
type Config = settings.Config

// ReadConfig returns the config in a file.
func ReadConfig(path string) (*Config, diag.List) {
	var d diag.List
	src := textfile.Read(path, "config", &d)
	if src == nil {
		return nil, d
	}
	src.Role = "config"
	config, more := settings.ParseConfig(src)
	return config, append(d, more...)
}
