package empirical

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/linalg"
)

const (
	// Few neighbours follow clusters, and many a curved surface. Where the rows are too wide for a
	// covariance, still more stand in for it.
	fewNeighbours, manyNeighbours, wideNeighbours = 12, 96, 256

	// The search for a ridge goes by factors of ridgeStep.
	firstRidge, ridgeStep, leastRidge, mostRidge = 0.1, 4, 5e-8, 200

	// fillRounds is how often the sample's own blanks are filled, from the covariance so far.
	fillRounds = 3

	// A column must have a value in one row of so many.
	sparsestColumn = 3

	// A cell of the sample that is so many sds out counts as a blank.
	absurd = 100

	// blendSteps is the number of equal parts in which the weights are given out.
	blendSteps = 20
)

// An Imputer blends the estimates of a rival model with those of a Gaussian and of regressions
// on the nearest rows. It chooses their ridges and weights on cells that were hidden from all.
type Imputer struct {
	scales  []scale
	columns []int // those that it models
	rival   float64
	members []member
	sample  *fitted

	relations *relations // nil if they do harm
}

// A member is one way to estimate a row's blanks.
type member struct {
	neighbours    int // 0 for the Gaussian
	ridge, weight float64
	estimate      estimator
}

// An estimator takes a standardised row and the sample's nearest rows, in order. It returns an
// estimate for each of its ridges.
type estimator func(z []float64, neighbours []int) [][]float64

// NewImputer takes rows of one width. guesses[i] is nil, or holds the rival's estimates of
// some cells of row i, made without seeing them, and NaN elsewhere. Those rows are the trials.
// A covariance may have up to widest columns. The result is nil if the rows are too few.
func NewImputer(rows, guesses [][]float64, widest int) *Imputer {
	m := &Imputer{scales: scalesOf(rows)}
	for j, s := range m.scales {
		if s.sd > 0 && s.count*sparsestColumn >= len(rows) {
			m.columns = append(m.columns, j)
		}
	}
	all := linalg.Map(rows, func(x []float64) []float64 {
		z := m.standardise(x)
		for j, v := range z {
			if math.Abs(v) > absurd {
				z[j] = math.NaN()
			}
		}
		return z
	})
	// With fewer rows than that, regression on all of them is the same estimate, and cheaper.
	wide := len(m.columns) > min(widest, max(wideNeighbours, 4*len(rows)))
	var others [][]float64
	var t trials
	tried, heldOut := holdOut(rows, guesses, wide)
	for i, z := range all {
		if tried[i] {
			t.add(z, m.standardise(guesses[i]))
		} else if !heldOut[i] {
			others = append(others, z)
		}
	}
	if len(t.truth) == 0 || !wide && len(others) < LeastRows/2 {
		return nil
	}
	m.members = []member{{neighbours: fewNeighbours}, {neighbours: manyNeighbours}, {}}
	if wide {
		m.members = []member{{neighbours: fewNeighbours}, {neighbours: wideNeighbours}}
	}
	m.sample = fit(all, wide)
	if wide {
		m.choose(m.sample, &t) // neighbours alone can leave out one row at a time
	} else if f := fit(others, wide); t.bearOut(findRelations(f), m.choose(f, &t)) {
		m.relations = findRelations(m.sample)
	}
	for i := range m.members {
		m.members[i].estimate = m.sample.estimator(m.members[i].neighbours, m.members[i].ridge)
	}
	return m
}

func (m *Imputer) standardise(x []float64) []float64 {
	return linalg.Map(m.columns, func(j int) float64 {
		return min(max((x[j]-m.scales[j].centre)/m.scales[j].sd, -farthest), farthest)
	})
}

// choose sets the members' ridges and weights, and drops those that get no weight. It returns
// the blend's estimates of the hidden cells.
func (m *Imputer) choose(f *fitted, t *trials) []float64 {
	neighbours := mapRows(t.rows, func(z []float64) []int { return f.neighbours(z, m.members, f == m.sample) })
	estimates := [][]float64{t.rival}
	for i := range m.members {
		e := &m.members[i]
		estimates = append(estimates, e.tune(t.truth, func(ridges ...float64) [][]float64 {
			return t.estimates(f.estimator(e.neighbours, ridges...), neighbours)
		}))
	}
	weights := blend(estimates, t.truth)
	m.rival = weights[0]
	for i := range m.members {
		m.members[i].weight = weights[1+i]
	}
	m.members = slices.DeleteFunc(m.members, func(e member) bool { return e.weight == 0 })
	blended := make([]float64, len(t.truth))
	for i, weight := range weights {
		linalg.Axpy(blended, weight, estimates[i])
	}
	return blended
}

// tune moves the ridge while the error falls, and returns the best estimates. It tries several
// ridges at a time, as they share most of the work.
func (e *member) tune(truth []float64, try func(ridges ...float64) [][]float64) (best []float64) {
	least, ridges := math.Inf(1), []float64{firstRidge, firstRidge / ridgeStep, firstRidge * ridgeStep}
	for {
		for at, estimates := range try(ridges...) {
			if distance := floats.Distance(estimates, truth, 2); distance < least || best == nil {
				e.ridge, best, least = ridges[at], estimates, distance
			}
		}
		switch r := e.ridge; {
		case r < firstRidge && r == slices.Min(ridges) && r/ridgeStep/ridgeStep >= leastRidge:
			ridges = []float64{r / ridgeStep, r / ridgeStep / ridgeStep}
		case r > firstRidge && r == slices.Max(ridges) && r*ridgeStep*ridgeStep <= mostRidge:
			ridges = []float64{r * ridgeStep, r * ridgeStep * ridgeStep}
		default:
			return best
		}
	}
}

// blend returns weights that add up to 1, by forward selection with replacement (Caruana,
// Niculescu-Mizil, Crew and Ksikes 2004).
func blend(estimates [][]float64, truth []float64) []float64 {
	weights, errorSum := make([]float64, len(estimates)), make([]float64, len(truth))
	for range blendSteps {
		floats.Sub(errorSum, truth)
		best := floats.MinIdx(linalg.Map(estimates, func(e []float64) float64 {
			return linalg.Dot(e, e) + 2*linalg.Dot(e, errorSum)
		}))
		floats.Add(errorSum, estimates[best])
		weights[best] += 1.0 / blendSteps
	}
	return weights
}

// Improve revises the rival's estimates of the blanks in x.
func (m *Imputer) Improve(estimates, x []float64) {
	z := m.standardise(x)
	missing := blanks(z)
	if len(missing) == 0 {
		return
	}
	sum, neighbours := m.standardise(estimates), m.sample.neighbours(z, m.members, false)
	floats.Scale(m.rival, sum)
	for _, e := range m.members {
		linalg.Axpy(sum, e.weight, e.estimate(z, neighbours)[0])
	}
	if m.relations != nil {
		m.relations.enforce(sum, z)
	}
	for _, at := range missing {
		j := m.columns[at]
		estimates[j] = m.scales[j].centre + m.scales[j].sd*sum[at]
	}
}

// fitted is what the members need of some rows.
type fitted struct {
	reference
	gaussian
}

func fit(rows [][]float64, wide bool) *fitted {
	filled := zeroFilled(rows)
	if wide {
		return &fitted{reference: newReference(filled)}
	}
	g := fitGaussian(filled)
	gappy := slices.ContainsFunc(rows, func(z []float64) bool { return slices.ContainsFunc(z, math.IsNaN) })
	for round := 0; gappy && round < fillRounds; round++ {
		filled = zeroFilled(mapRows(rows, g.conditioner(firstRidge).fill))
		g = fitGaussian(filled)
	}
	return &fitted{newReference(filled), g}
}

// neighbours returns as many as any of the members needs. If z is one of f's rows, it and its
// copies are left out.
func (f *fitted) neighbours(z []float64, members []member, own bool) []int {
	most := 0
	for _, e := range members {
		most = max(most, e.neighbours)
	}
	if most == 0 {
		return nil
	}
	distances := f.distances(z)
	for i, distance := range distances {
		if own && distance == 0 {
			distances[i] = math.Inf(1)
		}
	}
	return nearest(distances, most)
}

// estimator regresses on so many neighbours, or uses the Gaussian if that is 0.
func (f *fitted) estimator(count int, ridges ...float64) estimator {
	if count == 0 {
		all := linalg.Map(ridges, f.conditioner)
		return func(z []float64, _ []int) [][]float64 {
			return linalg.Map(all, func(c conditioner) []float64 { return c.fill(z) })
		}
	}
	return func(z []float64, neighbours []int) [][]float64 {
		return f.reconstruct(z, neighbours[:min(count, len(neighbours))], ridges)
	}
}
