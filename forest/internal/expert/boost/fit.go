package boost

import (
	"math"
	"slices"

	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/histtree"
)

// A fit is the job of boosting a model from some rows. It reads nothing else, so it can
// run on another core.
type fit struct {
	table
	features []feature.Feature
	gains    []float64 // theirs, in the lifetime trees
	rounds   int
	rng      num.Random

	grower                histtree.Grower
	scores                []float64 // by row, then output
	residuals, curvatures []float32 // likewise, weighted
	unexplained           []float64 // by output: the sum of its squared residuals
	damping               float64
	means                 []float64
}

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
	f.scores = slices.Repeat(m.base, len(f.rows))
	f.residuals, f.curvatures = make([]float32, len(f.scores)), make([]float32, len(f.scores))
}

// differentiate sets each row's residuals and curvatures from its scores.
func (f *fit) differentiate() {
	m := f.model
	f.unexplained = num.Zeroed(f.unexplained, m.width)
	for from := 0; from < len(f.rows); from += blockRows {
		to := min(from+blockRows, len(f.rows))
		f.means = append(f.means[:0], f.scores[from*m.width:to*m.width]...)
		m.means(f.means)
		residuals, curvatures := f.residuals[from*m.width:], f.curvatures[from*m.width:]
		for k := range m.width {
			squares := 0.0
			for i, at := from, k; i < to; i, at = i+1, at+m.width {
				g, h := m.derivatives(f.means[at], k, f.targets[i])
				w := float64(f.weights[i])
				residuals[at], curvatures[at] = float32(w*g), float32(w*h)+num.Tiny
				squares += w * g * g
			}
			f.unexplained[k] += squares
		}
	}
}

// drawOutput picks the output whose residuals choose the next tree's splits. The leaves
// then take a step for all outputs (Iosipoi and Vakhrushev 2022).
func (f *fit) drawOutput() int {
	left := f.rng.Float64() * num.Sum(f.unexplained)
	for k, squares := range f.unexplained {
		if left -= squares; left < 0 {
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
	g, width, n := &f.grower, f.model.width, len(f.rows)
	var sizes, curvature float64
	for at := output; at < len(f.residuals); at += width {
		sizes += math.Abs(float64(f.residuals[at]))
		curvature += float64(f.curvatures[at])
	}
	share := min(rowShare, mostTreeRows/float64(n))
	even, bySize := float32(share*(1-residualShare)), float32(share*residualShare*float64(n)/(sizes+num.Tiny))
	g.Drawn, g.Others, g.Totals = num.Sized(g.Drawn, n+1), num.Sized(g.Others, n+1), num.Sized(g.Totals, n)
	drawn := 0
	for i := range n {
		chance := even + bySize*abs(f.residuals[i*width+output])
		g.Drawn[drawn], g.Others[i-drawn] = int32(i), int32(i)
		drawn += int(num.Bit(f.rng.Float32() < chance))
	}
	g.Drawn, g.Others = g.Drawn[:drawn], g.Others[:n-drawn]
	f.means = num.Sized(f.means, 2*drawn)
	var residuals, curvatures float64
	for k, i := range g.Drawn {
		at := int(i)*width + output
		weight := 1 / min(1, even+bySize*abs(f.residuals[at]))
		r, h := float64(weight*f.residuals[at]), float64(weight*f.curvatures[at])
		f.means[2*k], f.means[2*k+1] = r, h
		residuals, curvatures = residuals+math.Abs(r), curvatures+h
	}
	perResidual, perCurvature := histtree.ResidualRange/(residuals+num.Tiny), histtree.CurvatureRange/(curvatures+num.Tiny)
	for k, i := range g.Drawn {
		g.Totals[i] = histtree.Pack(perResidual*f.means[2*k], perCurvature*f.means[2*k+1])
	}
	curvature /= float64(n)
	f.damping = min(1, curvature/greatestCurvature+leastDamping)
	if f.model.objective == poisson { // amounts that come in rare lumps say as little as so few rows
		f.damping = max(f.damping, dampingEvents*f.unexplained[0]/float64(n)/curvature)
	}
	g.L2, g.Smoothing = f.damping*perCurvature, categorySmoothing*curvature*perCurvature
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
			var g, h float64
			for _, rows := range [...][]int32{l.Drawn, l.Others} {
				for _, i := range rows {
					g, h = g+float64(f.residuals[int(i)*width+k]), h+float64(f.curvatures[int(i)*width+k])
				}
			}
			value := float32(m.rate * m.stride(g/(h+f.damping)))
			m.values[int(l.Node)*width+k], m.curvatures[int(l.Node)*width+k] = value, float32(h+f.damping)
			for _, rows := range [...][]int32{l.Drawn, l.Others} {
				for _, i := range rows {
					f.scores[int(i)*width+k] += float64(value)
				}
			}
		}
	}
}
