package running

import "slices"

// KeepLeast adds v to some rising values, of which it keeps only the least n.
func KeepLeast(least []float64, v float64, n int) []float64 {
	if len(least) == n && v >= least[n-1] {
		return least
	}
	least = least[:min(len(least), n-1)]
	at, _ := slices.BinarySearch(least, v)
	return slices.Insert(least, at, v)
}
