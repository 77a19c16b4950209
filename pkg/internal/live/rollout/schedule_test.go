package rollout

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
)

func TestScheduleKeepsOrderAndLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		after := make([][]int, random.IntN(12))
		for i := range after {
			after[i] = slices.DeleteFunc(upTo(i), func(int) bool { return random.IntN(4) > 0 })
		}
		limit := 1 + random.IntN(4)
		var mu sync.Mutex
		var ended []int
		running := 0
		schedule(after, limit, func(i int, _ bool) verdict {
			mu.Lock()
			running++
			isEarly := slices.ContainsFunc(after[i], func(j int) bool { return !slices.Contains(ended, j) })
			if isEarly || running > limit {
				t.Errorf("job %d of %v started after %v, as one of %d", i, after, ended, running)
			}
			mu.Unlock()
			runtime.Gosched()
			mu.Lock()
			defer mu.Unlock()
			running--
			ended = append(ended, i)
			return proceed
		})
		if !slices.Equal(slices.Sorted(slices.Values(ended)), upTo(len(after))) {
			t.Fatalf("of %d jobs, %v ran", len(after), ended)
		}
	}
}

func TestScheduleStartsNothingAfterAHalt(t *testing.T) {
	var ran []int
	schedule([][]int{nil, nil, nil}, 1, func(i int, _ bool) verdict {
		ran = append(ran, i)
		return []verdict{proceed, halt, proceed}[i]
	})
	if !slices.Equal(ran, []int{0, 1}) {
		t.Errorf("ran %v", ran)
	}
}

func TestSchedulePostponesUntilEarlierJobsEnd(t *testing.T) {
	postponed := make(chan struct{})
	var early []bool
	schedule([][]int{nil, nil}, 2, func(i int, isEarly bool) verdict {
		if i == 0 {
			<-postponed
			return proceed
		}
		early = append(early, isEarly)
		if len(early) > 1 {
			return proceed
		}
		close(postponed)
		return postpone
	})
	if !slices.Equal(early, []bool{true, false}) {
		t.Errorf("the second job was told %v", early)
	}
}

func TestScheduleBreaksACycle(t *testing.T) {
	var ran []int
	schedule([][]int{{1}, {0}}, 2, func(i int, _ bool) verdict {
		ran = append(ran, i)
		return proceed
	})
	if !slices.Equal(ran, []int{0, 1}) {
		t.Errorf("ran %v", ran)
	}
}
