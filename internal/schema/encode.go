package schema

import (
	"math"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// Encode fills dst with rows [from, to), unlabelled, and adds their dirty cells to found.
// New categories and tasks are admitted only while learning.
func (b *Binding) Encode(dst *learner.Batch, from, to int, learning bool, found *table.Findings) {
	dst.Reset(&b.schema.View, to-from)
	texts := b.texts()
	if n := len(b.schema.columns); len(b.schema.dates.dated) > 0 && len(b.moments) < n {
		b.moments = make([]cell.Moment, n)
	}
	for row := from; row < to; row++ {
		x := dst.Row(row - from)
		b.clearRow(x)
		for i := range b.fields {
			f := &b.fields[i]
			if f.column == nil {
				continue
			}
			switch cells := f.column.cells(x); {
			case cells == nil, b.schema.Declared.WholeText && f.role == role.Text:
			case f.role == role.Category:
				if f.column.categories.read(&b.term, f.cells, row) {
					cells[0] = b.category(f.column, learning)
				}
			case f.role == role.Text:
				hashWords(cells, cell.Trim(f.cells.Cell(row)))
			case f.role == role.Time:
				moment, clean := f.moment(row)
				if writeTime(cells, moment); f.column.dated {
					b.moments[f.column.index] = moment
				}
				if !clean {
					b.addDirty(found, f, row)
				}
			case !b.readValue(cells, f, row):
				b.addDirty(found, f, row)
			}
		}
		b.checkEntries(found, row)
		b.measureDates(x, learning)
		if b.table.Sparse {
			b.zeroAbsent(x, learning)
		}
		notes := dst.Notes(row - from)
		terms, keys := notes.Terms[:0], notes.Origin.Keys[:0]
		*notes = learner.Notes{Label: math.NaN(), Weight: 1, Task: b.taskOf(row, learning), Text: joinLines(texts, row)}
		if b.schema.Declared.Terms {
			notes.Terms = b.appendTerms(terms, row, x)
		}
		if b.sequence != nil && b.term.read(b.sequence.cells, row) {
			if b.schema.Declared.SequenceAsWritten && b.term.text != "" {
				b.sequenceName = b.term.text
			} else if b.sequenceName != string(b.term.key) {
				b.sequenceName = string(b.term.key)
			}
			notes.Sequence = b.sequenceName
		}
		if b.time != nil {
			notes.Time = b.Time(row)
		}
		if learning {
			notes.Weight, keys = b.Weight(row), b.appendKeys(keys, row, x)
		}
		notes.Origin.Keys = keys
	}
}

// Cell returns what a row has in one of the schema's columns, if the table has that.
func (b *Binding) Cell(column string, row int) string {
	for i := range b.fields {
		if f := &b.fields[i]; f.column != nil && f.column.name == column {
			return f.cells.Cell(row)
		}
	}
	return ""
}

// texts returns the fields that make up [Batch.Text], in the schema's order, so
// that the table's order does not matter.
func (b *Binding) texts() (texts []*field) {
	for i := range b.fields {
		if f := &b.fields[i]; b.schema.Declared.WholeText && f.column != nil && f.role == role.Text {
			texts = append(texts, f)
		}
	}
	slices.SortFunc(texts, func(f, g *field) int { return f.column.index - g.column.index })
	return texts
}

func joinLines(texts []*field, row int) (text string) {
	for _, f := range texts {
		switch more := cell.Trim(f.cells.Cell(row)); {
		case cell.Blank(more):
		case text == "":
			text = more
		default:
			text += "\n" + more
		}
	}
	return text
}

// clearRow makes every input missing, or zero if it counts words.
func (b *Binding) clearRow(x []float64) {
	for i := range x {
		x[i] = math.NaN()
	}
	for _, c := range b.schema.columns {
		if at := c.inputAt[role.Text]; at > 0 {
			clear(x[at-1:][:wordBuckets])
		}
	}
}

func (b *Binding) zeroAbsent(x []float64, learning bool) {
	for i, c := range b.schema.columns[:len(b.present)] {
		switch cells := c.cells(x); {
		case b.wide && c.role == role.Number && cells != nil && math.IsNaN(cells[0]):
			cells[0] = b.schema.inputs[c.inputAt[role.Number]-1].Absent() // as when a row of JSON leaves it out
		case b.present[i] || cells == nil:
		case c.role == role.Number:
			cells[0] = 0
		case c.role == role.Category:
			b.term.text, b.term.key = "", append(b.term.key[:0], '0')
			cells[0] = b.category(c, learning)
		}
	}
}

// category returns the index of the current term among c's categories.
func (b *Binding) category(c *column, learning bool) float64 {
	if !learning {
		return c.categories.index(&b.term, 0)
	}
	before := c.categories.size()
	index := c.categories.index(&b.term, b.schema.roomForNames())
	b.schema.categoryBytes += c.categories.size() - before
	return index
}

// hashWords marks the buckets into which the text's words fall.
func hashWords(buckets []float64, text string) {
	if cell.Blank(text) {
		return
	}
	for word := range cell.Words(text) {
		buckets[word%wordBuckets] = 1
	}
}

// unnamedTask is the task of a learned row whose task is blank.
const unnamedTask = "(none)"

func (b *Binding) taskOf(row int, learning bool) int {
	if b.schema.Declared.Task == "" || b.partial {
		return 0
	}
	named := b.task != nil && b.schema.tasks.read(&b.term, b.task.cells, row)
	if learning {
		if !named {
			b.term.text, b.term.key = unnamedTask, append(b.term.key[:0], unnamedTask...)
		}
		return b.schema.tasks.intern(&b.term)
	}
	if task, known := b.schema.tasks.find(&b.term); named && known {
		return task
	}
	return -1
}
