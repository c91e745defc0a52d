package accrete

import (
	"cmp"
	"math/bits"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
)

const (
	// Marks are at least this many rows apart, so that none is the hash of one row
	// and a few common rows do not make two models kin.
	leastMarkGap = 32

	// Each doubling of the rows adds 2^markBits marks.
	markBits = 6

	maxSourceEnds     = 256
	maxInheritedMarks = 1 << 13
	maxStrands        = 1 << 12
)

// A lineage records which rows a model has learned, so that a merge can tell when
// two models have history in common.
type lineage struct {
	own       strand
	inherited []strand // from merges, oldest first
	imported  bool     // the model knows more than its rows
}

// A strand is the history of one stream: a rolling hash of its rows, now and at
// some earlier times. Those times depend only on the rows, never on when the model
// was saved: they are a grid of row counts and the ends of the latest sources.
type strand struct {
	marks []mark // by rising row count
	head  mark
}

type mark struct {
	rows int64
	hash uint64
}

// onGrid reports whether a grid with 2^precision marks to each doubling has one here.
func (k mark) onGrid(precision int) bool {
	gap := max(leastMarkGap, int64(1)<<max(0, bits.Len64(uint64(k.rows))-1-precision))
	return k.rows%gap == 0
}

func (s *strand) add(rowHash uint64) {
	s.head = mark{s.head.rows + 1, cell.Mix(s.head.hash + rowHash + 1)}
	if s.head.onGrid(markBits) {
		s.marks = append(s.marks, s.head)
	}
}

// endSource marks the present row, at which a model is likely to be saved.
func (s *strand) endSource() {
	if s.head.rows == 0 || s.isAtMark() {
		return
	}
	s.marks = append(s.marks, s.head)
	ends := 0
	for i, k := range slices.Backward(s.marks) {
		if ends += count(!k.onGrid(markBits)); ends > maxSourceEnds {
			s.marks = slices.Delete(s.marks, i, i+1)
			return
		}
	}
}

// An overlap is what two strands have in common.
type overlap struct {
	rows   int64 // known to be the same
	forked bool  // some later rows are known to differ
}

func (s *strand) overlap(other *strand) overlap {
	var o overlap
	for i := range len(s.marks) + 1 {
		k := s.head
		if i < len(s.marks) {
			k = s.marks[i]
		}
		switch hash, ok := other.hashAt(k.rows); {
		case k.rows > other.head.rows:
			return o
		case !ok:
		case hash != k.hash:
			o.forked = true
			return o
		default:
			o.rows = k.rows
		}
	}
	return o
}

// isAtMark reports whether any continuation of s would show that it is one.
func (s *strand) isAtMark() bool { return len(s.marks) > 0 && s.marks[len(s.marks)-1] == s.head }

func (s *strand) hashAt(rows int64) (uint64, bool) {
	if rows == s.head.rows {
		return s.head.hash, true
	}
	at, ok := slices.BinarySearchFunc(s.marks, rows, func(k mark, rows int64) int { return cmp.Compare(k.rows, rows) })
	if !ok {
		return 0, false
	}
	return s.marks[at].hash, true
}

// strands returns those that hold any rows.
func (l *lineage) strands() []strand {
	if l.own.head.rows == 0 {
		return l.inherited
	}
	return append(slices.Clip(l.inherited), l.own)
}

// A kinship is how one model's history stands to another's.
type kinship struct {
	shared int64 // rows known to be in both
	within bool  // as far as the marks show, the other has all of it
	unsure int64 // if so, the last rows, which no mark covers
}

func (l *lineage) kinship(other *lineage) kinship {
	strands, others := l.strands(), other.strands()
	k := kinship{within: len(strands) > 0 && (other.imported || !l.imported)}
	for i := range strands {
		s, shared, within := &strands[i], int64(0), false
		for j := range others {
			o := s.overlap(&others[j])
			shared = max(shared, o.rows)
			within = within || o.rows == s.head.rows || o.rows > 0 && !o.forked && s.head.rows < others[j].head.rows && !s.isAtMark()
		}
		k.shared, k.unsure, k.within = k.shared+shared, k.unsure+s.head.rows-shared, k.within && within
	}
	return k
}

// inherit starts the lineage of a model that is merged from the parents.
func inherit(parents []*lineage) lineage {
	var l lineage
	for _, p := range parents {
		l.imported = l.imported || p.imported
		l.inherited = append(l.inherited, p.strands()...)
	}
	l.inherited = l.inherited[max(0, len(l.inherited)-maxStrands):]
	for precision := markBits; precision >= -1 && l.marks() > maxInheritedMarks; precision-- {
		for i := range l.inherited {
			l.inherited[i].thin(precision)
		}
	}
	return l
}

// thin keeps the marks of a coarser grid or, below the coarsest, only the first.
func (s *strand) thin(precision int) {
	if precision < 0 {
		s.marks = slices.Clone(s.marks[:min(1, len(s.marks))])
		return
	}
	s.marks = slices.DeleteFunc(slices.Clone(s.marks), func(k mark) bool { return !k.onGrid(precision) })
}

func (l *lineage) marks() int {
	n := len(l.own.marks)
	for i := range l.inherited {
		n += len(l.inherited[i].marks)
	}
	return n
}

func (l *lineage) code(c *codec.Coder) {
	c.Version(1)
	c.Bool(&l.imported)
	l.own.code(c)
	codec.Slice(c, &l.inherited, func(s *strand) { s.code(c) })
	c.Check(len(l.inherited) <= maxStrands, "number of strands")
}

func (s *strand) code(c *codec.Coder) {
	latest := int64(0)
	code := func(k *mark) {
		c.Count(&k.rows)
		c.Uint64(&k.hash)
		c.Check(k.rows >= latest, "order of marks")
		latest = k.rows
	}
	codec.Slice(c, &s.marks, code)
	code(&s.head)
}
