package drift

import (
	"math"

	"example.com/accrete/internal/schema"
)

const (
	// A test's log-likelihood ratio must pass this, plus the logarithm of the number of columns.
	// 100,000 rows are 8,000 windows, each worth about 30 independent tests, and such a ratio
	// passes h about once in 7·exp(h) tests. That makes 0.03 false alarms.
	leastEvidence = 14

	leastRestless = 3 // columns, and a quarter of all, in a stream that is restless as a whole
)

// A check is one round of tests.
type check struct {
	*Watch
	evidence float64 // that a test needs
	restless bool    // so many columns are, that the rest are not taken to be steady
	nth      int64   // block
	last     bool    // no more rows will come
	padding  int     // rows that the last block lacks

	cells *schema.Binding // of the table that ended the block; may be nil
	end   int             // the row of that table which follows the block

	classes    bool
	labelRange float64
}

func (w *Watch) check(round check) {
	w.round = round
	defer func() { w.round = check{} }()
	k := &w.round
	w.blocks, w.filled = w.blocks+1, 0
	started, dispersed := 1, 0
	for _, c := range w.columns {
		started, dispersed = started+int(bit(c.rows > 0)), dispersed+int(bit(c.values.dispersed()))
	}
	k.restless = dispersed >= max(leastRestless, started/4)
	k.Watch, k.nth, k.evidence = w, w.blocks, leastEvidence+math.Log(float64(started))
	for _, c := range w.columns {
		c.check(k)
	}
	if w.outcomes != nil {
		w.outcomes.check(k)
	}
	if len(w.found) > 0 {
		for i := range w.found {
			w.found[i].learned = w.learned
		}
		w.log.add(w.found)
		w.found = nil
	}
}

// stamp returns the first of so many of the latest rows.
func (k *check) stamp(age int) stamp {
	rows := int(min(int64(max(age-k.padding, 1)), k.row))
	if k.stamps != nil {
		if s := k.stamps[(int(k.blocks%ringBlocks)*blockRows-k.padding-rows+2*ringRows)%ringRows]; s.row > 0 {
			return s
		}
	}
	return stamp{row: k.row - int64(rows) + 1}
}

// enough returns how many cells must show a change before it is described.
func (k *check) enough(cells float64) float64 {
	if k.last {
		return cells / 2
	}
	return cells
}

// latestCell returns the text of the last row's cell, and whether its table has the column.
func (k *check) latestCell(c *column) (text string, present bool) {
	if k.cells == nil {
		return "", true
	}
	written := k.cells.Column(c.Name)
	if written == nil {
		return "", false
	}
	return filledCell(written, k.end-1), true
}
