package schema

import (
	"cmp"
	"math"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/schema/internal/profile"
	"example.com/accrete/learner"
)

const (
	// Up to fewClasses whole numbers that repeat are classes, and up to manyClasses may be.
	fewClasses, manyClasses = 20, 100

	talliedValues = 256
)

// A tally counts the labels, as evidence for the goal.
type tally struct {
	labels, numbers, fractions int
	values                     []talliedValue // the first different numbers, rising
	untallied                  int            // labels with further ones
}

type talliedValue struct {
	value float64
	rows  int
}

func (t *tally) set(other *tally) {
	values := t.values[:0]
	*t = *other
	t.values = append(values, t.values...)
}

func (t *tally) addNumber(v float64, rows int) {
	if rows <= 0 {
		return
	}
	t.labels, t.numbers, t.fractions = t.labels+rows, t.numbers+rows, t.fractions+rows*count(v != math.Trunc(v))
	byValue := func(t talliedValue, v float64) int { return cmp.Compare(t.value, v) }
	at, found := slices.BinarySearchFunc(t.values, v, byValue)
	switch {
	case found:
		t.values[at].rows += rows
	case len(t.values) < talliedValues:
		t.values = slices.Insert(t.values, at, talliedValue{v, rows})
	default:
		t.untallied += rows
	}
}

// tallyLabel counts an encoded label, if the goal is in doubt.
func (s *Schema) tallyLabel(label float64, rows int) {
	switch {
	case s.tally == nil || math.IsNaN(label):
	case s.Goal.Numeric():
		s.tally.addNumber(label, rows)
	case int(label) < len(s.Classes()):
		if v, _, ok := cell.Number(s.Classes()[int(label)], false); ok {
			s.tally.addNumber(v, rows)
		} else {
			s.tally.labels += rows
		}
	}
}

// counts returns the rows of each value, fewest first, in the memory of dst.
func (t *tally) counts(dst *[talliedValues]int) []int {
	counts := dst[:len(t.values)]
	for i, v := range t.values {
		counts[i] = v.rows
	}
	slices.Sort(counts)
	return counts
}

// varied returns how many numbers differ from the commonest.
func (t *tally) varied() int {
	most := 0
	for _, v := range t.values {
		most = max(most, v.rows)
	}
	return t.numbers - most
}

// inferGoal judges the goal by all the labels so far, if it is in doubt.
func (b *Binding) inferGoal(goals []learner.Goal) {
	if b.tally == nil || b.target == nil {
		return
	}
	t, cells, was := &b.drafts.tally, b.target.cells, b.Goal
	t.set(b.tally)
	b.tally = t
	young := t.labels < profile.SampleCells
	for row := range cells.Len() {
		if v, text, ok := profile.NumberOrText(cells, row); ok && text == "" {
			t.addNumber(v, 1)
		} else if ok {
			t.labels++
		}
		if b.Goal == "" && t.labels == profile.SampleCells {
			b.Goal, young = t.goal(), false // as it would be if the table ended here
		}
	}
	b.Goal = t.verdict(b.Goal, young)
	if cells.Categorical && t.labels > 0 && !was.Numeric() {
		b.Goal, b.tally = learner.Classify, nil
	}
	if b.Goal != "" && !slices.Contains(goals, b.Goal) {
		b.Goal = cmp.Or(was, goals[0])
	}
	if b.Goal.Numeric() && len(t.values) > manyClasses {
		b.tally = nil
	}
}

func (b *Binding) commitGoal() {
	if s := b.schema; b.tally == nil {
		s.tally = nil
	} else {
		s.tally.set(b.tally)
	}
}

// goal returns what the labels seem to be, to fresh eyes, or "" if there are none.
func (t *tally) goal() learner.Goal {
	switch {
	case t.labels == 0:
		return ""
	case 2*t.numbers <= t.labels:
		return learner.Classify
	case (t.fractions == 0 || t.fractions == 1 && t.numbers >= 100) && // one may be a slip
		t.lookLikeCodes():
		return learner.Classify
	}
	return learner.Regress
}

// lookLikeCodes reports whether whole numbers name classes. A few values that repeat do.
// Many do only if they are numbered from about zero and lack the thin tail of a quantity.
func (t *tally) lookLikeCodes() bool {
	counts, k := t.counts(new([talliedValues]int)), len(t.values)
	least, greatest := t.values[0].value, t.values[k-1].value
	if k <= fewClasses {
		return 3*k <= t.numbers && counts[k/2] > 1 || least >= -1 && greatest <= 10
	}
	return k <= manyClasses && least >= 0 && greatest < float64(2*k) && counts[k/20] > 1 && counts[k-1] <= 6*counts[k/2]
}

// verdict returns the goal, given that it was taken for was, on few labels if young. Neither
// new classes nor a few slips overturn it.
func (t *tally) verdict(was learner.Goal, young bool) learner.Goal {
	now := t.goal()
	if was == "" || now == "" || now == was {
		return cmp.Or(was, now)
	}
	counts, k := t.counts(new([talliedValues]int)), len(t.values)
	singles, _ := slices.BinarySearch(counts, 2)
	var overturned bool
	switch {
	case now == learner.Regress:
		overturned = t.numbers <= fewClasses || t.measures(counts, singles, young)
	case 2*t.numbers <= t.labels:
		overturned = 3*t.numbers <= t.labels && (young || k <= fewClasses)
	default:
		overturned = young && t.numbers >= 5*k && 50*singles <= t.numbers
	}
	if overturned {
		return now
	}
	return was
}

// measures reports whether the labels show a quantity's fractions or thin tail, and not
// merely in a share that slips would explain.
func (t *tally) measures(counts []int, singles int, young bool) bool {
	const leastSingles, commonest = 5, 10
	k, common := len(counts), func(rows int) bool { return 20*rows >= t.varied() }
	if t.fractions > 1 && common(t.fractions) {
		return true
	}
	if k <= fewClasses {
		return singles >= leastSingles && 2*singles >= k && common(singles)
	}
	tail := t.untallied
	for _, rows := range counts[:k-commonest] {
		tail += rows
	}
	return common(tail) && (young && singles > 1 || singles >= max(leastSingles, k/10))
}

// unitedTally returns the sum of the schemas' tallies, or nil if any is beyond doubt.
func unitedTally(schemas []*Schema) *tally {
	sum := new(tally)
	for _, s := range schemas {
		t := s.tally
		if t == nil {
			return nil
		}
		for _, v := range t.values {
			sum.addNumber(v.value, v.rows)
		}
		sum.labels += t.labels - t.numbers + t.untallied
		sum.numbers, sum.untallied = sum.numbers+t.untallied, sum.untallied+t.untallied
	}
	return sum
}

func (t *tally) code(c *codec.Coder) {
	for _, n := range []*int{&t.labels, &t.numbers, &t.fractions, &t.untallied} {
		c.Index(n, 0, math.MaxInt/32)
	}
	codec.Slice(c, &t.values, func(v *talliedValue) {
		c.Float64(&v.value)
		c.Int(&v.rows)
	})
	c.Check(len(t.values) <= talliedValues && (t.numbers == 0) == (len(t.values) == 0), "tally")
}
