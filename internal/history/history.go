// Package history records which rows a model has learned, and which still wait. A [Position]
// lets an input be resumed, a [Log] lets a [Matcher] know rows that come again, a [Lineage] shows
// what two models have in common, a [Sharing] says what a merge took from where, and a [Queue]
// holds rows until their labels are due.
package history

import (
	"example.com/accrete/internal/codec"
)

// A History records the rows that a model has taken in.
type History struct {
	Position  Position
	Log       Log
	Lineage   Lineage
	Forgotten Forgotten
}

// Record adds learned rows to the lineage, by their hashes.
func (h *History) Record(rowHashes []uint64) {
	for _, hash := range rowHashes {
		h.Lineage.own.add(hash)
	}
}

// Remember adds rows to the log, apart from those marked as repeats.
func (h *History) Remember(prints []uint64, repeats []bool) {
	for i, print := range prints {
		if repeats == nil || !repeats[i] {
			h.Log.Add(print)
		}
	}
}

// EndTable notes that a table which came by itself has been remembered.
func (h *History) EndTable() { h.Log.endInput() }

// End notes that an input has ended, unless none of it was learned just now and it is not the
// latest that was.
func (h *History) End(mark *Bookmark, learned bool) {
	if marks := h.Position.marks; learned || len(marks) > 0 && marks[len(marks)-1] == mark {
		h.Lineage.own.endSource()
		h.Log.endInput()
	}
}

// DropRows forgets all against which a guess of one row could be tested.
func (h *History) DropRows() { h.Position, h.Log = Position{}, Log{Budget: h.Log.Budget} }

// Inherit starts the history of a model that is merged from the parents.
func (h *History) Inherit(parents []*History) {
	var lineages []*Lineage
	var logs []*Log
	met := map[Bookmark]bool{}
	for _, p := range parents {
		lineages, logs = append(lineages, &p.Lineage), append(logs, &p.Log)
		h.Forgotten.Gone += p.Forgotten.Gone
		for _, mark := range p.Position.marks {
			if !met[*mark] {
				met[*mark] = true
				h.Position.keep(mark)
			}
		}
	}
	h.Lineage = inherit(lineages)
	h.Log.inherit(logs)
}

// CodePosition encodes or decodes all but the lineage, for a model of so many rows.
func (h *History) CodePosition(c *codec.Coder, rows int64) {
	version := c.Version(2)
	if h.Position.code(c); version == 1 {
		h.Forgotten.Unnumbered = rows
		return
	}
	h.Log.code(c)
	h.Forgotten.code(c)
}
