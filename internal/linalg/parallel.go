package linalg

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// A part must repay waking a thread, and packing again the factor that all share.
const (
	minPartWork   = 1 << 21 // multiplications
	minPartLength = 2 * tileMultiple
)

// Parallel calls work(0), …, work(n-1) on up to GOMAXPROCS goroutines, in no
// fixed order, and returns when all calls have. If one panics, so does Parallel,
// on the caller's goroutine.
func Parallel(n int, work func(i int)) {
	if n > 1 {
		if workers := min(n, runtime.GOMAXPROCS(0)); workers > 1 {
			(&team{n: n, work: work}).run(workers)
			return
		}
	}
	for i := range n {
		work(i)
	}
}

// team shares out the calls of one Parallel.
type team struct {
	n       int
	work    func(i int)
	taken   atomic.Int64
	failure atomic.Value
}

func (t *team) run(workers int) {
	var others sync.WaitGroup
	for range workers - 1 {
		others.Go(t.drain)
	}
	t.drain()
	others.Wait()
	if failure := t.failure.Load(); failure != nil {
		panic(failure)
	}
}

func (t *team) drain() {
	defer func() {
		if cause := recover(); cause != nil {
			t.failure.CompareAndSwap(nil, fmt.Sprintf("%v\n\n%s", cause, debug.Stack()))
		}
	}()
	for i := int(t.taken.Add(1)); i <= t.n; i = int(t.taken.Add(1)) {
		t.work(i - 1)
	}
}

// partsFor returns how many threads should share length rows or columns that
// each cost the given number of multiplications.
func partsFor(length, cost int) int {
	parts := int(min(int64(length/minPartLength), int64(length)*int64(cost)/minPartWork))
	if parts <= 1 {
		return 1 // GOMAXPROCS takes a lock
	}
	return min(parts, runtime.GOMAXPROCS(0))
}

// cut returns the last edge of a tile within the given fraction of length.
func cut(length int, fraction float64) int {
	if fraction == 1 {
		return length
	}
	return int(float64(length)*fraction) / tileCols * tileCols
}
