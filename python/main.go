// Python is the C shared library behind the Python package. It only converts
// arguments: package bridge does the work, and needs no cgo.
package main

/*
#include <stdint.h>
#include <stdlib.h>
*/
import "C"

import (
	"time"
	"unsafe"

	"example.com/accrete/python/internal/bridge"
)

func main() {}

func borrow[Size C.int64_t | C.uint](data *C.char, size Size) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(data)), size)
}

// give returns nil for no reply, and otherwise its length in eight bytes and then the reply.
// The receiver frees that with accrete_free.
func give(reply []byte) unsafe.Pointer {
	const lengthSize = 8
	if len(reply) == 0 {
		return nil
	}
	message := C.malloc(C.size_t(lengthSize + len(reply)))
	*(*int64)(message) = int64(len(reply))
	copy(unsafe.Slice((*byte)(unsafe.Add(message, lengthSize)), len(reply)), reply)
	return message
}

//export accrete_row
func accrete_row(model C.int64_t, verb C.int, data *C.char, size C.uint) unsafe.Pointer {
	return give(bridge.Row(int64(model), bridge.Verb(verb), borrow(data, size)))
}

//export accrete_best
func accrete_best(model C.int64_t, data *C.char, size C.uint) C.double {
	return C.double(bridge.Best(int64(model), borrow(data, size)))
}

//export accrete_shares
func accrete_shares(model C.int64_t, data *C.char, size C.uint, shares *C.double, classes C.int) C.int {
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
func accrete_wait(job, milliseconds C.int64_t) unsafe.Pointer {
	return give(bridge.Wait(int64(job), time.Duration(milliseconds)*time.Millisecond))
}

//export accrete_cancel
func accrete_cancel(job C.int64_t) { bridge.Cancel(int64(job)) }

//export accrete_release
func accrete_release(id C.int64_t) { bridge.Release(int64(id)) }

//export accrete_free
func accrete_free(data unsafe.Pointer) { C.free(data) }
