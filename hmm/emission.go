package hmm

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/accrete/internal/linalg"
)

// farthest bounds a frame's squared distance from a state, so that sums are finite.
const farthest = 1e12

// An emission is a state's Gaussian over frames. A frame's density is that of its
// row given the row before.
type emission struct {
	prior    *prior
	mean     []float64 // by coordinate
	parts    []part    // by group
	draws    []draw    // by categorical
	evidence float64
	logPeak  float64 // the log density of a frame that is exactly as expected
}

type part struct {
	covariance matrix    // in its lower triangle
	whiten     matrix    // turns a centred frame into independent residuals,
	offset     []float64 // once this is taken away
}

func (p *prior) emission(m moments) *emission {
	m = p.counted(m)
	e := &emission{prior: p, mean: slices.Clone(p.centre)}
	for c, mean := range m.mean {
		e.mean[c] += m.n / (m.n + meanRows) * (mean - p.centre[c])
	}
	for i := range p.groups {
		g := &p.groups[i]
		form, evidence := g.bestForm(&m, p.centre)
		var q matrix
		g.posterior(&q, form)
		g.posterior(&g.factor, form)
		factorise(g.factor)
		factor, d, freedom := g.factor, g.dims, g.freedom(form, m.n)
		e.evidence += evidence
		e.logPeak += float64(d)/2*math.Log(freedom/(2*math.Pi)) - logDiagonal(factor, d, q.Rows)

		part := part{covariance: q, whiten: linalg.New(d, q.Cols), offset: make([]float64, d)}
		for j := range q.Data {
			q.Data[j] /= freedom
		}
		for j := range d {
			part.whiten.Set(j, d+j, math.Sqrt(freedom))
		}
		linalg.SolveRight(factor, linalg.Plain, part.whiten)
		linalg.MulVec(part.offset, 1, part.whiten, linalg.Plain, gather(nil, e.mean, p.centre, g.coordinates), 0)
		e.parts = append(e.parts, part)
	}
	for i := range p.categoricals {
		d, evidence := p.categoricals[i].draw(&m)
		e.draws, e.evidence = append(e.draws, d), e.evidence+evidence
	}
	return e
}

// A scorer holds frames in the form in which emissions of one prior score them.
type scorer struct {
	z        matrix
	centred  []matrix    // by group, with a column for each frame
	partial  []int       // the frames with a blank that matters
	outcomes [][]outcome // by categorical, then frame
	residual matrix
}

func newScorer(p *prior, z matrix) *scorer {
	s := &scorer{z: z}
	for _, g := range p.groups {
		s.centred = append(s.centred, linalg.New(len(g.coordinates), z.Rows))
	}
	for t := range z.Rows {
		frame, blank := z.Row(t), false
		for i, g := range p.groups {
			for j, c := range g.coordinates {
				s.centred[i].Data[j*z.Rows+t] = frame[c] - p.centre[c]
				blank = blank || math.IsNaN(frame[c])
			}
		}
		if blank {
			s.partial = append(s.partial, t)
		}
	}
	for _, c := range p.categoricals {
		s.outcomes = append(s.outcomes, linalg.Tabulate(z.Rows, func(t int) outcome { return c.outcome(z.Row(t)) }))
	}
	return s
}

// logDensities returns the log density of each frame, with blanks integrated out.
func (s *scorer) logDensities(e *emission) []float64 {
	distances := make([]float64, s.z.Rows)
	for i, part := range e.parts {
		if len(s.partial) == s.z.Rows {
			break
		}
		s.residual.Resize(part.whiten.Rows, s.z.Rows)
		linalg.Mul(s.residual, 1, part.whiten, linalg.Plain, s.centred[i], linalg.Plain, 0)
		for j, offset := range part.offset {
			for t, r := range s.residual.Row(j)[:len(distances)] {
				distances[t] += (r - offset) * (r - offset)
			}
		}
	}
	for t, distance := range distances {
		distances[t] = e.logPeak - bounded(distance)/2
	}
	c := conditioner{emission: e}
	for _, t := range s.partial {
		logPeak, distance, _ := c.measure(s.z.Row(t))
		distances[t] = logPeak - distance/2
	}
	for i, d := range e.draws {
		for t, o := range s.outcomes[i] {
			distances[t] += d.logChance(o)
		}
	}
	return distances
}

func bounded(distance float64) float64 {
	if distance < farthest {
		return distance
	}
	return farthest
}

// A conditioner applies an emission to frames with blanks. It keeps its factors
// while the same cells stay blank.
type conditioner struct {
	*emission
	patterns []pattern // by group
	residual []float64
}

// A pattern orders a group's coordinates: those of the row before that are present,
// up to given, those of the row itself, up to present, and then the blanks.
type pattern struct {
	coordinates    []int
	given, present int
	factor         matrix
}

func (p *pattern) fits(z []float64) bool {
	for i, c := range p.coordinates {
		if math.IsNaN(z[c]) != (i >= p.present) {
			return false
		}
	}
	return p.coordinates != nil
}

func newPattern(g *group, covariance matrix, z []float64) pattern {
	var p pattern
	var order, blanks []int
	for i, c := range g.coordinates {
		if math.IsNaN(z[c]) {
			blanks = append(blanks, i)
		} else if order = append(order, i); i < g.dims {
			p.given++
		}
	}
	p.present, order = len(order), append(order, blanks...)
	ordered := linalg.New(len(order), len(order))
	for i, a := range order {
		for j, b := range order[:i+1] {
			ordered.Data[i*len(order)+j] = covariance.Data[max(a, b)*len(order)+min(a, b)]
		}
	}
	p.coordinates, p.factor = linalg.Pick(g.coordinates, order), ordered
	factorise(p.factor)
	return p
}

// whiten sets c.residual to the independent residuals of the cells present in a group.
func (c *conditioner) whiten(group int, z []float64) *pattern {
	if c.patterns == nil {
		c.patterns = make([]pattern, len(c.parts))
	}
	p := &c.patterns[group]
	if !p.fits(z) {
		*p = newPattern(&c.prior.groups[group], c.parts[group].covariance, z)
	}
	c.residual = gather(c.residual[:0], z, c.mean, p.coordinates[:p.present])
	linalg.SolveVec(p.factor.Slice(0, p.present, 0, p.present), linalg.Plain, c.residual)
	return p
}

// measure returns the greatest log density that a frame with z's blanks can have,
// the squared distance of z's row from what is expected, and its number of cells.
func (c *conditioner) measure(z []float64) (logPeak, distance float64, cells int) {
	for group := range c.parts {
		p := c.whiten(group, z)
		logPeak -= logDiagonal(p.factor, p.given, p.present)
		distance += linalg.Dot(c.residual[p.given:], c.residual[p.given:])
		cells += p.present - p.given
	}
	return logPeak - float64(cells)/2*math.Log(2*math.Pi), bounded(distance), cells
}

// fill draws the blanks of z, given its other cells.
func (c *conditioner) fill(z []float64, random *rand.Rand) {
	for group := range c.parts {
		p := c.whiten(group, z)
		for i := p.present; i < len(p.coordinates); i++ {
			c.residual = append(c.residual, random.NormFloat64())
			z[p.coordinates[i]] = c.mean[p.coordinates[i]] + linalg.Dot(p.factor.Row(i)[:i+1], c.residual)
		}
	}
	for i, v := range z {
		if math.IsNaN(v) {
			z[i] = c.mean[i]
		}
	}
}
