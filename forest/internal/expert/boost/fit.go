package boost

import (
	"math"
	"slices"

	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/histtree"
	"example.com/accrete/internal/linalg"
)

// A fit is the job of boosting a model from some rows. It reads nothing else, so it can
// run on another core.
type fit struct {
	table
	features []feature.Feature
	gains    []float64 // theirs, in the lifetime trees
	rounds   int
	rng      num.Random

	grower  histtree.Grower
	linked  []float64 // by row, then output: the score, or its exponential unless the loss is squared
	slopes  []slope   // likewise, weighted
	sums    []sums    // by output
	damping float64
	means   []float64
	drawn   []slope
}

// A slope is the first two derivatives of a row's loss.
type slope struct{ residual, curvature float32 }

// sums are of one output's slopes.
type sums struct{ squares, sizes, curvature float64 }

func (f *fit) run() {
	f.start()
	f.layOut(f.features, f.choose(), &f.rng)
	for round := range f.rounds {
		f.differentiate()
		f.drawColumns(float64(round) >= clockDelay*float64(f.rounds))
		f.drawRows(f.drawOutput())
		f.grower.Grow(&f.model.Ensemble)
		f.setLeaves()
	}
}

// start gives every row the scores that suit all.
func (f *fit) start() {
	m, total := f.model, 0.0
	for i := range f.rows {
		total += float64(f.rows[i].Weight)
	}
	classes := slices.Repeat([]float64{0.5}, m.outputs()) // Jeffreys's prior
	for i := range f.rows {
		row := &f.rows[i]
		weight := float64(row.Weight) * float64(len(f.rows)) / total
		f.targets, f.weights = append(f.targets, m.target(row)), append(f.weights, float32(weight))
		classes[row.Output] += weight
	}
	for _, weight := range classes[len(classes)-m.width:] {
		m.base = append(m.base, math.Log(weight/classes[0]))
	}
	first := slices.Clone(m.base)
	if m.objective != squared {
		linalg.Exp(first, first)
	}
	f.linked = slices.Repeat(first, len(f.rows))
	f.slopes = make([]slope, len(f.linked))
}

// differentiate sets each row's slopes from its scores.
func (f *fit) differentiate() {
	link, width := f.model.link, f.model.width
	f.sums = num.Zeroed(f.sums, width)
	for from := 0; from < len(f.rows); from += blockRows {
		to := min(from+blockRows, len(f.rows))
		f.means = append(f.means[:0], f.linked[from*width:to*width]...)
		link.normalise(f.means)
		means, slopes := f.means, f.slopes[from*width:to*width]
		targets, weights := f.targets[from:to], f.weights[from:to]
		for k, total := range f.sums {
			for i, target := range targets {
				g, h := link.derivatives(means[i*width+k], k, target)
				w := float64(weights[i])
				s := slope{float32(w * g), float32(w*h) + num.Tiny}
				slopes[i*width+k] = s
				total = sums{total.squares + w*g*g, total.sizes + math.Abs(w*g), total.curvature + w*h}
			}
			f.sums[k] = total
		}
	}
}

// drawOutput picks the output whose residuals choose the next tree's splits. The leaves
// then take a step for all outputs (Iosipoi and Vakhrushev 2022).
func (f *fit) drawOutput() int {
	var left float64
	for _, total := range f.sums {
		left += total.squares
	}
	left *= f.rng.Float64()
	for k, total := range f.sums {
		if left -= total.squares; left < 0 {
			return k
		}
	}
	return 0
}

func (f *fit) drawColumns(clocks bool) {
	g := &f.grower
	g.Offset = uint8(f.rng.IntN(histtree.Fineness))
	wanted := min(int(math.Ceil(columnShare*float64(len(f.cells)))), mostTreeColumns)
	for j := range f.cells {
		if f.rng.IntN(len(f.cells)-j) < wanted-g.Offered() && (clocks || !f.clocks[j]) {
			g.Offer(j, &f.model.columns[j].Binning, f.cells[j])
		}
	}
}

// drawRows picks the rows that choose the splits, and packs their totals. A row's chance
// grows with its residual, and its total is scaled up to make up for it (Ibragimov and
// Gusev 2019).
func (f *fit) drawRows(output int) {
	g, all, n := &f.grower, f.sums[output], float64(len(f.rows))
	share := min(rowShare, mostTreeRows/n)
	chances := chances{float32(share * (1 - residualShare)), float32(share * residualShare * n / (all.sizes + num.Tiny))}
	slopes, width := f.slopes[output:], f.model.width
	g.Drawn, g.Others = chances.divide(g.Drawn, g.Others, slopes, width, f.rng.Float32())

	f.drawn, g.Totals = num.Sized(f.drawn, len(g.Drawn)), num.Sized(g.Totals, len(f.rows))
	var sizes, curvatures float64
	for k, i := range g.Drawn {
		s := slopes[int(i)*width]
		weight := 1 / chances.of(s)
		s = slope{weight * s.residual, weight * s.curvature}
		f.drawn[k], sizes, curvatures = s, sizes+float64(abs(s.residual)), curvatures+float64(s.curvature)
	}
	perResidual, perCurvature := histtree.ResidualRange/(sizes+num.Tiny), histtree.CurvatureRange/(curvatures+num.Tiny)
	for k, s := range f.drawn {
		g.Totals[g.Drawn[k]] = histtree.Pack(perResidual*float64(s.residual), perCurvature*float64(s.curvature))
	}

	curvature := all.curvature/n + num.Tiny
	f.damping = min(1, curvature/greatestCurvature+leastDamping)
	if f.model.objective == poisson { // amounts that come in rare lumps say as little as so few rows
		f.damping = max(f.damping, dampingEvents*all.squares/n/curvature)
	}
	g.L2, g.Smoothing = f.damping*perCurvature, categorySmoothing*curvature*perCurvature
}

// chances give each row its chance to be drawn.
type chances struct{ even, bySize float32 }

func (c chances) of(s slope) float32 { return min(1, c.even+c.bySize*abs(s.residual)) }

// divide lists the rows that are drawn, and the others. Their slopes are so far apart. It sums
// their chances from an offset, and draws a row each time that the sum passes a whole number.
func (c chances) divide(drawn, others []int32, slopes []slope, apart int, offset float32) (_, _ []int32) {
	const unit = 1 << 24
	n := (len(slopes) + apart - 1) / apart
	drawn, others = num.Sized(drawn, n), num.Sized(others, n)
	sum := uint64(offset * unit)
	for i := range n {
		count := int(sum / unit)
		drawn[count], others[i-count] = int32(i), int32(i)
		sum += uint64(min(uint32(unit*c.of(slopes[i*apart])), unit))
	}
	return drawn[:sum/unit], others[:n-int(sum/unit)]
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// setLeaves takes a damped Newton step in each leaf of the new tree, from all its rows.
func (f *fit) setLeaves() {
	m := f.model
	width := m.width
	m.values = num.Widened(m.values, m.Nodes()*width)
	m.curvatures = num.Widened(m.curvatures, len(m.values))
	for _, l := range f.grower.Leaves {
		for k := range width {
			slopes, linked := f.slopes[k:], f.linked[k:]
			g, h := 0.0, f.damping
			for _, rows := range [...][]int32{l.Drawn, l.Others} {
				for _, i := range rows {
					s := slopes[int(i)*width]
					g, h = g+float64(s.residual), h+float64(s.curvature)
				}
			}
			value := float32(m.rate * m.stride(g/h))
			m.values[int(l.Node)*width+k], m.curvatures[int(l.Node)*width+k] = value, float32(h)
			factor, term := math.Exp(float64(value)), 0.0
			if m.objective == squared {
				factor, term = 1, float64(value)
			}
			for _, rows := range [...][]int32{l.Drawn, l.Others} {
				for _, i := range rows {
					linked[int(i)*width] = factor*linked[int(i)*width] + term
				}
			}
		}
	}
}
