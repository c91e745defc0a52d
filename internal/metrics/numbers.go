package metrics

import (
	"math"

	"example.com/accrete/internal/codec"
)

type numberTally struct {
	rows, covered int64

	absolute, squared       float64 // errors
	usualMiss, previousMiss float64
	mean, spread            float64 // of the labels, by Welford's method
}

func (t *numberTally) add(o *Outcome) {
	t.rows++
	if o.Lower <= o.Label && o.Label <= o.Upper {
		t.covered++
	}
	residual := o.Label - o.Mean
	t.absolute += math.Abs(residual)
	t.squared += residual * residual
	t.usualMiss += miss(o.usual, o.Label)
	t.previousMiss += miss(o.previous, o.Label)
	step := o.Label - t.mean
	t.mean += step / float64(t.rows)
	t.spread += step * (o.Label - t.mean)
}

func (t *numberTally) scores() map[string]float64 {
	n := float64(t.rows)
	return map[string]float64{
		"mae":        t.absolute / n,
		"rmse":       math.Sqrt(t.squared / n),
		"r2":         1 - t.squared/t.spread,
		"coverage":   float64(t.covered) / n,
		"mean_mae":   t.usualMiss / n,
		"repeat_mae": t.previousMiss / n,
	}
}

func (t *numberTally) size() int64 { return 64 }

func (t *numberTally) code(c *codec.Coder) {
	c.Count(&t.rows)
	c.Count(&t.covered)
	for _, v := range []*float64{&t.absolute, &t.squared, &t.usualMiss, &t.previousMiss, &t.mean, &t.spread} {
		c.Float64(v)
	}
}
