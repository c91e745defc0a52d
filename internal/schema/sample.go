package schema

import (
	"math"
	"math/bits"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/schema/internal/leak"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
)

const (
	lifelongCells = 128
	recentCells   = 64

	// At most so many columns are sampled and watched, which bounds the cost for a wide table.
	sampledColumns = 1024
	bytesPerSample = 2*(lifelongCells+recentCells) + 64
)

// A sample is what a column's learned cells have been like. Numbers are held to about
// one part in sixteen, and apart from the rest of their rows.
type sample struct {
	role     role.Role // role.Number, role.Boolean, role.Category or role.Time
	cells    int64     // that were filled
	lifelong [lifelongCells]int16
	recent   [recentCells]int16 // a ring
	span     [2]int             // the least and greatest date, in days since the epoch, or rounded number
	open     bool               // a table that was unlike it has been learned all the same
}

const droppedBits = 48

// rounded keeps a number's sign, its exponent and four more bits, in its order.
func rounded(v float64) int16 {
	code := int16(math.Float64bits(math.Abs(v)) >> droppedBits)
	if v < 0 {
		return -code
	}
	return code
}

// sizesOf returns the sorted common logarithms of the sizes of rounded numbers, other than zero.
func sizesOf(codes []int16) []float64 {
	sizes := make([]float64, 0, len(codes))
	for _, code := range codes {
		if code != 0 {
			middle := math.Float64frombits(uint64(max(code, -code))<<droppedBits | 1<<(droppedBits-1))
			sizes = append(sizes, math.Log10(middle))
		}
	}
	slices.Sort(sizes)
	return sizes
}

// add is reservoir sampling, with a hash for its random numbers so that it depends on the stream alone.
func (s *sample) add(v float64) {
	code := int(rounded(v))
	if s.role == role.Category || s.role == role.Time {
		code = int(math.Floor(v))
	}
	if s.cells == 0 {
		s.span = [2]int{code, code}
	}
	s.span = [2]int{min(s.span[0], code), max(s.span[1], code)}
	slot := uint64(s.cells)
	if s.cells++; s.role == role.Time {
		return
	}
	s.recent[slot%recentCells] = int16(code)
	if slot >= lifelongCells {
		slot, _ = bits.Mul64(cell.Mix(slot), slot+1)
	}
	if slot < lifelongCells {
		s.lifelong[slot] = int16(code)
	}
}

func (s *sample) all() []int16 { return s.lifelong[:min(s.cells, lifelongCells)] }

func (s *sample) distinct() int { return len(slices.Compact(slices.Sorted(slices.Values(s.all())))) }

// spans reports whether v lies among the numbers learned.
func (s *sample) spans(v float64) bool {
	code := int(rounded(v))
	return s.span[0] <= code && code <= s.span[1]
}

// latest returns the recent cells, oldest first.
func (s *sample) latest() []int16 {
	if s.cells <= recentCells {
		return s.recent[:s.cells]
	}
	return slices.Concat(s.recent[s.cells%recentCells:], s.recent[:s.cells%recentCells])
}

// sampleAs returns c's sample if that is of cells in this role, and otherwise nil.
func (c *column) sampleAs(r role.Role) *sample {
	if c == nil || c.sample == nil || c.sample.role != r {
		return nil
	}
	return c.sample
}

// observe samples one value of each of some rows.
func (c *column) observe(r role.Role, rows int, value func(row int) float64) {
	for row := range rows {
		v := value(row)
		if math.IsNaN(v) {
			continue
		}
		if c.sampleAs(r) == nil {
			c.sample = &sample{role: r}
		}
		c.sample.add(v)
	}
}

// sampled returns how many of the first columns have a sample and a watch. These take
// up to a quarter of the budget for categories.
func (s *Schema) sampled() int {
	return int(min(sampledColumns, s.Declared.CategoryBudget/4/(bytesPerSample+leak.Bytes)))
}

// roomForNames returns how many more bytes the categories may take.
func (s *Schema) roomForNames() int64 {
	return s.Declared.CategoryBudget - int64(s.sampled()*(bytesPerSample+leak.Bytes)) - s.categoryBytes
}

// Observe notes what some encoded rows, which are being learned, are like.
func (s *Schema) Observe(block *learner.Batch, labels []float64) {
	for row := range block.Len() {
		s.countNames(block.Row(row), block.Notes(row))
	}
	for _, c := range s.columns[:min(len(s.columns), s.sampled())] {
		at := c.inputAt[c.role] - 1
		switch {
		case c.role == role.Target:
			c.observe(targetRole(s.Goal), block.Len(), func(row int) float64 { return labels[row] })
		case at < 0 || s.inputs[at].Sparse && c.role == role.Number:
			continue
		case c.role == role.Number || c.role == role.Boolean || c.role == role.Category:
			c.observe(c.role, block.Len(), func(row int) float64 { return block.Row(row)[at] })
		}
		if at >= 0 && s.Goal.HasTarget() && (c.role != role.Text || !s.Declared.WholeText) {
			c.watchForLeak(block, labels, s.Goal)
		}
	}
}

// targetRole returns the role whose cells are like the labels of this goal.
func targetRole(goal learner.Goal) role.Role {
	if goal.Numeric() {
		return role.Number
	}
	return role.Category
}

func (s *sample) code(c *codec.Coder) {
	c.Index((*int)(&s.role), int(role.Number), int(role.Time)+1)
	c.Count(&s.cells)
	c.Bool(&s.open)
	c.Int(&s.span[0])
	c.Int(&s.span[1])
	if s.role == role.Time || c.Failed() {
		return
	}
	for _, codes := range [][]int16{s.all(), s.recent[:min(s.cells, recentCells)]} {
		for i := range codes {
			code, largest := int(codes[i]), int(rounded(cell.MaxNumber))
			if c.Index(&code, -largest, largest+1); c.Decoded() {
				codes[i] = int16(code)
			}
		}
	}
}

// codeHabits codes what c remembers of how its cells are written and what they are like.
func (c *column) codeHabits(coder *codec.Coder) {
	c.clock.code(coder)
	unit := ""
	if c.unit != nil {
		unit = c.unit.Name
	}
	if coder.String(&unit); coder.Decoded() && unit != "" {
		c.unit = cell.UnitNamed(unit)
		coder.Check(c.unit != nil, "unit")
	}
	codec.Optional(coder, &c.sample, func(s *sample) { s.code(coder) })
	codec.Optional(coder, &c.leak, func(w *leak.Watch) { w.Code(coder) })
}
