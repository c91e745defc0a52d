package forest

import "math"

// softmax turns scores into probabilities in place.
func softmax(scores []float64) {
	top, total := scores[greatest(scores)], 0.0
	for i, score := range scores {
		scores[i] = quickExp(score - top)
		total += scores[i]
	}
	scale(scores, 1/total)
}

// quickLog returns ln(v) for v ≥ 1, to within 2e-5. The demon takes hundreds a row.
func quickLog(v float64) float64 {
	const halfway = 0x3fe6a09e667f3bcd // √½
	bits := math.Float64bits(v)
	exponent := int64(bits-halfway) >> 52
	m := math.Float64frombits(bits - uint64(exponent)<<52)
	s := (m - 1) / (m + 1)
	return float64(exponent)*math.Ln2 + s*(2+s*s*(2.0/3+s*s*0.41))
}

// quickExp returns exp(v) for v ≤ 0, to within a relative 1e-5, and never zero.
func quickExp(v float64) float64 {
	halvings := clamp(-v*math.Log2E, 0, 100)
	whole := int64(halvings + 0.5)
	r := (float64(whole) - halvings) * math.Ln2
	return (1 + r*(1+r*(0.5+r*(1.0/6+r*(1.0/24+r/120))))) * math.Float64frombits(uint64(1023-whole)<<52)
}
