// Package bridge serves the Python package, which calls it through the C functions
// of package python. Both ends are built together, so their messages have no
// version.
//
// A call on one row runs on the caller's thread. Any other is a job, for which the
// caller waits in short spells so that it can attend to signals. The caller numbers
// its jobs and models, and can therefore release one whose reply it never read.
package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// objects holds each live *job and *model by its number.
var objects sync.Map

func lookup[T any](id int64) *T {
	object, _ := objects.Load(id)
	return object.(*T) // a wrong number is the binding's fault, and so a panic
}

type job struct {
	cancel context.CancelFunc
	done   chan struct{}
	reply  []byte
}

// Start begins the job that the message asks for. It keeps no reference to it.
func Start(id int64, message []byte) {
	ctx, cancel := context.WithCancel(context.Background())
	j := &job{cancel: cancel, done: make(chan struct{})}
	objects.Store(id, j)
	message = slices.Clone(message)
	go func() {
		defer close(j.done)
		j.reply = run(ctx, message)
	}()
}

func run(ctx context.Context, message []byte) []byte {
	var r reply
	r.guard(func() error {
		parts := split(message)
		c := call{ctx: ctx, reply: &r, parts: parts[1:]}
		head := json.NewDecoder(bytes.NewReader(parts[0]))
		head.DisallowUnknownFields() // or renaming a field in Go would silently drop a keyword
		if err := head.Decode(&c.request); err != nil {
			return err
		}
		defer c.closeFiles()
		return operations[c.Op](&c)
	})
	return r.encode()
}

// Wait returns the job's reply, or nil if it is not ready in time.
func Wait(id int64, patience time.Duration) []byte {
	j := lookup[job](id)
	select {
	case <-j.done:
		return j.reply
	case <-time.After(patience):
		return nil
	}
}

// Cancel asks a job to stop after the table in hand.
func Cancel(id int64) {
	if object, ok := objects.Load(id); ok {
		object.(*job).cancel()
	}
}

// Release forgets a model, or cancels and forgets a job.
func Release(id int64) {
	object, _ := objects.LoadAndDelete(id)
	switch object := object.(type) {
	case *job:
		object.cancel()
	case *model:
		if sweepDue.CompareAndSwap(false, true) {
			time.AfterFunc(time.Second/4, sweep)
		}
	}
}

var sweepDue atomic.Bool

// sweep hands the memory of released models back to the system. Left alone, the
// collector would wait for Go to allocate more, however short Python is.
func sweep() {
	const worthwhile = 16 << 20
	sweepDue.Store(false)
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	if metrics.Read(heap); heap[0].Value.Uint64() > worthwhile {
		debug.FreeOSMemory()
	}
}
