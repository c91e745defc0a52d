// Package scalar has the functions of one number that package math lacks.
package scalar

// Clamp returns the number in [least, most] that is nearest to v. NaN stays NaN.
func Clamp(v, least, most float64) float64 { return min(max(v, least), most) }
