//go:build !purego

package linalg

import "testing"

// withEachKernel runs test on the assembly and on its portable twin.
func withEachKernel(t *testing.T, test func(*testing.T)) {
	available := useAVX2
	defer func() { useAVX2 = available }()
	if available {
		t.Run("avx2", test)
	}
	useAVX2 = false
	t.Run("portable", test)
}
