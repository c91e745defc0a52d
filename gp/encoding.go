package gp

import (
	"io"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/gp/internal/likelihood"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
)

// The code methods describe the saved state, for both writing and reading. The
// basis and the posteriors are not saved: reading repeats the steps that made them.

const stateVersion = 2

func (p *process) Encode(w io.Writer) error {
	return codec.Encode(w, func(c *codec.Coder) { p.code(c, nil) })
}

func decode(config accrete.Config, s *accrete.Schema, r io.Reader, size int64) (accrete.Learner, error) {
	p := newProcess(config)
	if err := codec.Decode(r, size, func(c *codec.Coder) { p.code(c, s) }); err != nil {
		return nil, err
	}
	p.draws = likelihood.NewDraws(p.latents(), p.seed)
	absorbed := p.examples[len(p.examples)-p.absorbed:]
	p.refresh(len(absorbed))
	for _, e := range absorbed {
		p.condition(e, p.basis.featuresOf(e.x).Row(0))
	}
	return p, nil
}

// code needs the schema only to decode.
func (p *process) code(c *codec.Coder, s *accrete.Schema) {
	version := c.Version(stateVersion)
	c.Count(&p.rows)
	c.Bool(&p.evicted)
	p.prior.code(c)
	codec.Slice(c, &p.classes, c.Int)
	if c.Decoded() {
		p.bind(c, s)
	}
	inducing := p.basis.rows
	codec.Slice(c, &inducing, func(x *[]float64) { p.codeRow(c, x) })
	codec.Slice(c, &p.frozen, func(d *duals) { d.code(c, len(inducing)) })
	codec.Slice(c, &p.examples, func(e **example) {
		codec.Pointer(c, e, func(e *example) { p.codeExample(c, e) })
	})
	c.Index(&p.fresh, 0, len(p.examples)+1)
	c.Index(&p.absorbed, 0, p.fresh+1)
	if version >= 2 {
		for d := range p.inputs {
			p.inputs[d].blanks.Code(c)
		}
		p.residuals.Code(c)
		p.codeFailures(c)
		if p.grows {
			c.Index(&p.inducing, firstInducing, mostInducing+1)
		}
	} else if c.Decoded() {
		p.upgrade()
	}

	c.Check(len(p.frozen) == p.latents(), "number of latent functions")
	c.Check(len(inducing) <= p.inducing && (len(inducing) > 0) == (p.rows > 0), "number of inducing points")
	c.Check(int64(len(p.examples)) == p.rows || p.evicted && int64(len(p.examples)) < p.rows, "number of rows")
	c.Check(p.Size() <= p.budget, "size")
	if c.Decoded() {
		p.basis = newBasis(p.kernel, p.metric(), inducing)
	}
}

// upgrade supplies what version 1 did not save, as far as the memory tells. Its counts were Poisson.
func (p *process) upgrade() {
	for _, e := range p.examples {
		p.tally(e)
	}
	p.residuals.Floor.See(p.target.low)
	if p.goal == accrete.Count {
		p.noise = leastFactor
	}
}

// bind checks the inputs and classes against the schema.
func (p *process) bind(c *codec.Coder, s *accrete.Schema) {
	for d := range p.inputs {
		in := &p.inputs[d]
		if c.Check(in.source >= onehot.Task && in.source < len(s.Inputs()) && !p.adopted[in.source], "input"); c.Decoded() {
			in.bind(s)
			p.adopted[in.source] = true
		}
	}
	c.Check((len(p.classes) > 0) == (p.goal == accrete.Classify && p.rows > 0), "number of classes")
	for place, class := range p.classes[:min(len(p.classes), len(s.Classes())+1)] {
		c.Check(class >= 0 && class < len(s.Classes()) && slices.Index(p.classes, class) == place, "class")
	}
}

func (p *prior) code(c *codec.Coder) {
	codec.Slice(c, &p.inputs, func(in *input) {
		c.Int(&in.source)
		in.summary.code(c)
		atLeast(c, 0, &in.lengthscale)
	})
	p.target.code(c)
	c.Finite(&p.mean)
	atLeast(c, math.SmallestNonzeroFloat64, &p.spacing, &p.signal, &p.noise)
	c.Between(0, 1, &p.missed)
}

func (t *summary) code(c *codec.Coder) {
	c.Finite(&t.low, &t.Mean)
	atLeast(c, t.low, &t.high)
	atLeast(c, 0, &t.maxGap, &t.Weight, &t.Squares)
}

func (p *process) codeRow(c *codec.Coder, x *[]float64) {
	codec.Slice(c, x, func(v *float64) {
		c.Float64(v)
		c.Check(!math.IsInf(*v, 0), "cell")
	})
	c.Check(len(*x) <= len(p.inputs), "length of a row")
}

func (p *process) codeExample(c *codec.Coder, e *example) {
	p.codeRow(c, &e.x)
	c.Finite(&e.y)
	atLeast(c, 0, &e.weight, &e.represents)
	codec.Slice(c, &e.sites, func(s *site) {
		c.Finite(&s.shift)
		atLeast(c, 0, &s.precision)
	})
	c.Check(len(e.sites) == p.latents(), "number of sites")
	switch p.goal {
	case accrete.Classify:
		c.Check(e.y >= 0 && e.y < float64(len(p.classes)) && e.y == math.Trunc(e.y) && p.target == summary{}, "label")
	case accrete.Count:
		c.Check(e.y >= 0, "count")
	}
}

// code saves the lower triangle of the precision, by row.
func (d *duals) code(c *codec.Coder, size int) {
	var triangle []float64
	for i := range d.precision.Rows {
		triangle = append(triangle, d.precision.Row(i)[:i+1]...)
	}
	for _, sums := range []*[]float64{&d.shift, &d.presence, &triangle} {
		codec.Slice(c, sums, func(v *float64) { c.Finite(v) })
	}
	c.Check(len(d.shift) == size && len(d.presence) == size && len(triangle) == size*(size+1)/2, "size of the duals")
	if !c.Decoded() {
		return
	}
	d.precision = linalg.New(size, size)
	for i := range size {
		for j, v := range triangle[i*(i+1)/2:][:i+1] {
			d.precision.Set(i, j, v)
			d.precision.Set(j, i, v)
		}
	}
}

// atLeast codes finite numbers that have a lower bound.
func atLeast(c *codec.Coder, least float64, values ...*float64) {
	c.Between(least, math.MaxFloat64, values...)
}
