package global

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/accrete/internal/histtree"
)

// An ensemble is boosted trees with a value in each node.
type ensemble struct {
	histtree.Ensemble
	values []float32
}

func (e *ensemble) score(s *Scratch) (sum float64) {
	s.ends = slices.Grow(s.ends[:0], e.Trees())[:e.Trees()]
	e.Descend(s.ends, s.cells)
	for _, end := range s.ends {
		sum += float64(e.values[end])
	}
	return sum
}

// A loss gives the downhill slope at a score, and the curvature by which a step is divided.
type loss func(target, score float32) (slope, curvature float32)

// absolute is the absolute error with its corner rounded. The curvature is that of the parabola
// that bounds it, so that a leaf's step heads for its median and never overshoots.
func absolute(target, score float32) (slope, curvature float32) {
	miss := target - score
	curvature = 1 / float32(math.Sqrt(float64(miss*miss+softness*softness)))
	return miss * curvature, curvature
}

// gamma suits the logarithm of a positive target's mean. One huge target counts as a large one.
func gamma(target, score float32) (slope, curvature float32) {
	return min(target*float32(math.Exp(float64(-score))), widestRatio) - 1, 1
}

// A booster holds examples as bins.
type booster struct {
	model   *Model
	random  *rand.Rand
	cells   [][]uint8 // by column
	damping float64
	grower  histtree.Grower
}

// layOut gives the model a column for each feature that varies.
func (b *booster) layOut(e *Examples) {
	values := make([]float32, len(e.targets))
	for j, categorical := range e.Categorical {
		var counts []float64
		for i := range values {
			if values[i] = e.rows[i][j]; categorical && values[i] >= 0 {
				counts = append(counts, make([]float64, max(0, int(values[i])+1-len(counts)))...)
				counts[int(values[i])]++
			}
		}
		if !slices.ContainsFunc(values, func(v float32) bool { return math.Float32bits(v) != math.Float32bits(values[0]) }) {
			continue
		}
		c, cells := column{feature: j}, make([]uint8, len(values))
		if categorical {
			c.Binning = histtree.BinCategories(counts)
		} else {
			c.Binning = histtree.BinNumbers(values)
		}
		for i, v := range values {
			cells[i] = c.Of(v)
		}
		if slices.Min(cells) != slices.Max(cells) {
			b.model.columns, b.cells = append(b.model.columns, c), append(b.cells, cells)
		}
	}
}

// boost grows about so many trees, and returns each example's score.
func (b *booster) boost(e *ensemble, trees int, targets []float32, loss loss) []float32 {
	g, n := &b.grower, len(targets)
	scores, slopes, curvatures := make([]float32, n), make([]float32, n), make([]float32, n)
	g.Totals = make([]histtree.Total, n)
	rate := learningRate
	for range trees / histtree.Abreast * histtree.Abreast {
		for i, target := range targets {
			slopes[i], curvatures[i] = loss(target, scores[i])
		}
		b.draw(slopes)
		g.Grow(&e.Ensemble)
		e.values = append(e.values, make([]float32, e.Nodes()-len(e.values))...)
		for _, leaf := range g.Leaves {
			var slope, curvature float64
			for _, rows := range [...][]int32{leaf.Drawn, leaf.Others} {
				for _, i := range rows {
					slope, curvature = slope+float64(slopes[i]), curvature+float64(curvatures[i])
				}
			}
			// The damping is in rows of the leaf's own curvature, which is tiny if they are all far out.
			size := float64(len(leaf.Drawn) + len(leaf.Others))
			value := float32(rate * slope / curvature * size / (size + b.damping))
			e.values[leaf.Node] = value
			for _, rows := range [...][]int32{leaf.Drawn, leaf.Others} {
				for _, i := range rows {
					scores[i] += value
				}
			}
		}
	}
	return scores
}

// draw picks the rows and columns of the next tree, whose splits follow the slopes by least squares.
func (b *booster) draw(slopes []float32) {
	g := &b.grower
	g.Offset = uint8(b.random.IntN(histtree.Fineness))
	for j, cells := range b.cells {
		if b.random.Float64() < columnShare {
			g.Offer(j, &b.model.columns[j].Binning, cells)
		}
	}
	g.Drawn, g.Others = g.Drawn[:0], g.Others[:0]
	every := max(2, (len(slopes)+mostTreeRows-1)/mostTreeRows)
	sizes := 1e-9
	for from := 0; from < len(slopes); from += every { // one row of each few
		drawn := from + b.random.IntN(every)
		for i := from; i < min(from+every, len(slopes)); i++ {
			if i == drawn {
				g.Drawn, sizes = append(g.Drawn, int32(i)), sizes+math.Abs(float64(slopes[i]))
			} else {
				g.Others = append(g.Others, int32(i))
			}
		}
	}
	perRow := math.Floor(histtree.CurvatureRange / float64(len(g.Drawn)+1))
	for _, i := range g.Drawn {
		g.Totals[i] = histtree.Pack(histtree.ResidualRange/sizes*float64(slopes[i]), perRow)
	}
	g.L2, g.Smoothing = perRow*b.damping/float64(every), perRow*categorySmoothing
}
