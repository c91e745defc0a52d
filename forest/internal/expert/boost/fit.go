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
	linked  []float64 // by output, then row: the score, or its exponential unless the loss is squared
	truths  []float32 // likewise
	slopes  []slope   // likewise, weighted
	totals  []float64 // by row: what linked is divided by to give a mean
	sums    []sums    // by output
	damping float64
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
	for k, v := range first {
		for _, target := range f.targets {
			f.linked, f.truths = append(f.linked, v), append(f.truths, m.truth(k, target))
		}
	}
	f.slopes, f.totals = make([]slope, len(f.linked)), slices.Repeat([]float64{1}, len(f.rows))
}

// of returns one output's part of an array that is by output, then row.
func of[T any](f *fit, all []T, output int) []T { return all[output*len(f.rows):][:len(f.rows)] }

// differentiate sets each row's slopes from its scores.
func (f *fit) differentiate() {
	switch m := f.model; m.objective {
	case logistic:
		for i, odds := range f.linked[:len(f.totals)] {
			f.totals[i] = 1 + odds
		}
	case softmax:
		clear(f.totals)
		for k := range m.width {
			linalg.Axpy(f.totals, 1, of(f, f.linked, k))
		}
	}
	f.sums = f.sums[:0]
	for k := range f.model.width {
		f.sums = append(f.sums, f.setSlopes(k))
	}
}

// setSlopesGo sets one output's slopes from a row on, and adds them to some sums.
func (f *fit) setSlopesGo(output, from int, all sums) sums {
	linked, truths, slopes := of(f, f.linked, output), of(f, f.truths, output), of(f, f.slopes, output)
	curvature := curvatures[f.model.objective]
	for i := from; i < len(linked); i++ {
		mean, w := linked[i]/f.totals[i], float64(f.weights[i])
		g, h := float64(truths[i])-mean, curvature.at(mean)
		slopes[i] = slope{float32(w * g), float32(w*h) + num.Tiny}
		all = sums{all.squares + w*g*g, all.sizes + math.Abs(w*g), all.curvature + w*h}
	}
	return all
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
	slopes := of(f, f.slopes, output)
	g.Drawn, g.Others = chances.divide(g.Drawn, g.Others, slopes, f.rng.Float32())

	f.drawn, g.Totals = num.Sized(f.drawn, len(g.Drawn)), num.Sized(g.Totals, len(f.rows))
	drawn, totals := f.drawn, g.Totals
	var size, bend float64
	for k, i := range g.Drawn[:len(drawn)] {
		s := slopes[i]
		weight := 1 / chances.of(s)
		s = slope{weight * s.residual, weight * s.curvature}
		drawn[k], size, bend = s, size+float64(abs(s.residual)), bend+float64(s.curvature)
	}
	perResidual, perCurvature := histtree.ResidualRange/(size+num.Tiny), histtree.CurvatureRange/(bend+num.Tiny)
	for k, i := range g.Drawn[:len(drawn)] {
		totals[i] = histtree.Pack(perResidual*float64(drawn[k].residual), perCurvature*float64(drawn[k].curvature))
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

func (c chances) of(s slope) float32 {
	// Positive floats are in the order of their bits, which compare more quickly.
	return math.Float32frombits(min(math.Float32bits(c.even+c.bySize*abs(s.residual)), math.Float32bits(1)))
}

// divide lists the rows that are drawn, and the others. It sums their chances from an offset, and
// draws a row each time that the sum passes a whole number.
func (c chances) divide(drawn, others []int32, slopes []slope, offset float32) (_, _ []int32) {
	const unit = 1 << 24
	drawn, others = num.Sized(drawn, len(slopes)), num.Sized(others, len(slopes))
	even, bySize, sum := unit*c.even, unit*c.bySize, uint64(offset*unit)
	for i, s := range slopes {
		count := int(sum / unit)
		drawn[count], others[i-count] = int32(i), int32(i)
		sum += min(uint64(int64(even+bySize*abs(s.residual))), unit)
	}
	return drawn[:sum/unit], others[:len(slopes)-int(sum/unit)]
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// setLeaves takes a damped Newton step in each leaf of the new tree, from all its rows.
func (f *fit) setLeaves() {
	m := f.model
	width := m.width
	m.values = num.Widened(m.values, m.Nodes()*width)
	m.curvatures = num.Widened(m.curvatures, len(m.values))
	for k := range width {
		slopes, linked := of(f, f.slopes, k), of(f, f.linked, k)
		for _, l := range f.grower.Leaves {
			g, h := sumSlopes(slopes, l.Drawn, 0, f.damping)
			g, h = sumSlopes(slopes, l.Others, g, h)
			value := float32(m.rate * m.stride(g/h))
			m.values[int(l.Node)*width+k], m.curvatures[int(l.Node)*width+k] = value, float32(h)
			factor, term := 1.0, float64(value)
			if m.objective != squared {
				factor, term = math.Exp(term), 0
			}
			move(linked, l.Drawn, factor, term)
			move(linked, l.Others, factor, term)
		}
	}
}

func sumSlopes(slopes []slope, rows []int32, residual, curvature float64) (_, _ float64) {
	for _, i := range rows {
		residual, curvature = residual+float64(slopes[i].residual), curvature+float64(slopes[i].curvature)
	}
	return residual, curvature
}

func move(linked []float64, rows []int32, factor, term float64) {
	for _, i := range rows {
		linked[i] = factor*linked[i] + term
	}
}
