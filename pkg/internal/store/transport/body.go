package transport

import (
	"io"

	"github.com/aicr/aicr/pkg/diag"
)

// MaxChartSize bounds a chart's archive, wherever it comes from.
const MaxChartSize = 128 << 20

// ReadBody reads and closes a body of at most limit bytes. It reads nothing if the sender claims more.
func ReadBody(body io.ReadCloser, claimedSize, limit int64) ([]byte, error) {
	defer body.Close()
	tooLarge := Errorf(diag.Invalid, "it is larger than %d MiB", limit>>20)
	if claimedSize > limit {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(body, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, tooLarge
	}
	return data, nil
}
