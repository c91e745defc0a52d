//go:build !amd64 || purego

package linalg

import "testing"

// Only amd64 chooses its kernels as it runs.
func withEachKernel(t *testing.T, test func(*testing.T)) { test(t) }
