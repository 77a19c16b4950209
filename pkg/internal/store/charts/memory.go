package charts

import "github.com/aicr/aicr/pkg/internal/base/memo"

// entrySize is about the memory that one version takes in a parsed index.
const entrySize = 256

// Remember makes the client keep about budget bytes of indexes, charts and failures, for a run that
// asks again and again. Call it before the client is used.
func (c *Client) Remember(budget int) { c.memory = memo.New(budget) }

// The keys of what a client remembers. That of a download is its query.
type (
	indexKey   struct{ source string }
	entriesKey struct{ source, names string }
	localKey   struct {
		query   query
		offline bool
	}
)

// remember returns what get gives, or gave before.
func remember[K comparable, T any](c *Client, key K, size func(T) int, get func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	known := memo.Do(c.memory, key, func() (outcome, int) {
		value, err := get()
		return outcome{value: value, err: err}, size(value)
	})
	return known.value, known.err
}

func chartSize(chart *Chart) int {
	if chart == nil {
		return 0
	}
	return len(chart.Archive)
}

func textSize(text []byte) int { return len(text) }

func indexSize(x index) int {
	size := 0
	for _, entries := range x {
		size += len(entries) * entrySize
	}
	return size
}
