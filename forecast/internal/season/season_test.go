package season

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.com/accrete/internal/modeltest"
	"example.com/accrete/internal/rig"
)

func TestOnlyRealSeasonsAreFound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	wave := func(i, period int) float64 { return 3 * math.Sin(2*math.Pi*float64(i)/float64(period)) }
	for name, c := range map[string]struct {
		shape       func(i int) float64
		known, want []float64
	}{
		"none":            {shape: func(i int) float64 { return float64(i*i) / 1000 }},
		"one":             {shape: func(i int) float64 { return wave(i, 12) }, want: []float64{12}},
		"nested":          {shape: func(i int) float64 { return wave(i, 10) + float64(i/10%7/5*4) }, want: []float64{10, 70}},
		"beside the week": {func(i int) float64 { return wave(i, 7) + wave(i, 10) }, []float64{7}, []float64{7, 10}},
		"a swelling one":  {func(i int) float64 { return wave(i, 24) * (6 + wave(i, 900)) }, []float64{24}, []float64{24}},
	} {
		for range 5 {
			walk := 0.0
			values := rig.Series(700, func(i int) float64 {
				walk += random.NormFloat64() / 4
				return c.shape(i) + walk + random.NormFloat64()/2
			})
			rig.Want(t, name, Find([]Stretch{{First: -5, Values: values}}, c.known, 0), c.want)
		}
	}
}

func TestAProfileIgnoresLevelsAndGaps(t *testing.T) {
	shares := []float64{0.3, -0.1, -0.4, 0.2}
	stretch := func(first int, level float64) Stretch {
		return Stretch{int64(first), rig.Series(200, func(i int) float64 { return level * (1 + shares[(first+i)%4]) })}
	}
	gappy := stretch(3, 1000)
	gappy.Values[50] = math.NaN()
	for slot, share := range Profile([]Stretch{stretch(0, 1), gappy}, 4) {
		modeltest.Near(t, "the share", share, shares[slot], 0.01)
	}
}
