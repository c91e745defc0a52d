//go:build !amd64 || purego

package linalg

import "testing"

func withEachKernel(t *testing.T, test func(*testing.T)) { t.Run("portable", test) }
