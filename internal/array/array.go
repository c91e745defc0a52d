// Package array builds slices, in the ways that package slices does not.
package array

// Tabulate returns value(0), value(1), …, value(n-1).
func Tabulate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

// Indices returns 0, 1, …, n-1.
func Indices(n int) []int { return Tabulate(n, func(i int) int { return i }) }

// Map returns each element of s, converted.
func Map[From, To any](s []From, convert func(From) To) []To {
	return Tabulate(len(s), func(i int) To { return convert(s[i]) })
}

// Pick returns the elements of s at the indices.
func Pick[T any](s []T, indices []int) []T {
	return Tabulate(len(indices), func(i int) T { return s[indices[i]] })
}
