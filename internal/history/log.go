package history

import (
	"iter"
	"math/bits"
	"slices"

	"example.com/accrete/internal/codec"
)

const (
	// endsInput is the bit of a log's entry that marks the last row of an input.
	endsInput = 1

	// bytesPerEntry covers an entry and its share of the index.
	bytesPerEntry = 24
)

// A Log holds the fingerprints of the latest rows learned, in order.
type Log struct {
	Budget int64 // in bytes

	entries []uint64
	dropped int64 // entries before the first, so that a row's number outlasts their leaving

	// An index of the first entries, built only when rows are looked up.
	slots   []int32 // a hash table of one more than the latest entry of each fingerprint
	earlier []int32 // by entry, the one before with its fingerprint, or -1
	copies  []int32 // by entry, how many up to it have its fingerprint
}

func (l *Log) capacity() int { return int(min(max(l.Budget/bytesPerEntry, 8), 1<<30)) }

// Size returns roughly how many bytes the log takes.
func (l *Log) Size() int64 { return bytesPerEntry * int64(len(l.entries)) }

// Len returns the number of rows in the log.
func (l *Log) Len() int { return len(l.entries) }

// Prints returns the rows' fingerprints, oldest first.
func (l *Log) Prints() []uint64 {
	prints := make([]uint64, len(l.entries))
	for i, entry := range l.entries {
		prints[i] = entry &^ endsInput
	}
	return prints
}

// Copies returns a function that counts the rows that have a fingerprint, until l changes.
func (l *Log) Copies() func(fingerprint uint64) int {
	whole := Log{entries: l.entries} // l's own index may be that of an input in hand
	whole.index(whole.end())
	return func(fingerprint uint64) int { return int(whole.count(fingerprint)) }
}

// Replace changes fingerprints, newest first: a row with one of the keys takes the next of its values.
// It returns the values that found a row.
func (l *Log) Replace(with map[uint64][]uint64) (used map[uint64]int) {
	used, taken := map[uint64]int{}, map[uint64]int{}
	for i, entry := range slices.Backward(l.entries) {
		if old := entry &^ endsInput; taken[old] < len(with[old]) {
			next := with[old][taken[old]]
			l.entries[i] = next | entry&endsInput
			taken[old]++
			used[next]++
		}
	}
	l.slots, l.earlier, l.copies = nil, l.earlier[:0], l.copies[:0]
	return used
}

// Add records a row. A full log first drops its oldest eighth.
func (l *Log) Add(fingerprint uint64) {
	if most := l.capacity(); len(l.entries) >= most {
		gone := len(l.entries) - most + most/8
		l.entries, l.dropped = slices.Delete(l.entries, 0, gone), l.dropped+int64(gone)
		l.slots, l.earlier, l.copies = nil, l.earlier[:0], l.copies[:0]
	}
	l.entries = append(l.entries, fingerprint)
}

func (l *Log) endInput() {
	if n := len(l.entries); n > 0 {
		l.entries[n-1] |= endsInput
	}
}

// end returns the number that the next row will have.
func (l *Log) end() int64 { return l.dropped + int64(len(l.entries)) }

// before returns the entries of the rows before the given one.
func (l *Log) before(row int64) []uint64 { return l.entries[:max(0, row-l.dropped)] }

// index readies the rows before the given one to be looked up.
func (l *Log) index(row int64) {
	n := len(l.before(row))
	if 4*n >= 3*len(l.slots) {
		l.slots, l.earlier, l.copies = make([]int32, 1<<bits.Len(uint(n+n/3+1))), l.earlier[:0], l.copies[:0]
	}
	for at := len(l.earlier); at < n; at++ {
		slot := l.slot(l.entries[at] &^ endsInput)
		copies := int32(1)
		if *slot > 0 {
			copies += l.copies[*slot-1]
		}
		l.earlier, l.copies, *slot = append(l.earlier, *slot-1), append(l.copies, copies), int32(at+1)
	}
}

func (l *Log) slot(fingerprint uint64) *int32 {
	for at := fingerprint >> 1; ; at++ {
		slot := &l.slots[at&uint64(len(l.slots)-1)]
		if *slot == 0 || l.entries[*slot-1]&^endsInput == fingerprint {
			return slot
		}
	}
}

// count returns how many indexed rows have the fingerprint.
func (l *Log) count(fingerprint uint64) int32 {
	if latest := *l.slot(fingerprint); latest > 0 {
		return l.copies[latest-1]
	}
	return 0
}

// find returns the numbers of the latest indexed rows that have the fingerprint.
func (l *Log) find(fingerprint uint64) (rows []int64) {
	const most = 4096
	for at := *l.slot(fingerprint) - 1; at >= 0 && len(rows) < most; at = l.earlier[at] {
		rows = append(rows, l.dropped+int64(at))
	}
	return rows
}

// inputs yields the entries of each input in turn.
func inputs(entries []uint64) iter.Seq[[]uint64] {
	return func(yield func([]uint64) bool) {
		from := 0
		for at, entry := range entries {
			if entry&endsInput != 0 || at == len(entries)-1 {
				if !yield(entries[from : at+1]) {
					return
				}
				from = at + 1
			}
		}
	}
}

// inherit fills an empty log with the latest rows of each parent, in shares as equal as they allow.
func (l *Log) inherit(parents []*Log) {
	// The shards of one stream all have the same log.
	parents = slices.CompactFunc(parents, func(a, b *Log) bool { return slices.Equal(a.entries, b.entries) })
	slices.SortStableFunc(parents, func(a, b *Log) int { return len(a.entries) - len(b.entries) })
	for i, p := range parents {
		share := (l.capacity() - len(l.entries)) / (len(parents) - i)
		l.entries = append(l.entries, p.entries[max(0, len(p.entries)-share):]...)
		l.endInput()
	}
}

func (l *Log) code(c *codec.Coder) {
	codec.Slice(c, &l.entries, c.Uint64)
	c.Check(len(l.entries) <= l.capacity(), "number of fingerprints")
}
