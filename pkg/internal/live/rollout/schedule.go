package rollout

import (
	"slices"
	"sync"

	"github.com/aicr/aicr/pkg/internal/base/parallel"
)

// verdict is how a job ended.
type verdict int

const (
	// proceed lets the jobs that wait for this one start.
	proceed verdict = iota
	// halt starts no further job. Those that run are left to end.
	halt
	// postpone runs the job again once every earlier one has ended.
	postpone
)

// scheduler hands out numbered jobs, the lowest first of those that wait for no other.
type scheduler struct {
	changed *sync.Cond
	// after holds for each job those that must end before it starts.
	after    [][]int
	waiting  []int
	isDone   []bool
	running  int
	isHalted bool
}

// schedule runs a job for each entry of after, at most limit at a time. isEarly tells a job that an
// earlier one has not ended, and only then may it ask to be postponed.
func schedule(after [][]int, limit int, job func(i int, isEarly bool) verdict) {
	s := &scheduler{changed: sync.NewCond(&sync.Mutex{}), after: slices.Clone(after), isDone: make([]bool, len(after))}
	s.waiting = upTo(len(after))
	workers := min(limit, len(after))
	parallel.Each(workers, workers, func(int) {
		for s.runNext(job) {
			continue
		}
	})
}

// runNext reports whether there was a job to run.
func (s *scheduler) runNext(job func(int, bool) verdict) bool {
	i, isEarly := s.take()
	if i < 0 {
		return false
	}
	result := halt // for a job that panics
	defer func() { s.finish(i, result) }()
	result = job(i, isEarly)
	return true
}

// take waits for a job that can start, and returns -1 if there will be none.
func (s *scheduler) take() (job int, isEarly bool) {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	for !s.isHalted && len(s.waiting) > 0 {
		at := slices.IndexFunc(s.waiting, s.isReady)
		if at < 0 && s.running > 0 {
			s.changed.Wait()
			continue
		}
		at = max(at, 0) // the jobs that are left wait for each other
		job = s.waiting[at]
		s.waiting = slices.Delete(s.waiting, at, at+1)
		s.running++
		return job, slices.Contains(s.isDone[:job], false)
	}
	return -1, false
}

func (s *scheduler) isReady(job int) bool {
	return !slices.ContainsFunc(s.after[job], func(other int) bool { return !s.isDone[other] })
}

func (s *scheduler) finish(job int, result verdict) {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	s.running--
	switch result {
	case proceed:
		s.isDone[job] = true
	case halt:
		s.isHalted = true
	case postpone:
		s.after[job] = upTo(job)
		at, _ := slices.BinarySearch(s.waiting, job)
		s.waiting = slices.Insert(s.waiting, at, job)
	}
	s.changed.Broadcast()
}

// upTo returns the numbers from 0 to count-1.
func upTo(count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
