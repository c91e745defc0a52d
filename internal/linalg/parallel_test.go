package linalg

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func useThreads(t testing.TB, n int) {
	before := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func TestParallelCallsEachIndexOnce(t *testing.T) {
	for _, threads := range []int{1, 4} {
		useThreads(t, threads)
		for _, n := range []int{0, 1, 3, 1000} {
			calls := make([]int, n)
			Parallel(n, func(i int) { calls[i]++ })
			if !slices.Equal(calls, slices.Repeat([]int{1}, n)) {
				t.Errorf("calls on %d threads: %v", threads, calls)
			}
		}
	}
}

func TestParallelPassesOnAPanic(t *testing.T) {
	useThreads(t, 4)
	cause := panicOf(func() { Parallel(100, func(int) { panic("broken") }) })
	if !strings.HasPrefix(fmt.Sprint(cause), "broken") {
		t.Errorf("panic is %v", cause)
	}
}
