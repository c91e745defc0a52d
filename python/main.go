// Python is the C shared library behind the Python package. It only converts
// arguments: package bridge does the work, and needs no cgo.
package main

/*
#include <stdint.h>
#include <stdlib.h>

// A message is freed by its receiver, with accrete_free.
typedef struct { void *data; int64_t size; } message;
*/
import "C"

import (
	"time"
	"unsafe"

	"example.com/accrete/python/internal/bridge"
)

func main() {}

func borrow(data *C.char, size C.int64_t) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(data)), size)
}

func give(reply []byte) C.message {
	if len(reply) == 0 {
		return C.message{}
	}
	return C.message{data: C.CBytes(reply), size: C.int64_t(len(reply))}
}

//export accrete_row
func accrete_row(model C.int64_t, verb C.int, data *C.char, size C.int64_t) C.message {
	return give(bridge.Row(int64(model), bridge.Verb(verb), borrow(data, size)))
}

//export accrete_best
func accrete_best(model C.int64_t, data *C.char, size C.int64_t) C.double {
	return C.double(bridge.Best(int64(model), borrow(data, size)))
}

//export accrete_shares
func accrete_shares(model C.int64_t, data *C.char, size C.int64_t, shares *C.double, classes C.int64_t) C.int {
	if bridge.Shares(int64(model), borrow(data, size), unsafe.Slice((*float64)(shares), classes)) {
		return 1
	}
	return 0
}

//export accrete_start
func accrete_start(job C.int64_t, data *C.char, size C.int64_t) {
	bridge.Start(int64(job), borrow(data, size))
}

//export accrete_wait
func accrete_wait(job, milliseconds C.int64_t) C.message {
	return give(bridge.Wait(int64(job), time.Duration(milliseconds)*time.Millisecond))
}

//export accrete_cancel
func accrete_cancel(job C.int64_t) { bridge.Cancel(int64(job)) }

//export accrete_release
func accrete_release(id C.int64_t) { bridge.Release(int64(id)) }

//export accrete_free
func accrete_free(data unsafe.Pointer) { C.free(data) }
