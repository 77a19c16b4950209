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
		name        string
		cache       *memo.Cache
		asked, want string
	}{
		{name: "no cache", cache: nil, asked: "aab", want: "aab"},
		{name: "all fits", cache: memo.New(10 * mib), asked: "abcabc", want: "abc"},
		{name: "the least recently used goes", cache: memo.New(5 * mib / 2), asked: "abacab", want: "abcb"},
		{name: "nothing fits", cache: memo.New(mib / 2), asked: "aa", want: "aa"},
	} {
		computed := ""
		for key := range strings.SplitSeq(c.asked, "") {
			got := memo.Do(c.cache, key, func() (string, int) {
				computed += key
				return key + "!", mib
			})
			if got != key+"!" {
				t.Errorf("%s: %s gave %s", c.name, key, got)
			}
		}
		if computed != c.want {
			t.Errorf("%s: computed %s, want %s", c.name, computed, c.want)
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
