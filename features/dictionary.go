package features

import "math"

// units turn the user's values into multiples of the noise.
type units struct {
	origin []float64
	gain   []float64 // one over the noise's sd; 0 in a dimension that has not varied
}

// plainUnits leave the origin alone, and have the same noise in each dimension.
func plainUnits(width int, noise float64) units {
	u := units{make([]float64, width), make([]float64, width)}
	for d := range u.gain {
		u.gain[d] = 1 / noise
	}
	return u
}

// farthest bounds a value in units of the noise, so that its powers stay finite.
const farthest = 1e9

// convert writes x to y in units of the noise. What is missing stays NaN.
func (u *units) convert(y, x []float64) {
	y, origin, gain := y[:len(x)], u.origin[:len(x)], u.gain[:len(x)]
	for d, v := range x {
		if v = (v - origin[d]) * gain[d]; v*v > farthest*farthest {
			v = math.Copysign(farthest, v)
		}
		y[d] = v
	}
}

// span converts a distance back to the user's units.
func (u *units) span(d int, y float64) float64 {
	if u.gain[d] == 0 {
		return 0
	}
	return y / u.gain[d]
}

// logNormaliser returns minus the log of the noise's greatest density in x.
func (u *units) logNormaliser(x []float64) (sum float64) {
	for d, v := range x {
		if !math.IsNaN(v) && u.gain[d] > 0 {
			sum += math.Log(math.Sqrt2 * math.SqrtPi / u.gain[d])
		}
	}
	return sum
}

// missingIn lists the dimensions that x lacks.
func missingIn(x []float64) (missing []int32) {
	for d, v := range x {
		if math.IsNaN(v) {
			missing = append(missing, int32(d))
		}
	}
	return missing
}

func zeroAt(y []float64, dimensions []int32) {
	for _, d := range dimensions {
		y[d] = 0
	}
}

// A dictionary is what a method has learned, in the form that predicting needs. It
// shares memory with the method, and holds until that learns again.
type dictionary struct {
	*encoder
	units
	offset []float64
	usage  []float64
}

// centre writes x to y in units of the noise, less the offset and with zeros for
// the dimensions that are missing, which it returns.
func (d *dictionary) centre(y, x []float64) []int32 {
	d.convert(y, x)
	for j, offset := range d.offset {
		y[j] -= offset
	}
	missing := missingIn(x)
	zeroAt(y, missing)
	return missing
}

// restore is the inverse of centre, in place.
func (d *dictionary) restore(y []float64) {
	for j := range y {
		y[j] = d.origin[j] + d.span(j, y[j]+d.offset[j])
	}
}
