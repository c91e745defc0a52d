package linalg

// farthest bounds r, since the products of smaller results would be subnormal, and slow.
const farthest = 80

// A Decay is the function x ↦ p(r)·exp(−r), where r is Scale·x or its square root.
// The Matérn and Gaussian kernels have this form in the squared distance.
type Decay struct {
	Scale float64
	Root  bool
	P     [3]float64 // the coefficients of p, from the constant up
}

// Apply replaces each x by the function's value, with r confined to [0, 80].
func (d Decay) Apply(x []float64) { decay(&d, x) }
