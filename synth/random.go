package synth

import (
	"math"
	"math/rand/v2"

	"example.com/accrete/internal/cell"
)

// A random draws rounded values, so that a target is a function of the inputs
// exactly as they are written out.
type random struct{ *rand.Rand }

// newRandom mixes in a name so that generators given one seed share no rows.
func newRandom(seed uint64, name string) random {
	return random{rand.New(rand.NewPCG(cell.Mix(seed), cell.Hash(name)))}
}

func (r random) uniform(low, high float64) float64 {
	return round(math.FMA(high-low, r.Float64(), low))
}

func (r random) fillUniform(x []float64, high float64) {
	for j := range x {
		x[j] = r.uniform(0, high)
	}
}

func (r random) normal(mean, sd float64) float64 {
	return round(math.FMA(sd, r.NormFloat64(), mean))
}

// whole returns a whole number from low to high inclusive.
func (r random) whole(low, high int) float64 {
	return float64(low + r.IntN(high-low+1))
}

// noisyLabel returns the indicator of yes, flipped with probability noise.
func (r random) noisyLabel(yes bool, noise float64) float64 {
	return indicator(yes != (r.Float64() < noise))
}

// round keeps six significant digits, but at most nine decimals and all of the
// whole part. The quotient of two exact numbers is the float nearest the
// decimal, so it prints short.
func round(v float64) float64 {
	scale := 1.0
	for math.Abs(v)*scale < 1e5 && scale < 1e9 {
		scale *= 10
	}
	digits := math.Round(v * scale)
	if digits == 0 {
		return 0 // never "-0"
	}
	return digits / scale
}

// dot rounds each step alike on processors with and without a fused
// multiply-add, which matters because rounded inputs can land on a boundary.
func dot(weights []float64, x ...float64) float64 {
	sum := 0.0
	for j, w := range weights {
		sum = math.FMA(w, x[j], sum)
	}
	return sum
}
