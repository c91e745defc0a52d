package linalg

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Parallel calls work(0), …, work(n-1) on up to GOMAXPROCS goroutines, in no
// fixed order, and returns when all calls have.
func Parallel(n int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}
