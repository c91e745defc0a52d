package report

import (
	"cmp"
	"math"
	"slices"

	"example.com/accrete"
)

// A record is one row of a table. A cell that is absent, or of another type than
// is asked for, reads as blank, so a table of an unforeseen shape does no harm.
type record struct {
	table *accrete.Table
	row   int
	names shortNames
}

// records returns the rows of a table, or none unless it has all these columns.
func (s *source) records(name string, columns ...string) []record {
	t := s.tables[name]
	if t == nil || slices.ContainsFunc(columns, func(c string) bool { return t.Column(c) == nil }) {
		return nil
	}
	return tabulate(t.Len(), func(row int) record { return record{t, row, s.shortNames} })
}

func (r record) text(column string) string {
	if c := r.table.Column(column); c != nil && r.row < c.Len() {
		return c.Cell(r.row)
	}
	return ""
}

// name is text in the form to show.
func (r record) name(column string) string { return r.names.name(r.text(column)) }

func (r record) number(column string) float64 { return numberAt(r.table.Column(column), r.row) }

func numberAt(c *accrete.Column, row int) float64 {
	if c == nil || row >= len(c.Numbers) {
		return math.NaN()
	}
	return c.Numbers[row]
}

// A group is the records that have one key.
type group struct {
	key     string
	records []record
}

// groupBy returns the groups in order of first appearance.
func groupBy(records []record, key func(record) string) []group {
	var groups []group
	places := map[string]int{}
	for _, r := range records {
		k := key(r)
		if _, ok := places[k]; !ok {
			places[k], groups = len(groups), append(groups, group{key: k})
		}
		groups[places[k]].records = append(groups[places[k]].records, r)
	}
	return groups
}

func textOf(column string) func(record) string {
	return func(r record) string { return r.text(column) }
}

func numberOf(column string) func(record) float64 {
	return func(r record) float64 { return r.number(column) }
}

func keyOf(g group) string { return g.key }

func total(records []record, column string) (sum float64) {
	for _, r := range records {
		sum += r.number(column)
	}
	return sum
}

// largestFirst sorts by magnitude, keeping the order of equals. NaN comes last.
func largestFirst[T any](items []T, size func(T) float64) []T {
	sizes, order := mapped(items, size), indices(len(items))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(sizes[b]), math.Abs(sizes[a])) })
	return mapped(order, func(i int) T { return items[i] })
}

func placesOf(keys []string) map[string]int {
	places := make(map[string]int, len(keys))
	for i, key := range keys {
		places[key] = i
	}
	return places
}

// tabulate returns value(0), value(1), …, value(n-1).
func tabulate[T any](n int, value func(int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func indices(n int) []int { return tabulate(n, func(i int) int { return i }) }

func mapped[From, To any](items []From, convert func(From) To) []To {
	return tabulate(len(items), func(i int) To { return convert(items[i]) })
}
