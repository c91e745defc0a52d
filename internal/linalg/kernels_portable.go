package linalg

import "math"

func substituteGo(s *substitution) {
	for i := range s.n {
		row, t := s.x[s.xFirst+i*s.xDown:][:sideCount], s.tFirst+i*s.tDown
		inverse := 1 / s.t[t+i*s.tAcross]
		for side := 0; side < sideCount; side += 8 {
			x := (*[8]float64)(row[side:])
			x0, x1, x2, x3, x4, x5, x6, x7 := x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]
			for j := range i {
				a, b := -s.t[t+j*s.tAcross], (*[8]float64)(s.x[s.xFirst+j*s.xDown+side:])
				x0, x1 = multiplyAdd(a, b[0], x0), multiplyAdd(a, b[1], x1)
				x2, x3 = multiplyAdd(a, b[2], x2), multiplyAdd(a, b[3], x3)
				x4, x5 = multiplyAdd(a, b[4], x4), multiplyAdd(a, b[5], x5)
				x6, x7 = multiplyAdd(a, b[6], x6), multiplyAdd(a, b[7], x7)
			}
			*x = [8]float64{
				x0 * inverse, x1 * inverse, x2 * inverse, x3 * inverse,
				x4 * inverse, x5 * inverse, x6 * inverse, x7 * inverse,
			}
		}
	}
}

func transposeGo(dst, src Matrix) {
	for i := range src.Rows {
		for j, v := range src.Row(i) {
			dst.Data[j*dst.Stride+i] = v
		}
	}
}

func dotGo(a, b []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0 += a[0] * b[0]
		s1 += a[1] * b[1]
		s2 += a[2] * b[2]
		s3 += a[3] * b[3]
	}
	for i, v := range a {
		s0 += v * b[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func axpyGo(y []float64, alpha float64, x []float64) {
	for i, v := range x[:len(y)] {
		y[i] += alpha * v
	}
}

func addGapsGo(y []float64, from float64, x []float64) {
	for i, v := range x[:len(y)] {
		y[i] += math.Abs(v - from)
	}
}

// dotRowsGo adds alpha·a·x to y.
func dotRowsGo(y []float64, alpha float64, a Matrix, x []float64) {
	for i := range y {
		y[i] += alpha * dotGo(a.Row(i), x)
	}
}

// axpyRowsGo adds alpha·aᵀ·x to y.
func axpyRowsGo(y []float64, alpha float64, a Matrix, x []float64) {
	for i, v := range x {
		axpyGo(y, alpha*v, a.Row(i))
	}
}

func expGo(dst, src []float64) {
	for i, x := range src {
		switch {
		case x > 709: // on amd64, math.Exp overflows before its result does
			dst[i] = math.E * math.Exp(x-1)
		case x < -744: // on arm64, it underflows before its result does
			root := math.Exp(x / 2)
			dst[i] = root * root
		default:
			dst[i] = math.Exp(x)
		}
	}
}

func decayGo(d *Decay, x []float64) {
	for i, v := range x {
		r := max(0, d.Scale*v)
		if d.Root {
			r = math.Sqrt(r)
		}
		r = min(r, farthest)
		x[i] = (d.P[0] + r*(d.P[1]+r*d.P[2])) * math.Exp(-r)
	}
}
