package forecast

import (
	"io"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/forecast/internal/global"
	"example.com/accrete/forecast/internal/grid"
	"example.com/accrete/forecast/internal/record"
	"example.com/accrete/forecast/internal/season"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/learner"
)

const mostCategories = 1 << 24 // that a float32 can number

// Encode implements [accrete.Learner].
func (l *forecaster) Encode(w io.Writer) error {
	return codec.Encode(w, func(c *codec.Coder) { l.code(c, nil) })
}

func decode(config accrete.Config, s *accrete.Schema, r io.Reader, size int64) (accrete.Learner, error) {
	l := newForecaster(config)
	if err := codec.Decode(r, size, func(c *codec.Coder) { l.code(c, s) }); err != nil {
		return nil, err
	}
	l.index()
	return l, nil
}

// code needs the schema only to decode.
func (l *forecaster) code(c *codec.Coder, schema *accrete.Schema) {
	c.Version(1)
	codec.Slice(c, &l.inputs, func(in *input) {
		if c.Int(&in.index); c.Decoded() {
			c.Check(in.index >= 0 && in.index < len(schema.Inputs()), "input")
			in.categorical = !c.Failed() && schema.Inputs()[in.index].Categorical
		}
	})
	codec.Slice(c, &l.series, func(s **series) { codec.Pointer(c, s, func(s *series) { s.code(c, l.inputs) }) })
	c.Finite(&l.latest, &l.previous)
	for _, n := range []*int{&l.fresh, &l.late, &l.stored} {
		c.Index(n, 0, math.MaxInt/2)
	}
	for _, n := range []*int64{&l.values, &l.replaced, &l.dropped} {
		c.Count(n)
	}
	codeFit := func(f *fit) { f.code(c, l.inputs, l.config.Ahead) }
	codec.Optional(c, &l.fit, codeFit)
	c.Check(l.fit == nil || len(l.series) > 0, "fit")

	t := &l.trials
	same := t.fit == l.fit
	if c.Bool(&same); !same {
		codec.Optional(c, &t.fit, codeFit)
	} else if c.Decoded() {
		t.fit = l.fit
	}
	codec.Slice(c, &t.kept, func(trial *record.Trial) { trial.Code(c) })
	codec.Slice(c, &t.scores, func(s *score) {
		c.Between(0, math.MaxFloat64, &s.forecasts, &s.weight, &s.miss, &s.naiveMiss, &s.scaledMiss, &s.scaledNaive,
			&s.covered)
	})
	c.Check(len(t.scores) <= l.config.Ahead, "scores")
}

func (s *series) code(c *codec.Coder, inputs []input) {
	c.String(&s.name)
	c.Index(&s.debt, 0, math.MaxInt32)
	usual := learner.Origin{Keys: s.keys}
	if learner.CodeOrigin(c, &usual); c.Decoded() {
		s.keys = usual.Keys
	}
	previous := math.Inf(-1)
	codec.Slice(c, &s.points, func(p *point) {
		learner.CodeTime(c, &p.time)
		c.Float64(&p.value)
		c.Check(!p.time.IsZero() && p.time.Value > previous && !(math.Abs(p.value) > cell.MaxNumber), "point")
		previous = p.time.Value
		origin, rare := s.origin(p), p.rare != nil
		if c.Bool(&rare); rare {
			learner.CodeOrigin(c, &origin)
		} else {
			c.Count(&origin.Row)
			c.Uint64(&origin.Print)
		}
		if c.Decoded() {
			s.setOrigin(p, origin)
		}
	})
	codec.Slice(c, &s.inputs, c.Float32s)
	c.Check(len(s.points) > 0 && len(s.inputs) <= len(inputs), "series")
	for j := 0; c.Decoded() && j < len(s.inputs); j++ {
		c.Check(len(s.inputs[j]) == 0 || len(s.inputs[j]) == len(s.points), "inputs")
		for _, v := range s.inputs[j] {
			c.Check(!(v < -largestInput || v > largestInput || inputs[j].categorical && (v < 0 || v >= mostCategories)), "input")
		}
	}
}

func (f *fit) code(c *codec.Coder, inputs []input, ahead int) {
	c.Finite(&f.until)
	f.grid.Code(c)
	c.Check(f.grid.Known(), "step")
	layout := &f.layout
	codec.Slice(c, &layout.Periods, func(period *float64) { c.Between(2, grid.LongestPeriod, period) })
	codec.Slice(c, &layout.Profile, func(share *float64) { c.Between(-1, grid.LongestPeriod, share) })
	n := len(layout.Periods)
	c.Check(n <= season.Most && slices.IsSorted(layout.Periods), "seasons")
	c.Check(len(layout.Profile) == 0 || n > 0 && len(layout.Profile) == season.Slots(layout.Periods[n-1]), "profile")
	c.Index(&layout.Reach, 1, mostValues+1)
	c.Index(&layout.Inputs, 0, min(len(inputs), mostInputs)+1)
	c.Index(&f.naive, 1, grid.LongestPeriod+1)
	c.Index(&f.span, 0, math.MaxInt32)
	c.Between(0, 1, &f.astray)
	if c.Bool(&f.omitsZeros); c.Decoded() {
		f.inputs, layout.Ahead, layout.Alike = inputs[:layout.Inputs:layout.Inputs], ahead, f.grid.Alike
	}
	codec.Pointer(c, &f.model, func(m *global.Model) { m.Code(c, f.categorical()) })
	codec.Pointer(c, &f.calibration, func(r *record.Calibration) { r.Code(c) })
}
