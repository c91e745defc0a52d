package gp

func clamp(v, low, high float64) float64 { return max(low, min(v, high)) }

func each[From, To any](s []From, convert func(From) To) []To {
	converted := make([]To, len(s))
	for i, v := range s {
		converted[i] = convert(v)
	}
	return converted
}

// pick returns the members of s at the given places.
func pick[T any](s []T, places []int) []T {
	return each(places, func(i int) T { return s[i] })
}
