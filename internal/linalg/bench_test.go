package linalg

import (
	"fmt"
	"testing"
)

// BenchmarkRoutines includes the time to restore the output before each call.
func BenchmarkRoutines(b *testing.B) {
	for _, n := range []int{10, 30, 100, 512} {
		for _, r := range routines(n) {
			b.Run(fmt.Sprintf("%s/%d", r.name, n), func(b *testing.B) {
				in, out := r.input.Clone(), r.input.Clone()
				for b.Loop() {
					copy(out.Data, in.Data)
					r.run(out)
				}
			})
		}
	}
}
