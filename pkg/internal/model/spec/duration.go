package spec

import (
	"fmt"
	"strings"
	"time"
)

// Duration is a span of whole seconds, written as in 90s or 10m.
type Duration time.Duration

// UnmarshalText reads a duration.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < time.Second || parsed%time.Second != 0 {
		return fmt.Errorf("%q is not a duration in whole seconds, such as 90s or 10m", text)
	}
	*d = Duration(parsed)
	return nil
}

// MarshalText writes a duration.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// String returns the duration without a trailing 0s.
func (d Duration) String() string {
	return strings.Replace(time.Duration(d).String(), "m0s", "m", 1)
}
