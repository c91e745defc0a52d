package gp_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.com/accrete"
)

func TestAFastWaveIsNotTakenForNoise(t *testing.T) {
	fast := func(a, _ float64, random *rand.Rand) float64 { return math.Sin(15*a) + 0.1*random.NormFloat64() }
	sloped := func(a, b float64, random *rand.Rand) float64 { return 2*a + fast(a, b, random) }
	sign := func(a, b float64, random *rand.Rand) float64 { return max(0, math.Copysign(1, fast(a, b, random))) }
	noise := func(_, _ float64, random *rand.Rand) float64 { return random.NormFloat64() }
	spec := accrete.Spec{Batch: 130, Params: accrete.Params{"inducing": 60, "replay": 130}}

	wantBetween(t, "RMSE", rmse(trained(t, spec, field(260, 1, fast)), field(200, 2, fast)), 0, 0.3)
	wantBetween(t, "RMSE on a slope", rmse(trained(t, spec, field(260, 1, sloped)), field(200, 2, sloped)), 0, 0.4)
	late := trained(t, spec, field(260, 3, noise), field(910, 1, fast))
	wantBetween(t, "RMSE after evicted noise", rmse(late, field(200, 2, fast)), 0, 0.4)
	spec.Goal = accrete.Classify
	wantBetween(t, "accuracy", accuracy(trained(t, spec, field(390, 1, sign)), field(200, 2, sign)), 0.8, 1)
}
