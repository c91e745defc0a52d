package accrete

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/samplemv"

	"example.com/accrete/internal/array"
	"example.com/accrete/internal/cell"
)

// A point says how far along each bound of a search it lies, from 0 to 1.
type point []float64

// table returns the points in the user's units.
func (s *Search) table(points []point) *Table {
	return &Table{Columns: array.Tabulate(len(s.Bounds), func(d int) Column {
		b := &s.Bounds[d]
		if len(b.Choices) > 0 {
			return textColumn(b.Column, len(points), func(i int) string {
				return b.Choices[int(wholeShare(points[i][d], float64(len(b.Choices))))]
			})
		}
		return numberColumn(b.Column, len(points), func(i int) float64 { return b.number(points[i][d]) })
	})}
}

func (b *Bound) number(share float64) float64 {
	if b.Whole {
		least := math.Ceil(b.Lower)
		return least + wholeShare(share, math.Floor(b.Upper)-least+1)
	}
	return max(b.Lower, min((1-share)*b.Lower+share*b.Upper, b.Upper))
}

// wholeShare gives each whole number below n an equal part of the range from 0 to 1.
func wholeShare(share, n float64) float64 { return min(math.Floor(share*n), n-1) }

// spread returns the points of a scrambled Halton sequence that follow those already
// tried, so that it makes no difference how many are asked for at once.
func (s *Search) spread(tried int64) []point {
	const cycle = 4096
	skip, dimensions := int(tried%cycle), len(s.Bounds)
	sequence := mat.NewDense(skip+s.Count, dimensions, nil)
	samplemv.Halton{Kind: samplemv.Owen, Q: distmv.NewUnitUniform(dimensions, nil), Src: rand.NewPCG(s.Seed, 0)}.Sample(sequence)
	return array.Tabulate(s.Count, func(i int) point { return sequence.RawRowView(skip + i) })
}

// rows returns the points together with the given columns.
func (s *Search) rows(points []point) *Table {
	t := s.table(points)
	if s.Given == nil {
		return t
	}
	t.Sparse = s.Given.Sparse
	for _, c := range s.Given.Columns {
		c.Numbers, c.Text, c.Times = slices.Repeat(c.Numbers, len(points)), slices.Repeat(c.Text, len(points)), slices.Repeat(c.Times, len(points))
		t.Columns = append(t.Columns, c)
	}
	return t
}

// checkColumns vets the search against the model, after which any points can be
// encoded.
func (s *searcher) checkColumns() error {
	t := s.rows([]point{make(point, len(s.Bounds))})
	for i, c := range t.Columns {
		if slices.ContainsFunc(t.Columns[:i], func(earlier Column) bool { return cell.Trim(earlier.Name) == cell.Trim(c.Name) }) {
			return invalidSpec("column %s is named twice; bound it or give it, once", quote(c.Name))
		}
	}
	b := &s.binding
	if err := b.match(s.model, t); err != nil || s.surrogate.Rows() == 0 {
		return err
	}
	for d := range s.Bounds {
		if err := s.checkBound(&s.Bounds[d], &b.fields[d]); err != nil {
			return err
		}
	}
	b.spell()
	var scratch [len(timeParts)]float64
	for i := len(s.Bounds); i < len(b.fields); i++ {
		switch f := &b.fields[i]; {
		case f.column == nil:
			return s.unknown(f)
		case !b.readValue(scratch[:], f, 0):
			return invalidSpec("%s does not fit column %s, whose type is %s; correct it", quote(f.cells.Cell(0)), quote(f.cells.Name), f.role)
		}
	}
	return nil
}

func (s *searcher) checkBound(b *Bound, f *field) error {
	switch {
	case f.column == nil:
		return s.unknown(f)
	case f.role.width() == 0 && f.role != roleTask:
		return invalidSpec("the model does not use column %s, whose type is %s; leave it out, or learn again with `numeric` or `categorical`", quote(b.Column), f.role)
	case len(b.Choices) == 0 && f.role != roleNumber && !b.Whole:
		return invalidSpec("the type of column %s is %s; list its choices, or learn again with `numeric`", quote(b.Column), f.role)
	}
	var scratch [len(timeParts)]float64
	choices := *f
	choices.cells = &Column{Text: b.Choices}
	for i, choice := range b.Choices {
		if !s.binding.readValue(scratch[:], &choices, i) {
			return invalidSpec("the choice %s does not fit column %s, whose type is %s; correct it", quote(choice), quote(b.Column), f.role)
		}
	}
	return nil
}

func (s *searcher) unknown(f *field) error {
	columns := s.model.schema.columns
	return invalidSpec("the model has no column named %s; its columns are %s",
		quote(f.cells.Name), list(array.Tabulate(len(columns), func(i int) string { return columns[i].name })))
}

// encode returns the points as a batch, which the next call overwrites.
func (s *searcher) encode(points []point) *Batch {
	t := s.rows(points)
	s.binding.table = t
	for i := range t.Columns {
		s.binding.fields[i].cells = &t.Columns[i]
	}
	s.binding.encode(&s.batch, 0, len(points), false, new(Findings))
	return &s.batch
}
