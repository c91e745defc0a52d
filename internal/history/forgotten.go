package history

import (
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
)

// Forgotten is the record of a model's forgetting.
type Forgotten struct {
	Removed int64 // rows that it was asked to forget
	Gone    int64 // those, and the others that it no longer stored then
	Row     int64 // the latest when it last forgot

	// Unnumbered is how many of its first rows may be stored without their numbers.
	Unnumbered int64
}

func (f *Forgotten) code(c *codec.Coder) {
	for _, count := range []*int64{&f.Removed, &f.Gone, &f.Row, &f.Unnumbered} {
		c.Count(count)
	}
}

// Keeping returns the history of a model that knows only the rows with these fingerprints,
// so that any other is new to it. It has no bookmarks, as each depends on all of an input.
func (h *History) Keeping(prints []uint64) History {
	return History{Log: h.Log.keeping(prints), Lineage: h.Lineage.forked(), Forgotten: h.Forgotten}
}

// keeping preserves where each input ended, by which one that comes again is known.
func (l *Log) keeping(prints []uint64) Log {
	copies := map[uint64]int{}
	for _, fingerprint := range prints {
		copies[fingerprint]++
	}
	var entries []uint64 // newest first
	ends := uint64(0)
	for _, entry := range slices.Backward(l.entries) {
		ends |= entry & endsInput
		if fingerprint := entry &^ endsInput; copies[fingerprint] > 0 {
			copies[fingerprint]--
			entries, ends = append(entries, fingerprint|ends), 0
		}
	}
	for _, fingerprint := range slices.Backward(prints) {
		if copies[fingerprint] > 0 && len(entries) < l.capacity() {
			copies[fingerprint]--
			entries, ends = append(entries, fingerprint|ends), 0
		}
	}
	slices.Reverse(entries)
	return Log{Budget: l.Budget, entries: entries, dropped: l.end() - int64(len(entries))}
}

// forked returns a lineage that overlaps l, and neither contains it nor lies within it. It keeps
// only the marks of the grid, which are too far apart to test a guess of a row.
func (l *Lineage) forked() Lineage {
	f := Lineage{own: l.own, inherited: slices.Clone(l.inherited), Imported: l.Imported}
	f.own.fork()
	for i := range f.inherited {
		f.inherited[i].fork()
	}
	return f
}

func (s *stream) fork() {
	s.thin(markBits)
	if s.isAtMark() {
		s.marks = s.marks[:len(s.marks)-1]
	}
	if s.head.hash = cell.Mix(uint64(s.head.rows)); len(s.marks) > 0 {
		s.head.hash += s.marks[len(s.marks)-1].hash
	}
	s.endSource()
}
