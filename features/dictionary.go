package features

import (
	"math"

	"example.com/accrete/internal/linalg"
)

// units turn the user's values into multiples of the noise.
type units struct {
	origin []float64
	gain   []float64 // one over the noise's sd; 0 in a dimension that has not varied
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

// amounts returns how much of each feature x holds.
func (d *dictionary) amounts(x []float64) []float64 {
	s, c, y := solver{encoder: d.encoder}, newCode(len(d.usage)), make([]float64, len(x))
	missing := d.centre(y, x)
	s.encode(c, y, missing, querySweeps)
	return c.amount
}

// estimate writes to x the row that has those amounts, in the user's units.
func (d *dictionary) estimate(x, amounts []float64) {
	linalg.MulVec(x, 1, d.parts, transposed, amounts, 0)
	d.restore(x)
}
