// Package order notices an input whose rows are not in the order in which they came, and says
// in which to learn them. A [Survey] reads the rows once, in constant memory, and gives a [Plan].
package order

import (
	"math"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/spill"
	"example.com/accrete/table"
)

const (
	// LeastRows is the fewest that are ever reordered.
	LeastRows = 8

	// leastRows is the fewest that count as sorted by their target.
	leastRows = 24

	// An input no longer than this may be one stretch of a stream whose labels change slowly.
	shortInput = 1024

	// A rare class looks like the strays in another's block. It is given up on after so many rows.
	longestFirstBlock = 1 << 18

	// Only so many columns at each end of a table are looked at.
	edgeColumns = 64
)

// Options says what is known of an input beforehand.
type Options struct {
	Target    string // empty if the labels' order is no sign of sorting
	DateOrder string // dmy, mdy or empty
	Live      bool   // the input may never end

	// InRuns reports whether the labels learned so far were each much like the one before.
	InRuns func() bool

	// Time names the column that is declared to hold the rows' times, if one is, and Times reads
	// it, with NaN for none. It outranks any other sign of order.
	Time  string
	Times func(*table.Table) []float64
}

// A Survey gathers the evidence of an input's order.
type Survey struct {
	Options
	rows   int64
	target target
	groups []*group
	clocks []*clock
	times  declaredTimes
	short  []*table.Table // the rows, while they are few
}

// Add takes the input's next rows.
func (s *Survey) Add(t *table.Table) {
	if s.Time != "" {
		if s.times.add(s.Times(t)); s.times.changes() > 0 {
			s.rows, s.short = s.rows+int64(t.Len()), nil
			return
		}
	}
	var labels *table.Column
	if s.Target != "" {
		labels = t.Column(s.Target)
	}
	if s.rows == 0 && t.Len() > 0 {
		s.start(t, labels)
	}
	s.rows, s.short = s.rows+int64(t.Len()), append(s.short, t)
	if s.rows > shortInput {
		s.short = nil
	}
	s.clocks = slices.DeleteFunc(s.clocks, func(k *clock) bool { return !k.add(t.Column(k.name), t.Len()) })
	if labels == nil {
		return
	}
	var rows, steps []int
	for row := range t.Len() {
		if l, ok := readLabel(labels, row); ok {
			rows, steps = append(rows, row), append(steps, s.target.add(l))
		}
	}
	s.groups = slices.DeleteFunc(s.groups, func(g *group) bool {
		c := t.Column(g.name)
		for i := 0; c != nil && i < len(rows); i++ {
			if g.add(c.Cell(rows[i]), steps[i]); g.within.against() > 2 && !g.mayBeSorted() {
				return true
			}
		}
		return c == nil
	})
}

func (s *Survey) start(t *table.Table, labels *table.Column) {
	for j := range t.Columns {
		c := &t.Columns[j]
		if c == labels || j >= edgeColumns && j < len(t.Columns)-edgeColumns {
			continue // the middle of a wide table holds measurements
		}
		s.clocks = append(s.clocks, clocksOf(c, s.DateOrder)...)
		if labels != nil {
			s.groups = append(s.groups, &group{name: c.Name})
		}
	}
	slices.SortStableFunc(s.clocks, func(a, b *clock) int { return int(a.kind - b.kind) })
}

func (s *Survey) clock(wanted func(*clock) bool) *clock {
	if at := slices.IndexFunc(s.clocks, wanted); at >= 0 {
		return s.clocks[at]
	}
	return nil
}

// leader returns the most trusted clock that runs one way, unless another shows time to run forwards.
func (s *Survey) leader() *clock {
	if k := s.clock(func(k *clock) bool { return k.kind <= stamps && k.heading(s.rows) > 0 }); k != nil {
		return k
	}
	return s.clock(func(k *clock) bool { return k.kind <= ticks && k.heading(s.rows) != 0 })
}

// runsForwards reports whether the rows are in order of time, one by one.
func (s *Survey) runsForwards() bool {
	k := s.leader()
	return k != nil && k.heading(s.rows) > 0 &&
		s.clock(func(k *clock) bool { return k.tellsTime() && k.heading(s.rows) > 0 && k.isFine() }) != nil
}

// Suspects reports whether more rows could show that the input needs reordering.
func (s *Survey) Suspects() bool {
	if s.rows < LeastRows || s.Time != "" && (!s.Live || s.times.falls > 0) {
		return true // a file may hold one series after another
	}
	if s.times.changes() > 0 {
		return false
	}
	mayFall := func(k *clock) bool {
		return k.kind <= ticks && k.cells > 0 && k.rises <= k.falls/8 && (k.falls > 0 || k.kind == dates && !s.Live)
	}
	return !s.runsForwards() && (s.clock(mayFall) != nil || s.targetMayBeSorted())
}

func (s *Survey) targetMayBeSorted() bool {
	t := &s.target
	if t.cells == 0 { // some programs sort blanks first
		return s.Target != "" && !s.Live && s.rows < longestFirstBlock
	}
	patient := len(t.classes.rows) > 1 || !s.Live && s.rows < longestFirstBlock
	return t.mayBeSorted() || patient && t.classes.mayBeGrouped(t.cells) ||
		slices.ContainsFunc(s.groups, (*group).mayBeSorted)
}

// Plan judges the rows so far as a whole input.
func (s *Survey) Plan() Plan {
	if s.times.changes() > 0 {
		return s.planByTime()
	}
	if s.rows < LeastRows || s.runsForwards() {
		return Plan{}
	}
	leader, sorted := s.leader(), s.isSortedByTarget()
	if leader != nil && leader.heading(s.rows) < 0 && (!sorted || leader.isFine() && leader.tellsTime()) {
		return Plan{Method: Reverse, Column: leader.name}
	}
	if !sorted {
		return Plan{}
	}
	if k := s.clock(func(k *clock) bool { return k.canSort(s.rows) }); k != nil {
		return Plan{Method: Sort, Column: k.name, clock: k}
	}
	switch k := s.trendsAlong(); {
	case k == nil:
		return Plan{Method: Shuffle}
	case k.kind == ids && k.direction() < 0:
		return Plan{Method: Reverse, Column: k.name}
	}
	return Plan{}
}

func (s *Survey) isSortedByTarget() bool {
	sorted := s.target.isSorted() || slices.ContainsFunc(s.groups, (*group).isSorted)
	if !sorted || s.target.cells < leastRows {
		return false
	}
	return s.rows > shortInput || !s.InRuns() && !slices.ContainsFunc(s.short, s.isRecording)
}

// isRecording reports whether, within a class, most of t's numbers move smoothly from row to row, as
// a sensor's do. Its classes then follow one another in time.
func (s *Survey) isRecording(t *table.Table) bool {
	const lag = 8
	labels, smooth, rough := t.Column(s.Target), 0, 0
	for j := 0; labels != nil && j < min(len(t.Columns), edgeColumns); j++ {
		c, near, far := &t.Columns[j], 0.0, 0.0
		for row := lag; row < t.Len(); row++ {
			now, ok := readLabel(c, row)
			last, lastOK := readLabel(c, row-1)
			early, earlyOK := readLabel(c, row-lag)
			if ok && lastOK && earlyOK && labels.Cell(row) == labels.Cell(row-lag) {
				near, far = near+now.distance(last), far+now.distance(early)
			}
		}
		if 2*near < far {
			smooth++
		} else if far > 0 {
			rough++
		}
	}
	return smooth > rough && smooth > 2 // fewer may be an id, and what the rows were sorted by next
}

// trendsAlong returns the counter along which the target grows or shrinks, as a running total does.
func (s *Survey) trendsAlong() *clock {
	if t := &s.target; !t.isMeasured() || !t.isSorted() || hasTails(t.sample.values, t.last) {
		return nil
	}
	return s.clock(func(k *clock) bool { return k.kind != rowNumbers && k.heading(s.rows) != 0 && k.isFine() })
}

// A Method is a way to reorder rows.
type Method string

// The methods. The empty one keeps the order.
const (
	Shuffle Method = "shuffled" // of rows sorted by their target
	Sort    Method = "sorted"   // of the same, if a column gives their natural order
	Reverse Method = "reversed" // of rows that come newest first
	ByTime  Method = "timed"    // of rows that are out of the order of their declared times
)

// A Plan is the order in which to learn an input. The zero value is the input's own.
type Plan struct {
	Method Method
	Column string // that shows the natural order, if one does
	clock  *clock
	times  func(*table.Table) []float64 // of each table in turn
}

// Keys returns what to sort the rows of t by. The first has the given position in its input.
func (p Plan) Keys(t *table.Table, first int64) []spill.Key {
	keys, c := make([]spill.Key, t.Len()), t.Column(p.Column)
	var times []float64
	if p.Method == ByTime {
		times = p.times(t)
	}
	for row := range keys {
		position := first + int64(row)
		k := spill.Key{Minor: cell.Mix(uint64(position) + 1), Position: position}
		switch p.Method {
		case Reverse:
			k.Major = -float64(position)
		case ByTime:
			k.Major, k.Minor = times[row], uint64(position)
		case Sort:
			if k.Major, _ = p.clock.read(c, row); math.IsNaN(k.Major) { // scatter them
				k.Major = p.clock.low + (p.clock.high-p.clock.low)*float64(cell.Mix(k.Minor))/(1<<64)
			}
		}
		keys[row] = k
	}
	return keys
}

// Rows returns the rows of a table that is the whole input, in the planned order.
func (p Plan) Rows(t *table.Table) []int {
	keys, rows := p.Keys(t, 0), make([]int, t.Len())
	slices.SortFunc(keys, spill.Key.Compare)
	for i, k := range keys {
		rows[i] = int(k.Position)
	}
	return rows
}
