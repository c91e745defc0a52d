// Package drift watches a stream's columns, predictions and errors, and says what has changed,
// since when, and how. docs/drift.md has the method.
//
// Each row costs one store a column. After every block of rows, each aspect of each column is
// tested apart. So what is found does not depend on how the rows were cut into tables.
package drift

import (
	"cmp"
	"math"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/schema"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

const (
	mostColumns = 1024
	columnBytes = 3400
	stampBytes  = 24
)

// A Watch is the state of the tests on one stream.
type Watch struct {
	schema *schema.Schema
	room   int // for columns
	fork   bool

	columns  []*column // in the schema's order
	outcomes *outcomes // nil until there is a target with a goal
	log      log

	row    int64   // the latest
	blocks int64   // completed
	filled int     // rows of the next block
	stamps []stamp // a ring like the columns'; nil while rows have no times, and follow one another

	learned int64   // by the model of a fork
	round   check   // in hand
	found   []entry // by the check in hand
}

// New returns a watch on the rows that s encodes, which keeps to a budget of bytes.
func New(s *schema.Schema, budget int64) *Watch {
	const logShare = 8
	room := (budget-budget/logShare)/columnBytes - outcomeColumns
	return &Watch{
		schema: s, room: int(min(max(room, 1), mostColumns)),
		log: log{most: int(min(max(budget/logShare/entryBytes, mostAtOnce), mostEntries))},
	}
}

// Rows are a block of a table, with what is known of them.
type Rows struct {
	*learner.Batch
	From int // the block's first row in its table

	// These are by the table's rows, and each may be nil.
	Cells   *schema.Binding
	Labels  []float64
	Skip    []bool
	Numbers []int64 // in the stream, if they do not follow one another

	// Predicted may be nil. Its row Offset answers the block's first.
	Predicted *learner.Prediction
	Offset    int

	Arrived learner.Time // for rows that have no time; may be zero

	Last    int64 // the number of the block's last row in the stream
	Learned int64 // if the rows are only predicted, how many the model has taken in
}

func (r *Rows) stamp(i int) stamp {
	s := stamp{r.Last - int64(r.Len()-1-i), cmp.Or(r.Time(i), r.Arrived)}
	if r.Numbers != nil {
		s.row = r.Numbers[r.From+i]
	}
	return s
}

// Observe takes in the rows.
func (w *Watch) Observe(rows Rows) {
	r := &rows
	w.follow()
	w.learned = r.Learned
	skipped := func(i int) bool { return r.Skip != nil && r.Skip[r.From+i] }
	for from := 0; from < r.Len(); {
		to := from
		for to < r.Len() && to-from < blockRows-w.filled && !skipped(to) {
			to++
		}
		w.take(r, from, to)
		w.filled += to - from
		if w.filled == blockRows {
			w.check(check{cells: r.Cells, end: r.From + to})
		}
		from = max(to, from+1)
	}
}

// follow keeps the columns in step with the schema's. One whose type is revised starts afresh.
func (w *Watch) follow() {
	at := 0
	for f := range w.schema.Features() {
		if at == w.room {
			break
		}
		if at == len(w.columns) || w.columns[at].Feature != f {
			w.place(f, at)
		}
		at++
	}
	w.columns = slices.Delete(w.columns, at, len(w.columns))
	goal := w.schema.Goal
	if classes := goal == learner.Classify; goal != "" && goal.HasTarget() &&
		(w.outcomes == nil || w.outcomes.classes() != classes) {
		w.outcomes = newOutcomes(w.schema.Declared.Target, classes)
	}
}

// place puts the column for f at a place, making one if none comes later.
func (w *Watch) place(f schema.Feature, at int) {
	i := slices.IndexFunc(w.columns[at:], func(c *column) bool { return c.Feature == f })
	if i < 0 {
		c := newColumn(f, input)
		if w.fork {
			c.novelty.strangers = []string{}
		}
		i, w.columns = len(w.columns)-at, append(w.columns, c)
	}
	w.columns[at], w.columns[at+i] = w.columns[at+i], w.columns[at]
}

// take stores some of the rows, which fit in the block.
func (w *Watch) take(r *Rows, from, to int) {
	for _, c := range w.columns {
		c.take(w.schema, r, from, c.ring.next()[w.filled:][:to-from])
		if c.rows == 0 {
			c.start()
		}
	}
	for i := from; i < to; i++ {
		at, now := w.filled+i-from, r.stamp(i)
		if w.stamps == nil && (!now.time.IsZero() || w.row > 0 && now.row != w.row+1) {
			w.stamps = make([]stamp, ringRows)
		}
		if w.row = now.row; w.stamps != nil {
			w.stamps[int(w.blocks%ringBlocks)*blockRows+at] = now
		}
		if w.outcomes == nil {
			continue
		}
		label, p := math.NaN(), r.Predicted
		if r.Labels != nil {
			label = r.Labels[r.From+i]
		}
		if cmp.Or(r.Learned, now.row) <= youngRows {
			p = nil
		}
		w.outcomes.take(at, now.row, label, p, r.Offset+i)
	}
}

// take fills cells from the rows.
func (c *column) take(s *schema.Schema, r *Rows, from int, cells []code) {
	if c.Reading == schema.AsNumber {
		for i := range cells {
			if v := r.Row(from + i)[c.Input]; math.IsNaN(v) {
				cells[i] = blank
			} else {
				cells[i] = codeOf(v)
			}
		}
		return
	}
	gaps := c.Reading == schema.AsText
	if r.Cells == nil && (gaps || s.Selective(c.Feature)) { // its blanks cannot be told
		fill(cells, masked)
		return
	}
	for i := range cells {
		if v := r.Row(from + i)[c.Input]; c.Reading == schema.AsText || math.IsNaN(v) {
			cells[i], gaps = blank, true
		} else {
			cells[i] = code(v)
		}
	}
	if gaps && r.Cells != nil && (c.Reading == schema.AsText || c.Reading == schema.AsCategory) {
		c.readGaps(r, from, cells)
	}
}

// readGaps looks at the cells as they were written, where the inputs cannot tell whether those are blank.
func (c *column) readGaps(r *Rows, from int, cells []code) {
	written := r.Cells.Column(c.Name)
	for i := 0; written != nil && i < len(cells); i++ {
		if cells[i] != blank {
			continue
		}
		if text := filledCell(written, r.From+from+i); text != "" && c.Reading == schema.AsText {
			cells[i] = 0
		} else if text != "" {
			cells[i] = unknown
			c.novelty.meet(text)
		}
	}
}

// filledCell returns a cell's text, which is empty if it stands for a blank.
func filledCell(c *table.Column, row int) string {
	if text := cell.Trim(c.Cell(row)); !cell.Blank(text) {
		return text
	}
	return ""
}

// Changes returns the latest changes, in the order in which they were noticed.
func (w *Watch) Changes() []Change {
	changes := make([]Change, len(w.log.entries))
	for i := range changes {
		changes[i] = w.log.entries[i].change()
	}
	return changes
}

// Size returns roughly how many bytes the watch holds.
func (w *Watch) Size() int64 {
	columns := len(w.columns)
	if w.outcomes != nil {
		columns += outcomeColumns
	}
	return int64(columns*columnBytes + len(w.log.entries)*entryBytes + len(w.stamps)*stampBytes)
}
