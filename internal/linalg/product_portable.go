package linalg

import (
	"math"
	"runtime"
)

// The portable product sums small tiles in scalar variables, since the compiler keeps
// no array in registers. Eight sums and their factors fit those of amd64 too.
const pairCols = 4

// multiplyAdd fixes the rounding, which the compiler could otherwise choose anew for
// each shape of tile. Where FMA is not a sure instruction, it would be far slower.
func multiplyAdd(a, b, c float64) float64 {
	if runtime.GOARCH == "arm64" {
		return math.FMA(a, b, c)
	}
	return float64(a*b) + c
}

func multiplyStripGo(s *strip) {
	for j := 0; j < s.cols; j += pairCols {
		panel := s.b.data[j/tileCols*s.b.next+j%tileCols:]
		i := 0
		for ; j+pairCols <= s.cols && i+2 <= s.a.rows; i += 2 {
			s.multiplyPair(i, j, panel)
		}
		for ; i < s.a.rows; i++ {
			s.multiplyRow(i, j, panel)
		}
	}
}

// multiplyPair computes pairCols columns of two rows, from element (i, j).
func (s *strip) multiplyPair(i, j int, panel []float64) {
	var u0, u1, u2, u3, v0, v1, v2, v3 float64
	upper := s.a.data[i*s.a.down:][:(s.a.cols-1)*s.a.across+1]
	lower := s.a.data[(i+1)*s.a.down:][:len(upper)]
	across, down := uint(s.a.across), s.b.down
	for k, at := uint(0), 0; k < uint(len(upper)); k, at = k+across, at+down {
		u, v, b := upper[k], lower[k], panel[at:at+pairCols:at+pairCols]
		u0, v0 = multiplyAdd(u, b[0], u0), multiplyAdd(v, b[0], v0)
		u1, v1 = multiplyAdd(u, b[1], u1), multiplyAdd(v, b[1], v1)
		u2, v2 = multiplyAdd(u, b[2], u2), multiplyAdd(v, b[2], v2)
		u3, v3 = multiplyAdd(u, b[3], u3), multiplyAdd(v, b[3], v3)
	}
	s.store(i, j, u0, u1, u2, u3)
	s.store(i+1, j, v0, v1, v2, v3)
}

// multiplyRow computes up to pairCols columns of one row, from element (i, j).
func (s *strip) multiplyRow(i, j int, panel []float64) {
	var u0, u1, u2, u3 float64
	row, last := s.a.data[i*s.a.down:], min(pairCols, s.cols-j)-1
	second, third := min(1, last), min(2, last) // past the edge, the last column repeats
	for k := range s.a.cols {
		u, b := row[k*s.a.across], panel[k*s.b.down:]
		u0, u1 = multiplyAdd(u, b[0], u0), multiplyAdd(u, b[second], u1)
		u2, u3 = multiplyAdd(u, b[third], u2), multiplyAdd(u, b[last], u3)
	}
	s.store(i, j, []float64{u0, u1, u2, u3}[:last+1]...)
}

func (s *strip) store(i, j int, sums ...float64) {
	c := s.c[i*s.cStride+j:][:len(sums)]
	scale(c, s.beta)
	for k, sum := range sums {
		c[k] = multiplyAdd(s.alpha, sum, c[k])
	}
}
