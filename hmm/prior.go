package hmm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/linalg"
)

const (
	// noiseShare is the part of the pooled change that a state is expected to have.
	noiseShare = 0.5

	// meanRows is how many rows the prior on a state's mean is worth.
	meanRows = 0.1

	// leastNoise, as a part of the pooled change, is added to every cell, so that
	// columns which determine each other do not outweigh the rest.
	leastNoise = 1e-4
)

// A prior is what all states share. It is scaled by the pooled data. It holds working
// space, so only one goroutine at a time may weigh evidence or make emissions.
type prior struct {
	centre       []float64 // by coordinate
	groups       []group
	categoricals []categorical // whose dimensions are in no group

	redundancy float64 // the part of a frame that only repeats the one before; see discount
}

// A group is some dimensions that may depend on each other. Constant ones are in none.
type group struct {
	dims        int
	coordinates []int // those of the row before, then those of the row itself
	scales      []scale

	// In each state, the group takes the form that has the most evidence.
	forms []form

	scatter, factor matrix // working space
}

// A scale is what the prior says of one dimension.
type scale struct {
	variance float64 // pooled
	noise    float64 // expected in a state
	jitter   float64 // the variance added to each cell
}

// A form is a choice of what depends on what.
type form struct {
	memory bool // a row depends on the one before
	joint  bool // the dimensions depend on each other

	empty float64 // the log normaliser with no data
}

func newPrior(pooled moments, l *layout) *prior {
	categoricals, taken := newCategoricals(&pooled, l)
	p := &prior{centre: pooled.mean, categoricals: categoricals}
	for dims := range slices.Chunk(linalg.Indices(len(pooled.mean)/lags), groupWidth/lags) {
		g := group{forms: slices.Clone(l.forms)}
		for _, dim := range dims {
			m, step := pooled.marginal(dim), l.Dimensions[dim].step
			if taken[dim] || m.constant() {
				continue
			}
			// Blurring by half a step keeps each value of a category or a count from
			// becoming a state of its own.
			jitter := max(step*step/4, leastNoise*m.change, 1e-10*m.variance)
			g.scales = append(g.scales, scale{m.variance, noiseShare * max(m.change, jitter), jitter})
			g.coordinates = append(slices.Insert(g.coordinates, g.dims, before(dim)), now(dim))
			g.dims++
		}
		if g.dims == 0 {
			continue
		}
		g.scatter = linalg.New(lags*g.dims, lags*g.dims)
		for i, f := range g.forms {
			g.forms[i].empty = g.evidence(f, 0)
		}
		p.groups = append(p.groups, g)
	}
	return p
}

// load sets the lower triangle of g.scatter to m's scatter, with the jitter and what
// the prior on the mean adds.
func (g *group) load(m *moments, centre []float64) {
	q, pull := g.scatter, m.n*meanRows/(m.n+meanRows)
	var room [groupWidth]float64
	gap := gather(room[:0], m.mean, centre, g.coordinates)
	for i, a := range g.coordinates {
		row, products, pulled := q.Row(i), m.scatter.Row(a), pull*gap[i]
		for j, b := range g.coordinates[:i+1] {
			row[j] = products[uint(b)%groupWidth] + pulled*gap[j]
		}
		row[i] += m.n * g.scales[i%g.dims].jitter
	}
}

// freedom returns the degrees of freedom of the inverse Wishart after n frames.
func (g *group) freedom(f form, n float64) float64 { return float64(g.strength(f)+g.outputs(f)+1) + n }

// outputs returns how many dimensions share a covariance.
func (g *group) outputs(f form) int {
	if f.joint {
		return g.dims
	}
	return 1
}

// priorScatter returns the scatter of the frames that the prior on dimension i stands
// for. With memory, they are a random walk.
func (g *group) priorScatter(f form, i int) (before, across, now float64) {
	s := &g.scales[i]
	noise := s.noise * float64(g.strength(f))
	if f.memory {
		return s.variance, s.variance, s.variance + noise
	}
	return s.variance, 0, noise
}

// strength is how firmly the prior holds to a scale's noise, in rows. A covariance
// needs more as it has more dimensions.
func (g *group) strength(f form) int { return max(g.outputs(f), min(g.dims, 4)) + 1 }

// posterior sets the lower triangle of q to the parts of the loaded scatter that count
// in a form, with the prior's frames added.
func (g *group) posterior(q *matrix, f form) {
	d, scatter := g.dims, g.scatter
	q.Resize(scatter.Rows, scatter.Cols)
	if f.joint {
		copy(q.Data, scatter.Data)
	}
	for i := range d {
		before, across, now := g.priorScatter(f, i)
		q.Set(i, i, scatter.At(i, i)+before)
		q.Set(d+i, d+i, scatter.At(d+i, d+i)+now)
		if f.memory {
			q.Set(d+i, i, scatter.At(d+i, i)+across)
		} else {
			clear(q.Row(d + i)[:d])
		}
	}
}

// logDeterminants returns those of the posterior scatter of the rows before, and of
// the residuals.
func (g *group) logDeterminants(f form) (given, residual float64) {
	d, scatter := g.dims, g.scatter
	if f.joint {
		g.posterior(&g.factor, f)
		if f.memory {
			factorise(g.factor)
			given = 2 * logDiagonal(g.factor, 0, d)
		} else {
			factorise(g.factor.Slice(d, lags*d, d, lags*d))
		}
		return given, 2 * logDiagonal(g.factor, d, lags*d)
	}
	for i := range d {
		before, across, now := g.priorScatter(f, i)
		before, across, now = before+scatter.At(i, i), across+scatter.At(d+i, i), now+scatter.At(d+i, d+i)
		if f.memory {
			given, now = given+math.Log(before), max(now-across/before*across, 1e-16*now)
		}
		residual += math.Log(now)
	}
	return given, residual
}

// evidence returns the log probability of n frames in one form, with the parameters
// integrated out under a matrix-normal-inverse-Wishart prior.
func (g *group) evidence(f form, n float64) float64 {
	given, residual := g.logDeterminants(f)
	outputs, freedom, gamma := g.outputs(f), g.freedom(f, n), 0.0
	for i := range outputs {
		gamma += logGamma((freedom - float64(i)) / 2)
	}
	return gamma*float64(g.dims/outputs) - f.empty -
		(float64(outputs)*given+freedom*residual+float64(g.dims)*(math.Log(meanRows+n)+n*math.Log(math.Pi)))/2
}

func (g *group) bestForm(m *moments, centre []float64) (best form, evidence float64) {
	g.load(m, centre)
	for i, f := range g.forms {
		if e := g.evidence(f, m.n); i == 0 || e > evidence {
			best, evidence = f, e
		}
	}
	return best, evidence
}

// evidence returns the log probability of the frames of m under one state.
func (p *prior) evidence(m moments) float64 {
	sum := 0.0
	m = p.counted(m)
	for i := range p.groups {
		_, evidence := p.groups[i].bestForm(&m, p.centre)
		sum += evidence
	}
	for i := range p.categoricals {
		_, evidence := p.categoricals[i].bestForm(&m)
		sum += evidence
	}
	return sum
}

// counted returns m without its redundancy.
func (p *prior) counted(m moments) moments {
	if p.redundancy == 0 {
		return m
	}
	m.n, m.scatter = (1-p.redundancy)*m.n, m.scatter.Clone()
	floats.Scale(1-p.redundancy, m.scatter.Data)
	return m
}

// distance is a rough and quick measure of how far apart two states are.
func (p *prior) distance(a, b *moments) float64 {
	sum := 0.0
	for _, g := range p.groups {
		for i, c := range g.coordinates[g.dims:] {
			jitter, gap := g.scales[i].jitter, a.mean[c]-b.mean[c]
			u, v := a.product(c, c)/a.n+jitter, b.product(c, c)/b.n+jitter
			sum += (u+gap*gap)/v + (v+gap*gap)/u
		}
	}
	for i := range p.categoricals {
		sum += p.categoricals[i].distance(a, b)
	}
	return sum
}

// constant allows for rounding.
func (m marginal) constant() bool { return m.variance <= max(1e-26*m.mean*m.mean, 1e-250) }
