package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/accrete"
)

const (
	// ovalSpreads is the radius at which ovals.js draws.
	ovalSpreads = 2

	// Two columns make the map if they part this share of the rows that all the columns part.
	leastParted = 0.8

	mostPaired = 12 // columns that are tried in pairs
)

// A profile is one numeric column's centre and spread in each component.
type profile struct {
	name             string
	centres, spreads []float64
	mean             float64
	between, within  float64 // variances, by the components' shares
}

func (g *componentTable) profileOf(c, spreads *accrete.Column, shares []float64) profile {
	p := profile{name: c.Name, centres: g.values(c), spreads: g.values(spreads)}
	average := func(value func(k int) float64) float64 {
		var sum, weight float64
		for k, share := range shares {
			if v := value(k); finite(v) {
				sum, weight = sum+share*v, weight+share
			}
		}
		return sum / weight
	}
	p.mean = average(func(k int) float64 { return p.centres[k] })
	p.between = average(func(k int) float64 { return square(p.centres[k] - p.mean) })
	p.within = average(func(k int) float64 { return square(p.spreads[k]) })
	return p
}

func square(v float64) float64 { return v * v }

func (p profile) deviation() float64 { return math.Sqrt(p.between + p.within) }

// varies is false for a column that is constant but for rounding.
func (p profile) varies() bool {
	const rounding = 1e-12
	return finite(p.deviation()) && p.deviation() > rounding*math.Abs(p.mean)
}

// telling returns the share of the column's variance that lies between the components.
func (p profile) telling() float64 {
	if !p.varies() {
		return 0
	}
	return p.between / (p.between + p.within)
}

// shares returns each component's share of the rows of those that are kept.
func (g *componentTable) shares() []float64 {
	sizes, sum := g.sizes(), 0.0
	shares := mapped(g.ids(), func(id string) float64 {
		size := sizes[id]
		if !(size > 0 && finite(size)) {
			size = math.SmallestNonzeroFloat32 // so that components of no known size count alike
		}
		sum += size
		return size
	})
	return mapped(shares, func(size float64) float64 { return size / sum })
}

func mapView(s *source) *View {
	g := s.componentTable()
	if g == nil {
		return nil
	}
	v := &View{ID: "map", Title: "Map of the " + plural(s.noun())}
	g.keep(v, mostComponents)
	pixels, side := tileColumns(g.columns)
	if side > 0 {
		g.columns = pixels
	}
	var profiles []profile
	shares, spreads := g.shares(), g.spreads()
	for j := range g.columns {
		if p := g.profileOf(&g.columns[j], spreads[g.columns[j].Name], shares); p.varies() {
			profiles = append(profiles, p)
		}
	}
	if len(profiles) < 2 {
		return nil
	}
	pair := bestPair(profiles, shares)
	if side > 0 || parted(pair, shares) < leastParted*parted(profiles, shares) {
		g.addProjection(v, profiles, side > 0)
	} else {
		g.addOvals(v, pair[0], pair[1])
	}
	return v
}

// parted returns about how likely two rows are to be in components that these columns keep apart.
func parted(profiles []profile, shares []float64) (chance float64) {
	const (
		apart       = 2 * ovalSpreads // spreads between the centres of ovals that touch
		leastSpread = 0.01            // of the column's own, for components in which it is constant
	)
	for a := range shares {
		for b := range a {
			var distance float64
			for _, p := range profiles {
				spread := max((p.spreads[a]+p.spreads[b])/2, leastSpread*p.deviation())
				if d := square((p.centres[a] - p.centres[b]) / spread); finite(d) {
					distance += d
				}
			}
			chance += shares[a] * shares[b] * min(1, distance/square(apart))
		}
	}
	return chance
}

// bestPair returns, in their order, the two columns that together part the components best.
func bestPair(profiles []profile, shares []float64) []profile {
	telling := largestFirst(indices(len(profiles)), func(j int) float64 { return profiles[j].telling() })
	telling = first(telling, mostPaired)
	var pairs [][]profile
	for i, a := range telling {
		for _, b := range telling[:i] {
			pairs = append(pairs, []profile{profiles[min(a, b)], profiles[max(a, b)]})
		}
	}
	return largestFirst(pairs, func(pair []profile) float64 { return parted(pair, shares) })[0]
}

func (g *componentTable) addOvals(v *View, x, y profile) {
	v.Guide = "In the two columns that best tell them apart. Each oval holds most of its rows: " +
		"it reaches two standard deviations from its centre."
	correlations, shares := g.correlations(x.name, y.name), g.shares()
	c := &ovalChart{X: g.ovalAxis(x), Y: g.ovalAxis(y)}
	for k, id := range g.ids() {
		if finite(x.centres[k] + y.centres[k] + x.spreads[k] + y.spreads[k]) {
			c.Ovals = append(c.Ovals, chartOval{
				Name: g.name(id), Centre: [2]number{number(x.centres[k]), number(y.centres[k])},
				Spread: [2]number{number(x.spreads[k]), number(y.spreads[k])}, Correlation: correlations[id],
				Share: number(shares[k]),
			})
		}
	}
	if len(c.Ovals) > 0 && c.X.Range[0] < c.X.Range[1] && c.Y.Range[0] < c.Y.Range[1] {
		v.Charts = []chart{{Ovals: c}}
	}
}

func (g *componentTable) ovalAxis(p profile) chartAxis {
	var ends []float64
	for k, centre := range p.centres {
		ends = append(ends, centre-ovalSpreads*p.spreads[k], centre+ovalSpreads*p.spreads[k])
	}
	return g.axisOf(spanning(p.name, ends))
}

// correlations returns those that are listed between two columns, by component.
func (s *source) correlations(a, b string) map[string]number {
	byComponent := map[string]number{}
	for _, r := range s.records("correlations", "component", "column", "with", "correlation") {
		if pair := [2]string{r.text("column"), r.text("with")}; pair == [2]string{a, b} || pair == [2]string{b, a} {
			byComponent[r.text("component")] = number(r.number("correlation"))
		}
	}
	return byComponent
}

// addProjection draws the centres in their first two principal components. The tables lack most
// correlations, without which a spread along those would be far too narrow, so it draws none.
func (g *componentTable) addProjection(v *View, profiles []profile, sameUnits bool) {
	const farthest = 4 // deviations, or a few stray rows would shrink the rest to a dot
	shares, unit := g.shares(), slices.Max(mapped(profiles, profile.deviation))
	centres, weighted := mat.NewDense(len(shares), len(profiles), nil), new(mat.Dense)
	centres.Apply(func(k, j int, _ float64) float64 {
		p := profiles[j]
		switch offset := p.centres[k] - p.mean; {
		case !finite(offset / unit):
			return 0
		case sameUnits:
			return offset / unit
		default:
			return max(-farthest, min(offset/p.deviation(), farthest))
		}
	}, centres)
	weighted.Apply(func(k, _ int, z float64) float64 { return math.Sqrt(shares[k]) * z }, centres)
	var svd mat.SVD
	if len(shares) < 2 || !finite(mat.Sum(weighted)) || !svd.Factorize(weighted, mat.SVDThinV) {
		return
	}
	var directions, places mat.Dense
	svd.VTo(&directions)
	places.Mul(centres, directions.Slice(0, len(profiles), 0, 2))
	ends := [2][2]float64{}
	for d := range ends {
		column := mat.Col(nil, d, &places)
		if column[0] > 0 { // a direction's sign is arbitrary, and must not flip while the model learns
			floats.Scale(-1, column)
		}
		places.SetCol(d, column)
		ends[d][0], ends[d][1] = extent(column)
	}
	// Both axes have one scale, so that distances can be compared.
	const aspect, margin = 4.0 / 3, 1.25 // the first is the frame's
	height := margin * max((ends[0][1]-ends[0][0])/aspect, ends[1][1]-ends[1][0])
	if !(height > 0) {
		return
	}
	axis := func(label string, ends [2]float64, length float64) chartAxis {
		middle := (ends[0] + ends[1]) / 2
		return chartAxis{Label: label, Range: numbers([]float64{middle - length/2, middle + length/2})}
	}
	c := &ovalChart{
		X: axis("the way they differ most", ends[0], aspect*height),
		Y: axis("the way they differ next most", ends[1], height), Discs: true,
	}
	for k, id := range g.ids() {
		centre := [2]number{number(places.At(k, 0)), number(places.At(k, 1))}
		c.Ovals = append(c.Ovals, chartOval{Name: g.name(id), Centre: centre, Share: number(shares[k])})
	}
	values := svd.Values(nil)
	kept := (square(values[0]) + square(values[1])) / square(mat.Norm(weighted, 2))
	v.Guide = "Those that are far apart here are unlike, over all " + whole(len(profiles)) +
		" columns that vary. A larger disc has more rows."
	v.note("The map keeps " + roughPercent(kept) + " of the differences between their centres.")
	v.Charts = []chart{{Ovals: c}}
}
