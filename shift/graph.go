package shift

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A graph holds the distances between the pooled rows, centred and ranked. It
// knows nothing of the samples, so one serves every permutation. The symbols
// are those of docs/shift.md, with ranks counted from 0.
type graph struct {
	rows, ranks int       // N and K
	centred     []float64 // A_ij at j·N + i
	rank        []uint16  // R_ij at j·N + i
}

func newGraph(columns [][]float64, rows int) *graph {
	g := &graph{rows: rows, centred: distances(columns, rows), rank: make([]uint16, rows*rows)}
	keys := make([]uint64, rows)
	for j := range rows {
		distance, rank := g.from(j)
		g.ranks = max(g.ranks, denseRank(rank, distance, keys))
		floats.AddConst(-floats.Sum(distance)/float64(rows-1), distance)
		distance[j] = 0
	}
	return g
}

// from returns every row's centred distance and rank as seen from row j.
func (g *graph) from(j int) ([]float64, []uint16) {
	return g.centred[j*g.rows:][:g.rows], g.rank[j*g.rows:][:g.rows]
}

// distances returns the matrix of Euclidean distances.
func distances(columns [][]float64, rows int) []float64 {
	d := make([]float64, rows*rows)
	for j := range rows {
		earlier := d[j*rows:][:j]
		for _, column := range columns {
			own := column[j]
			for i, v := range column[:j] {
				earlier[i] += square(v - own)
			}
		}
		for i, squares := range earlier {
			earlier[i] = math.Sqrt(squares)
			d[i*rows+j] = earlier[i]
		}
	}
	return d
}

// denseRank ranks distance from 0, with ties sharing a rank, and returns the
// number of ranks. It uses keys as scratch space.
func denseRank(rank []uint16, distance []float64, keys []uint64) int {
	// Non-negative floats order as their bits do, and integers sort fastest, so
	// the index rides in the last bits. Those rarely matter to the order.
	for i, d := range distance {
		keys[i] = math.Float64bits(d)&^math.MaxUint16 | uint64(i)
	}
	slices.Sort(keys)
	exactly := func(x, y uint64) int { return cmp.Compare(distance[uint16(x)], distance[uint16(y)]) }
	if !slices.IsSortedFunc(keys, exactly) {
		slices.SortFunc(keys, exactly)
	}

	ranks, last := 0, -1.0
	for _, key := range keys {
		i := uint16(key)
		if distance[i] != last {
			ranks, last = ranks+1, distance[i]
		}
		rank[i] = uint16(ranks - 1)
	}
	return ranks
}

// moments returns, for each rank k, the sum of A over the pairs of that rank or
// less, and the variance V_D(k).
func (g *graph) moments() (total, variance []float64) {
	total, variance = make([]float64, g.ranks), make([]float64, g.ranks)
	for j := range g.rows {
		centred, rank := g.from(j)
		for i, a := range centred {
			mirror := i*g.rows + j
			total[rank[i]] += a
			variance[max(rank[i], g.rank[mirror])] += a * g.centred[mirror]
		}
	}
	floats.CumSum(total, total)
	floats.CumSum(variance, variance)
	for k, sum := range total {
		variance[k] -= square(sum / float64(g.rows))
	}
	return total, variance
}
