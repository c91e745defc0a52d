package empirical

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/linalg"
)

// trials are standardised rows with some cells hidden.
type trials struct {
	rows         [][]float64
	hidden       [][]int
	truth, rival []float64 // of all hidden cells, in order
}

func (t *trials) add(z, guess []float64) {
	row := slices.Clone(z)
	hidden := slices.DeleteFunc(present(guess), func(j int) bool { return math.IsNaN(z[j]) })
	for _, j := range hidden {
		row[j], t.truth, t.rival = math.NaN(), append(t.truth, z[j]), append(t.rival, guess[j])
	}
	t.rows, t.hidden = append(t.rows, row), append(t.hidden, hidden)
}

// estimates returns those of all the hidden cells, for each of the estimator's ridges.
func (t *trials) estimates(estimate estimator, neighbours [][]int) [][]float64 {
	all := make([][][]float64, len(t.rows))
	linalg.Parallel(len(all), func(i int) { all[i] = estimate(t.rows[i], neighbours[i]) })
	return linalg.Tabulate(len(all[0]), func(ridge int) []float64 {
		cells := make([]float64, 0, len(t.truth))
		for i, hidden := range t.hidden {
			for _, j := range hidden {
				cells = append(cells, all[i][ridge][j])
			}
		}
		return cells
	})
}

// holdOut marks the trials, and those with all their copies, which would give the hidden cells
// away. Where the same few rows always recur, a new row has copies too, so they stay. Two thirds
// of the rows are left to fit, unless the trials are to be left out singly.
func holdOut(rows, guesses [][]float64, singly bool) (tried, heldOut []bool) {
	first, distinct := firstCopies(rows)
	if len(distinct) < LeastRows {
		first, distinct = linalg.Indices(len(rows)), linalg.Indices(len(rows))
	}
	tried = linalg.Map(guesses, func(g []float64) bool { return g != nil })
	taken, most := map[int]bool{}, (len(distinct)+2)/3
	if singly {
		most = len(distinct)
	}
	for i := range slices.Backward(rows) {
		if tried[i] = tried[i] && !taken[first[i]] && len(taken) < most; tried[i] {
			taken[first[i]] = true
		}
	}
	return tried, linalg.Map(first, func(at int) bool { return taken[at] })
}

// bearOut reports whether the relations do no harm to the blend's estimates of the hidden cells.
func (t *trials) bearOut(r *relations, blended []float64) bool {
	const tolerance = 1.001 // as most cells are not affected, chance alone moves the error a little
	if r == nil {
		return false
	}
	var revised []float64
	for i, z := range t.rows {
		estimates := slices.Clone(z)
		for at, j := range t.hidden[i] {
			estimates[j] = blended[len(revised)+at]
		}
		r.enforce(estimates, z)
		revised = append(revised, linalg.Pick(estimates, t.hidden[i])...)
	}
	return floats.Distance(revised, t.truth, 2) <= tolerance*floats.Distance(blended, t.truth, 2)
}
