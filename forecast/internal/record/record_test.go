package record

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"example.com/accrete/forecast/internal/global"
	"example.com/accrete/internal/modeltest"
)

func TestCalibrationRecoversWeightsAndQuantiles(t *testing.T) {
	random, trials := rand.New(rand.NewPCG(1, 2)), make([]Trial, 20_000)
	for i := range trials {
		c := global.Correction{Linear: 3 * random.NormFloat64(), Trees: 3 * random.NormFloat64(),
			Spread: 1 + random.Float64()}
		band := i % 2
		trials[i] = Trial{c, band, 0.8*c.Trees + c.Spread*float64(1+band)*random.NormFloat64(), 1}
	}
	c := Calibrate(trials)
	for step := 1; step <= 2; step++ {
		shift, width := c.Answer(global.Correction{Linear: 1, Trees: 2, Spread: 1}, step)
		modeltest.Near(t, "the shift", shift, 1.6, 0.05)
		modeltest.Near(t, "the SD", width*c.SD(), float64(step), 0.05)
		for _, share := range []float64{0.002, 0.05, 0.5, 0.8, 0.99} {
			modeltest.Near(t, "a quantile", width*c.Quantile(share)/float64(step), distuv.UnitNormal.Quantile(share), 0.12)
		}
	}
}
