package report

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/accrete"
)

// spreads returns the columns of the spreads table by name.
func (g *componentTable) spreads() map[string]*accrete.Column {
	spreads := map[string]*accrete.Column{}
	if t := g.tables["spreads"]; t != nil {
		for j := 1; j < len(t.Columns); j++ {
			spreads[t.Columns[j].Name] = &t.Columns[j]
		}
	}
	return spreads
}

// mostTelling orders the columns by the share of their variance that lies between the components.
// A category whose commonest value differs among them counts as a half.
func (g *componentTable) mostTelling() []int {
	spreads, shares := g.spreads(), g.shares()
	return largestFirst(indices(len(g.columns)), func(j int) float64 {
		c := &g.columns[j]
		if len(c.Text) > 0 {
			return min(float64(len(groupBy(g.components, func(r record) string { return c.Cell(r.row) }))-1), 0.5)
		}
		return g.profileOf(c, spreads[c.Name], shares).telling()
	})
}

func known(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !finite(v) })
}

// addProfiles divides the components among matrices that are narrow enough for a phone.
func (g *componentTable) addProfiles(v *View) {
	const across = 5
	v.Guide = "Each " + g.noun() + "'s centre in the columns' own units: blue where it is higher than the others', " +
		"and orange where lower."
	shown := cut(v, g.mostTelling(), 16, "columns, the most telling")
	slices.Sort(shown)
	ids, spreads := mapped(g.ids(), g.name), g.spreads()
	panels := (len(ids) + across - 1) / across
	v.Wide = panels > 1
	for p := range panels {
		from, to := p*len(ids)/panels, (p+1)*len(ids)/panels
		m := &matrixChart{RowLabel: "column", ColumnLabel: g.noun(), Columns: ids[from:to]}
		for _, j := range shown {
			c := &g.columns[j]
			shades := contrasts(g.values(c), g.values(spreads[c.Name]))[from:to]
			digits := digitsFor(g.values(c))
			m.Rows, m.Shades = append(m.Rows, g.name(c.Name)), append(m.Shades, shades)
			m.Cells = append(m.Cells, mapped(g.components[from:to], func(r record) string {
				if value := numberAt(c, r.row); finite(value) {
					return roundedTo(value, digits)
				}
				return g.name(c.Cell(r.row))
			}))
		}
		v.Charts = append(v.Charts, chart{Matrix: m})
	}
}

// contrasts scales centres about their mean to within 1. Those that differ by less
// than their spreads stay near 0.
func contrasts(centres, spreads []float64) []number {
	mean := stat.Mean(known(centres), nil)
	low, high := extent(centres)
	reach := slices.Max(append(known(spreads), high-mean, mean-low))
	return mapped(centres, func(v float64) number { return number((v - mean) / reach) })
}
