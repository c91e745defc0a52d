package empirical

import (
	"encoding/binary"
	"math"
	"slices"

	"example.com/accrete/internal/linalg"
)

// firstCopies returns, for each row, the place of the first that equals it, and then the
// places of the distinct rows.
//
// A sample keeps its copies, as they say how common a row is. But they may come of learning a
// file again, so a row must not be tried against a fit that holds one.
func firstCopies(rows [][]float64) (first, distinct []int) {
	places := map[string]int{}
	var key []byte
	for i, x := range rows {
		key = key[:0]
		for _, v := range x {
			if math.IsNaN(v) {
				v = math.NaN() // of which there are many
			}
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(v))
		}
		at, ok := places[string(key)]
		if !ok {
			at, places[string(key)], distinct = i, i, append(distinct, i)
		}
		first = append(first, at)
	}
	return first, distinct
}

// usualCopies returns how often the distinct rows occur, at the upper quartile. It is 1 where the
// same few rows always recur.
func usualCopies(rows [][]float64) int {
	first, distinct := firstCopies(rows)
	if len(distinct) < LeastRows/2 {
		return 1
	}
	counts := make([]int, len(rows))
	for _, at := range first {
		counts[at]++
	}
	return slices.Sorted(slices.Values(linalg.Pick(counts, distinct)))[len(distinct)*3/4]
}
