package forest

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// errands is a [sync.WaitGroup] that passes a goroutine's panic to whoever waits.
// There a server or an interpreter can survive it.
type errands struct {
	group   sync.WaitGroup
	failure atomic.Value
}

// start runs errand in a goroutine. It must defer [errands.finish].
func (e *errands) start(errand func()) {
	e.group.Add(1)
	go errand()
}

func (e *errands) finish() {
	if cause := recover(); cause != nil {
		e.failure.CompareAndSwap(nil, fmt.Sprintf("%v\n\n%s", cause, debug.Stack()))
	}
	e.group.Done()
}

func (e *errands) wait() {
	e.group.Wait()
	if failure := e.failure.Load(); failure != nil {
		panic(failure)
	}
}
