package forest

// An example is a row with its label. Both goals share one form: a class is that
// output with the value 1, and a number is output 0 with that value.
type example struct {
	x      []float32
	value  float64
	weight float32
	output int32
}

// A store holds each row once, for as long as some window, reservoir or rebuild
// refers to it.
type store struct {
	slots  []slot
	free   []int32
	stamps int32 // rows ever added; it may wrap around
	width  int   // features that every row is known to have; not saved
}

type slot struct {
	example
	stamp   int32 // tells this row from earlier ones in the slot
	refs    int32
	standIn bool // it was drawn to replace a row
}

// spareSlots is how many free slots keep their memory for the next rows.
const spareSlots = 1024

// add copies e into a slot, to which the caller holds one reference.
func (s *store) add(e example) int32 {
	if len(s.free) == 0 {
		s.free, s.slots = append(s.free, int32(len(s.slots))), append(s.slots, slot{})
	}
	at := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	s.stamps++
	e.x = append(s.slots[at].x[:0], e.x...)
	s.slots[at] = slot{example: e, stamp: s.stamps, refs: 1}
	return at
}

func (s *store) retain(at int32) { s.slots[at].refs++ }

func (s *store) release(at int32) {
	row := &s.slots[at]
	if row.refs--; row.refs > 0 {
		return
	}
	row.example = example{x: row.x[:0]}
	if s.free = append(s.free, at); len(s.free) > max(spareSlots, len(s.slots)/4) {
		row.x = nil
	}
}

func (s *store) releaseAll(slots []int32) {
	for _, at := range slots {
		s.release(at)
	}
}

// complete gives every row all the features, after which several goroutines may read them.
func (s *store) complete(features *featureSet) {
	for i := 0; i < len(s.slots) && s.width < len(features.list); i++ {
		if row := &s.slots[i]; row.refs > 0 {
			row.x = features.complete(row.x)
		}
	}
	s.width = len(features.list)
}

// holds reports whether the row that l refers to is still here. Stamps wrap around,
// so it also makes sure that the row could be one of the task's.
func (s *store) holds(l link, outputs int) bool {
	row := &s.slots[l.slot]
	return row.stamp == l.stamp && row.refs > 0 && int(row.output) < outputs
}

func (s *store) size(features int) int64 {
	const perSlot = 52
	return int64(len(s.slots)*perSlot) + int64(len(s.slots)-len(s.free))*int64(4*features)
}

// A ring refers to the latest rows.
type ring struct {
	slots []int32 // oldest first, from start
	start int
}

func (r *ring) len() int { return len(r.slots) - r.start }

// latest returns up to n rows, oldest first. It is valid until the next push.
func (r *ring) latest(n int) []int32 { return r.slots[len(r.slots)-min(n, r.len()):] }

// push takes over the caller's reference to a row.
func (r *ring) push(at int32, capacity int, s *store) {
	if r.start > capacity {
		r.slots, r.start = r.slots[:copy(r.slots, r.slots[r.start:])], 0
	}
	r.slots = append(r.slots, at)
	r.trim(capacity, s)
}

func (r *ring) trim(capacity int, s *store) {
	for ; r.len() > capacity; r.start++ {
		s.release(r.slots[r.start])
	}
}
