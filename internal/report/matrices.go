package report

import (
	"fmt"
	"math"
	"slices"
)

// mostAcross is how many columns of figures fit on a phone.
const mostAcross = 10

func newCells(rows, columns int) [][]number {
	return tabulate(rows, func(int) []number { return make([]number, columns) })
}

// A crossTable sums a column by two others, with a row and a column for each key.
// Other keys' rows are left out, and their columns are summed in a last one.
type crossTable struct {
	rows, columns, values string
	keys                  []string
	shortNames
}

func (c crossTable) matrix(records []record, format func(float64) string) *matrixChart {
	m := &matrixChart{Rows: mapped(c.keys, c.name), Columns: mapped(c.keys, c.name)}
	places := placesOf(c.keys)
	kept := func(key string) bool { return slices.Contains(c.keys, key) }
	records = slices.DeleteFunc(slices.Clone(records), func(r record) bool { return !kept(r.text(c.rows)) })
	unlisted := slices.DeleteFunc(mapped(records, textOf(c.columns)), kept)
	switch {
	case len(unlisted) == 0:
	case slices.Max(unlisted) == "":
		m.Columns = append(m.Columns, "(none)")
	default:
		m.Columns = append(m.Columns, "(other)")
	}
	sums := newCells(len(m.Rows), len(m.Columns))
	for _, r := range records {
		column, ok := places[r.text(c.columns)]
		if !ok {
			column = len(c.keys)
		}
		sums[places[r.text(c.rows)]][column] += number(r.number(c.values))
	}
	m.Shades = mapped(sums, proportions)
	for _, row := range sums {
		m.Cells = append(m.Cells, mapped(row, func(v number) string { return format(float64(v)) }))
	}
	return m
}

func proportions(row []number) []number {
	var sum number
	for _, v := range row {
		sum += v
	}
	return mapped(row, func(v number) number { return v / sum })
}

func confusionView(s *source) *View {
	pairs := s.records("confusion", "class", "prediction", "rows")
	if len(pairs) == 0 {
		return nil
	}
	v := &View{
		ID: "confusion", Title: "What is mistaken for what",
		Guide: fmt.Sprintf("What was predicted for each class in the last %s rows. Blue is right, and orange is wrong.",
			whole(total(pairs, "rows"))),
	}
	keys := cut(v, mostConfused(pairs), mostAcross, "classes, the most confused")
	slices.SortFunc(keys, naturalOrder)
	m := crossTable{"class", "prediction", "rows", keys, s.shortNames}.matrix(pairs, whole)
	m.RowLabel, m.ColumnLabel = "true", "predicted"
	for i, row := range m.Shades {
		for j := range row {
			if i != j {
				row[j] = 0 - row[j] // which leaves no negative zero
			}
		}
	}
	v.Charts = []chart{{Matrix: m}}
	return v
}

// mostConfused lists the classes, starting with both sides of the commonest mistakes.
func mostConfused(pairs []record) (classes []string) {
	mistakes := func(r record) float64 {
		if guess := r.text("prediction"); guess == "" || guess == r.text("class") {
			return 0
		}
		return r.number("rows")
	}
	listed := map[string]bool{"": true} // no prediction is not a class
	for _, r := range largestFirst(pairs, mistakes) {
		for _, class := range []string{r.text("class"), r.text("prediction")} {
			if !listed[class] {
				listed[class], classes = true, append(classes, class)
			}
		}
	}
	return classes
}

func transitionsView(s *source) *View {
	moves := s.records("transitions", "from", "to", "probability")
	if len(moves) == 0 {
		return nil
	}
	v := &View{ID: "transitions", Title: "Which state follows which"}
	v.Guide = "The chance in a hundred of the next row's state, given this row's. A strong diagonal means long stays."
	keys := s.commonest(v, mapped(groupBy(moves, textOf("from")), keyOf), mostAcross)
	inHundred := func(p float64) string {
		switch n := math.Round(100 * p); {
		case n == 0 && p > 0:
			return "<1"
		case n == 100 && p < 1:
			return ">99"
		default:
			return whole(n)
		}
	}
	m := crossTable{"from", "to", "probability", keys, s.shortNames}.matrix(moves, inHundred)
	m.RowLabel, m.ColumnLabel = "from", "to"
	v.Charts = []chart{{Matrix: m}}
	return v
}

func sharingView(s *source) *View {
	holdings := s.records("sharing", "type", "name", "sites", "site")
	if len(holdings) == 0 {
		return nil
	}
	v := &View{ID: "sharing", Title: "What the sites share"}
	v.Guide = "A filled cell means that the site had that part. The most widely shared come first."
	largest := largestFirst(s.records("sites", "site", "rows"), numberOf("rows"))
	sites := mapped(cut(v, largest, 20, "sites, the largest"), textOf("site"))
	types := first(groupBy(holdings, textOf("type")), mostPanels)
	for i, kind := range types {
		if i > 0 && !slices.ContainsFunc(kind.records, func(r record) bool { return r.text("site") != "" }) {
			v.note(fmt.Sprintf("Every site had every %s.", s.name(kind.key)))
			continue
		}
		label := capitalised(plural(s.name(kind.key)))
		v.Charts = append(v.Charts, chart{Label: label, Matrix: s.sharingMatrix(v, kind, sites)})
	}
	v.Wide = len(v.Charts) > 1
	return v
}

func (s *source) sharingMatrix(v *View, kind group, sites []string) *matrixChart {
	const mostParts = 20
	holders := func(g group) float64 { return g.records[0].number("sites") }
	parts := largestFirst(groupBy(kind.records, textOf("name")), holders)
	if all := parts; len(all) > mostParts {
		v.note(fmt.Sprintf("Shows %d of %s %s, spread from the most shared to the least.",
			mostParts, whole(len(all)), plural(s.name(kind.key))))
		parts = tabulate(mostParts, func(i int) group { return all[i*(len(all)-1)/(mostParts-1)] })
	}
	m := &matrixChart{
		RowLabel: "site", ColumnLabel: s.name(kind.key), Rows: mapped(sites, s.name),
		Columns: mapped(mapped(parts, keyOf), s.name), Shades: newCells(len(sites), len(parts)),
	}
	for j, part := range parts {
		holders := placesOf(mapped(part.records, textOf("site")))
		_, everyone := holders[""]
		for i, site := range sites {
			if _, holds := holders[site]; holds || everyone {
				m.Shades[i][j] = 1
			}
		}
	}
	return m
}
