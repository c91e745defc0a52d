package forecast

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"
	"unsafe"

	"example.com/accrete"
	"example.com/accrete/learner"
)

// A point is a row of a series. Its value is NaN if the row only gave inputs, as a plan does.
type point struct {
	time  accrete.Time
	value float64

	// Its origin, which is spelled out only if the series' keys do not complete it.
	row   int64
	print uint64
	rare  *learner.Origin
}

// A series is the recent history of one sequence, from which all else can be rebuilt.
type series struct {
	name   string
	points []point     // by rising time
	inputs [][]float32 // by input, then point; empty for an input that it has never had
	debt   int         // in steps; see replayCredit

	keys      []learner.Key // of most rows, such as that of its name
	rareBytes int

	// followed caches its state under the present fit.
	followed atomic.Pointer[follower]
}

// find returns the place of a time, and whether a point has it.
func (s *series) find(t accrete.Time) (at int, found bool) {
	if n := len(s.points); n == 0 || s.points[n-1].time.Value < t.Value {
		return n, false
	}
	return slices.BinarySearchFunc(s.points, t.Value, func(p point, v float64) int { return cmp.Compare(p.time.Value, v) })
}

// last returns the place of the latest value up to a time, or -1.
func (s *series) last(until float64) int {
	at := len(s.points) - 1
	for at >= 0 && (math.IsNaN(s.points[at].value) || s.points[at].time.Value > until) {
		at--
	}
	return at
}

// put joins a row to any with the same time, whose cells it replaces except with blanks. If only
// that one has a value, the row just fills its blanks. It reports whether a value was replaced by
// another, and whether one gained an input that way.
func (s *series) put(notes *learner.Notes, x []float64, latest float64) (replaced, filled bool) {
	at, found := s.find(notes.Time)
	if found && !math.IsNaN(s.points[at].value) {
		if math.IsNaN(notes.Label) {
			return false, s.fill(at, x)
		}
		replaced = s.points[at].value != notes.Label
	}
	if at <= s.last(latest) {
		s.followed.Store(nil)
		s.debt = min(s.debt+len(s.points), 2*replayDebt*len(s.points))
	} else {
		s.debt = max(0, s.debt-replayCredit)
	}
	if !found {
		s.points = slices.Insert(s.points, at, point{})
		for j, values := range s.inputs {
			if len(values) > 0 {
				s.inputs[j] = slices.Insert(values, at, blank)
			}
		}
	}
	s.rareBytes -= s.points[at].rareSize()
	s.points[at] = point{time: notes.Time, value: notes.Label}
	s.setOrigin(&s.points[at], notes.Origin)
	for j, v := range x {
		if !math.IsNaN(v) {
			s.setInput(j, at, v)
		}
	}
	return replaced, false
}

// fill gives a point the inputs that it lacks, and reports whether there were any.
func (s *series) fill(at int, x []float64) (filled bool) {
	for j, v := range x {
		if !math.IsNaN(v) && math.IsNaN(s.input(j, at)) {
			s.setInput(j, at, v)
			s.followed.Store(nil)
			filled = true
		}
	}
	return filled
}

func (s *series) input(j, at int) float64 {
	if j >= len(s.inputs) || len(s.inputs[j]) == 0 {
		return math.NaN()
	}
	return float64(s.inputs[j][at])
}

func (s *series) setInput(j, at int, v float64) {
	if j >= len(s.inputs) || len(s.inputs[j]) == 0 {
		s.inputs = append(s.inputs, make([][]float32, max(0, j+1-len(s.inputs)))...)
		s.inputs[j] = slices.Repeat([]float32{blank}, len(s.points))
	}
	s.inputs[j][at] = narrow(v)
}

func (s *series) setOrigin(p *point, o learner.Origin) {
	if p.row, p.print = o.Row, o.Print; o.Again || !slices.Equal(o.Keys, s.keys) {
		o.Keys = slices.Clone(o.Keys)
		p.rare = new(o)
	}
	s.rareBytes += p.rareSize()
}

func (s *series) origin(p *point) learner.Origin {
	if p.rare != nil {
		return *p.rare
	}
	return learner.Origin{Row: p.row, Print: p.print, Keys: s.keys}
}

func (p *point) rareSize() int {
	if p.rare == nil {
		return 0
	}
	return int(unsafe.Sizeof(*p.rare)) + learner.KeyBytes*len(p.rare.Keys)
}

var blank = float32(math.NaN())

const largestInput = 1e30 // so that differences are finite in a float32

func narrow(v float64) float32 { return float32(max(-largestInput, min(v, largestInput))) }

// row writes the inputs of a point.
func (s *series) row(x []float64, at int) {
	for j := range x {
		x[j] = s.input(j, at)
	}
}

// keep drops all but the latest n points.
func (s *series) keep(n int) {
	drop := len(s.points) - n
	if drop <= 0 {
		return
	}
	for i := range drop {
		s.rareBytes -= s.points[i].rareSize()
	}
	s.points = slices.Clone(s.points[drop:])
	for j, values := range s.inputs {
		if len(values) > 0 {
			s.inputs[j] = slices.Clone(values[drop:])
		}
	}
	s.followed.Store(nil)
}

// The bytes of a series, and of a point and an input with the room that a growing slice leaves.
const seriesBytes, pointBytes, inputBytes = 256, 60, 5

func (s *series) size() int64 {
	perPoint := pointBytes
	for _, values := range s.inputs {
		perPoint += inputBytes * min(1, len(values))
	}
	return int64(seriesBytes + s.rareBytes + 2*len(s.name) + 24*len(s.inputs) + perPoint*len(s.points))
}
