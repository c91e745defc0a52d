//go:build !purego

package boost

import "example.com/accrete/forest/internal/num"

//go:generate go run -C ../../../../tools ./trees -family slopes -out ../forest/internal/expert/boost/slopes_amd64.s

func (f *fit) setSlopes(output int) (all sums) {
	done := len(f.rows) &^ 3 * int(num.Bit(num.AVX2))
	if at, c := output*len(f.rows), curvatures[f.model.objective]; done > 0 {
		all.squares, all.sizes, all.curvature = slopesAVX2(&f.slopes[at], &f.linked[at], &f.totals[0],
			&f.truths[at], &f.weights[0], done, c.constant, c.linear, c.square)
	}
	return f.setSlopesGo(output, done, all)
}

//go:noescape
func slopesAVX2(dst *slope, linked, totals *float64, targets, weights *float32, n int,
	constant, linear, square float64) (squares, sizes, curvature float64)
