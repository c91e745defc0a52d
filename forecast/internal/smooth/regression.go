package smooth

import "math"

// A regression finds how a series moves with its inputs, by ridge regression of their departures
// from their recent means, which leaves out the trends that any two series may share.
type regression struct {
	means, recent []float64 // of the inputs: in the long run, and lately
	counts        []float64
	departures    []float64
	gram          []float64 // by input, twice
	products      [scales][]float64
	slopes        [scales][]float64
	levels        [scales]float64
	rows          float64
}

func newRegression(n int) regression {
	vector := func() []float64 { return make([]float64, n) }
	r := regression{means: vector(), recent: vector(), counts: vector(), departures: vector(), gram: make([]float64, n*n)}
	for scale := range scales {
		r.products[scale], r.slopes[scale] = vector(), vector()
	}
	return r
}

// largestEffects are those of the largest value, and keep a fourth power finite.
var largestEffects = [scales]float64{plain: 1e100, root: 1e25}

// effects returns what some inputs add to the series. One that is missing stays as it has lately been.
func (r *regression) effects(x []float64) (effects [scales]float64) {
	for j, mean := range r.means {
		v := r.recent[j]
		if !math.IsNaN(x[j]) {
			v = r.bounded(j, x[j])
		}
		for scale := range effects {
			effects[scale] += r.slopes[scale][j] * (v - mean)
		}
	}
	for scale, most := range largestEffects {
		effects[scale] = max(-most, min(effects[scale], most))
	}
	return effects
}

// doubt returns the mean size of what the missing inputs may add.
func (r *regression) doubt(scale int, x []float64) float64 {
	variance, n := 0.0, len(r.means)
	for j, slope := range r.slopes[scale] {
		if math.IsNaN(x[j]) {
			variance += slope * slope * r.gram[j*n+j] / min(r.rows, 1/(1-inputKeep))
		}
	}
	return math.Sqrt(variance * 2 / math.Pi)
}

// bounded keeps an absurd cell from deciding a slope or a forecast.
func (r *regression) bounded(j int, v float64) float64 {
	squares := r.gram[j*len(r.means)+j]
	if !(squares > 0) || r.rows < inputPrior {
		return v
	}
	bound := inputBound * math.Sqrt(squares)
	return max(r.recent[j]-bound, min(v, r.recent[j]+bound))
}

// add takes a step's inputs, and its value on each scale less the seasons.
func (r *regression) add(x []float64, values [scales]float64) {
	n := len(r.means)
	if n == 0 {
		return
	}
	r.rows++
	for j := range n {
		if r.departures[j] = 0; math.IsNaN(x[j]) {
			continue
		}
		v := r.bounded(j, x[j])
		if r.counts[j]++; r.counts[j] > 1 {
			r.departures[j] = v - r.recent[j]
		}
		r.recent[j] += (v - r.recent[j]) * max(1/r.counts[j], inputRate)
		r.means[j] += (v - r.means[j]) * max(1/r.counts[j], 1-inputKeep)
	}
	for i, d := range r.departures {
		for j, e := range r.departures {
			r.gram[i*n+j] = inputKeep*r.gram[i*n+j] + d*e
		}
	}
	ridge := 1 + inputPrior/min(r.rows, 1/(1-inputKeep))
	for scale, slopes := range r.slopes {
		departure := values[scale] - r.levels[scale]
		r.levels[scale] += departure * max(1/r.rows, inputRate)
		for i, d := range r.departures { // one sweep of Gauss and Seidel, from the last solution
			r.products[scale][i] = inputKeep*r.products[scale][i] + d*departure
			left, row := r.products[scale][i], r.gram[i*n:][:n]
			slopes[i] = 0
			for j, g := range row {
				left -= g * slopes[j]
			}
			if row[i] > 1e-200 {
				slopes[i] = left / (row[i] * ridge)
			}
		}
	}
}

// Usual returns the recent mean of an input.
func (s *State) Usual(input int) float64 { return s.regression.recent[input] }
