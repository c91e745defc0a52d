package preview

import (
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
)

// findSeries counts the rows whose series already has their time, which a forecaster would take for
// corrections. If there are some and no series was named, it looks for a column that tells them apart.
func (p *Preview) findSeries(tables []*accrete.Table, spec accrete.Spec) {
	if p.RepeatedTimes = repeats(tables, spec.Time, spec.Sequence); p.RepeatedTimes == 0 || spec.Sequence != "" {
		return
	}
	const mostLeft = 0.05 // of the repeats, as a series may have some real corrections
	allowed := int(mostLeft * float64(p.RepeatedTimes))
	var recurs int
	for _, c := range p.Columns {
		if !slices.Contains([]string{"category", "boolean", "number"}, c.Type) {
			continue
		}
		// A measurement also tells the rows apart, but its values recur less than a series' name does.
		if n := repeats(tables, c.Name); n > max(recurs, int(p.Rows)/2) && repeats(tables, spec.Time, c.Name) <= allowed {
			p.Series, recurs = c.Name, n
		}
	}
}

// repeats counts the rows that agree with an earlier one in some columns, and have the first filled.
func repeats(tables []*accrete.Table, names ...string) (count int) {
	seen := map[[2]string]bool{}
	for _, t := range tables {
		keys := make([][2]string, t.Len())
		for i, name := range names {
			if c := t.Column(name); c != nil && name != "" {
				for row := range keys {
					keys[row][i] = cell.Trim(c.Cell(row))
				}
			}
		}
		for _, key := range keys {
			if seen[key] && key[0] != "" {
				count++
			}
			seen[key] = true
		}
	}
	return count
}
