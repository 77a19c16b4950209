package parallel

import (
	"slices"
	"strings"
	"testing"
)

func TestEachRunsEveryJob(t *testing.T) {
	squares := make([]int, 5)
	Each(len(squares), 2, func(i int) { squares[i] = i * i })
	if want := []int{0, 1, 4, 9, 16}; !slices.Equal(squares, want) {
		t.Errorf("got %v, want %v", squares, want)
	}
}

func explode(int) { panic("boom") }

func TestPanicReachesTheCallerWithItsStack(t *testing.T) {
	defer func() {
		fault, ok := recover().(*Panic)
		if !ok || fault.Error() != "boom" || !strings.Contains(string(fault.Stack), "explode") {
			t.Errorf("recovered %+v", fault)
		}
	}()
	Each(2, 2, func(int) { Each(1, 1, explode) })
}
