package forest

// zeroed returns n zeros, in the memory of s if it has room.
func zeroed[T any](s []T, n int) []T {
	s = sized(s, n)
	clear(s)
	return s
}

// sized returns n elements of any value, in the memory of s if it has room.
func sized[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return append(s[:0], make([]T, n)...)
}

// widened appends zeros to s until it has at least n elements.
func widened[T any](s []T, n int) []T {
	if len(s) >= n {
		return s
	}
	return append(s, make([]T, n-len(s))...)
}

// addScaled adds scale times src to the start of dst.
func addScaled[T float32 | float64](dst []float64, scale float64, src []T) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] += scale * float64(v)
	}
}

func scale(s []float64, by float64) {
	for i := range s {
		s[i] *= by
	}
}

func sum(s []float64) float64 {
	total := 0.0
	for _, v := range s {
		total += v
	}
	return total
}

func dot(a, b []float64) float64 {
	total := 0.0
	for i, v := range a {
		total += v * b[i]
	}
	return total
}

// greatest returns the index of the first largest element.
func greatest(s []float64) int {
	best, top := 0, s[0]
	for i, v := range s {
		if v > top {
			best, top = i, v
		}
	}
	return best
}

// clamp limits v to [low, high], and turns NaN into low.
func clamp[T int | float32 | float64](v, low, high T) T {
	if v > high {
		return high
	}
	if v >= low {
		return v
	}
	return low
}

func bit(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

// missing reports whether v is NaN, without converting it.
func missing(v float32) bool { return v != v }
