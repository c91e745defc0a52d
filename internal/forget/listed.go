package forget

import (
	"slices"

	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema"
)

// ErrUnknownRows means that a model has surely learned none of the rows of a list.
var ErrUnknownRows = fault.Spec("the model knows none of these rows; give them with all the columns and cells that " +
	"they had when it learned them, or name them by a column's value (`where`)")

// A List holds what identifies each of some rows.
type List []listed

// A listed row has a hash for each way to find it, surest first: its fingerprint, and then
// its signatures, for rows that were stored without one.
type listed [3]uint64

// Add lists an encoded row whose origin has its fingerprint.
func (l *List) Add(s *schema.Schema, r *schema.Row) {
	exact, loose := s.Signatures(r)
	*l = append(*l, listed{r.Origin.Print, exact, loose})
}

// distinct reports whether nearly all the rows differ.
func (l List) distinct() bool {
	prints := map[uint64]bool{}
	for _, row := range l {
		prints[row[0]] = true
	}
	return 10*len(prints) >= 9*len(l)
}

// Listed chooses the rows of a list. If they are telling, as with dates or fractions, and differ
// from one another, an equal row is no coincidence, and so every copy is chosen.
func (s *Stock) Listed(list List, telling bool) (Choice, error) {
	m := matching{Stock: s, list: list, found: make([]bool, len(list)), marked: make([]bool, len(s.Rows))}
	m.everyCopy = telling && list.distinct()
	traced, old := make(List, len(s.Rows)), make(List, len(s.Rows))
	var unsure doubts
	for i := range s.Rows {
		switch r := &s.Rows[i]; {
		case isStandIn(r):
			unsure.add(r)
		case r.Traced():
			traced[i][0] = r.Origin.Print
		default:
			old[i][1], old[i][2] = s.Schema.Signatures(r)
		}
	}
	m.match(0, traced, s.History.Log.Copies())
	m.everyCopy = false // a signature leaves out what tells rows apart
	for way := 1; way < len(listed{}); way++ {
		m.match(way, old, func(uint64) int { return 0 })
	}

	choice := Choice{Marked: m.marked, Count: m.count, Copies: m.copies}
	if s.Shared {
		choice.Count, choice.AtLeast = m.stored, !s.whole()
	}
	if !slices.Contains(m.found, false) {
		return choice, nil
	}
	if err := unsure.err(); err != nil {
		return Choice{}, err
	}
	if s.Shared {
		return choice, nil
	}
	if choice.AtLeast = !s.whole() && int64(s.History.Log.Len()) < s.Known(); choice.Count == 0 && !choice.AtLeast {
		return Choice{}, ErrUnknownRows
	}
	return choice, nil
}

// A matching pairs listed rows with stored ones.
type matching struct {
	*Stock
	list      List
	found     []bool // by listed row
	marked    []bool // by stored row
	everyCopy bool
	copies    int64 // that stay
	count     int64
	stored    int64 // of those, the marked
	near      int   // the stored row that was last marked for certain
}

// match pairs the rows that are left in one way. The function counts the learned copies of a row.
func (m *matching) match(way int, stored List, learned func(hash uint64) int) {
	wanted, held := map[uint64][]int{}, map[uint64][]int{}
	var hashes []uint64
	for i, row := range m.list {
		if hash := row[way]; !m.found[i] {
			if wanted[hash] = append(wanted[hash], i); len(wanted[hash]) == 1 {
				hashes = append(hashes, hash)
			}
		}
	}
	for i, row := range stored {
		if hash := row[way]; hash != 0 && !m.marked[i] && wanted[hash] != nil {
			if held[hash] = append(held[hash], i); learned(hash) <= 1 && len(held[hash]) == 1 {
				m.near = i
			}
		}
	}
	for _, hash := range hashes {
		removed := m.remove(held[hash], learned(hash), len(wanted[hash]))
		found := min(len(wanted[hash]), max(learned(hash), removed))
		for _, i := range wanted[hash][:found] {
			m.found[i] = true
		}
		m.count, m.stored = m.count+int64(max(found, removed)), m.stored+int64(removed)
	}
}

// remove marks a share of some equal stored rows, and returns how many. It prefers those
// beside the rest of the list.
func (m *matching) remove(equal []int, learned, listed int) int {
	firsts := 0
	for _, i := range equal {
		if !m.Rows[i].Origin.Again {
			firsts++
		}
	}
	share := len(equal)
	if some := m.share(firsts, learned, listed); some < firsts && !m.everyCopy {
		share = some * len(equal) / firsts
	}
	m.copies += int64(len(equal) - share)
	away := func(i int) int { return max(i-m.near, m.near-i) }
	slices.SortStableFunc(equal, func(a, b int) int { return away(a) - away(b) })
	for _, i := range equal[:share] {
		m.marked[i] = true
	}
	return share
}
