package linalg

import "math"

func multiplyStripGo(s *strip) {
	for j := 0; j < s.cols; j += tileCols {
		panel, cols := s.b.data[j/tileCols*s.b.next:], min(tileCols, s.cols-j)
		for i := range s.a.rows {
			var sums [tileCols]float64
			if row := s.a.block(i, 0, 1, s.a.cols); cols == tileCols {
				sums = rowTimesPanel(row, panel, s.b.down)
			} else {
				rowTimesColumns(sums[:cols], row, panel, s.b.down)
			}
			c := s.c[i*s.cStride+j:][:cols]
			scale(c, s.beta)
			axpyGo(c, s.alpha, sums[:cols])
		}
	}
}

// rowTimesPanel spells out its sums because the compiler keeps no array in registers.
func rowTimesPanel(row view, panel []float64, down int) [tileCols]float64 {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for k := range row.cols {
		a, b := row.data[k*row.across], (*[tileCols]float64)(panel[k*down:])
		s0 += float64(a * b[0])
		s1 += float64(a * b[1])
		s2 += float64(a * b[2])
		s3 += float64(a * b[3])
		s4 += float64(a * b[4])
		s5 += float64(a * b[5])
		s6 += float64(a * b[6])
		s7 += float64(a * b[7])
	}
	return [tileCols]float64{s0, s1, s2, s3, s4, s5, s6, s7}
}

// rowTimesColumns is rowTimesPanel for a narrower panel. The two must round alike,
// so conversions stop the compiler from fusing the operations of only one.
func rowTimesColumns(sums []float64, row view, panel []float64, down int) {
	for j := range sums {
		var sum float64
		for k := range row.cols {
			sum += float64(row.data[k*row.across] * panel[k*down+j])
		}
		sums[j] = sum
	}
}

func substituteGo(s *substitution) {
	for i := range s.n {
		row, t := s.x[s.xFirst+i*s.xDown:][:sideCount], s.tFirst+i*s.tDown
		for j := range i {
			axpyGo(row, -s.t[t+j*s.tAcross], s.x[s.xFirst+j*s.xDown:])
		}
		inverse := 1 / s.t[t+i*s.tAcross]
		for j := range row {
			row[j] *= inverse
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
		if x > 709 { // on amd64, math.Exp overflows before its result does
			dst[i] = math.E * math.Exp(x-1)
		} else {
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
