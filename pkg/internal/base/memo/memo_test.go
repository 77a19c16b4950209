package memo_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aicr/aicr/pkg/internal/base/memo"
)

const mib = 1 << 20

func TestWhatIsComputed(t *testing.T) {
	for _, c := range []struct {
		name           string
		cache          *memo.Cache
		asked, reckons string
	}{
		{"no cache", nil, "aab", "aab"},
		{"all fits", memo.New(10 * mib), "abcabc", "abc"},
		{"the least recently used goes", memo.New(5 * mib / 2), "abacab", "abcb"},
		{"nothing fits", memo.New(mib / 2), "aa", "aa"},
	} {
		computed := ""
		for key := range strings.SplitSeq(c.asked, "") {
			if got := memo.Do(c.cache, key, func() (string, int) { computed += key; return key + "!", mib }); got != key+"!" {
				t.Errorf("%s: %s gave %s", c.name, key, got)
			}
		}
		if computed != c.reckons {
			t.Errorf("%s: computed %s, want %s", c.name, computed, c.reckons)
		}
	}
}

func TestCallersShareOneCall(t *testing.T) {
	cache := memo.From(memo.With(t.Context(), memo.New(mib)))
	var calls atomic.Int32
	var callers sync.WaitGroup
	for range 32 {
		callers.Go(func() { memo.Do(cache, "key", func() (int32, int) { return calls.Add(1), 0 }) })
	}
	callers.Wait()
	if calls.Load() != 1 {
		t.Errorf("%d calls", calls.Load())
	}
}
