package accrete

import (
	"math"
	"slices"
	"time"

	"example.com/accrete/internal/cell"
)

// encode fills dst with rows [from, to), unlabelled. New categories are admitted
// only while learning.
func (b *binding) encode(dst *Batch, from, to int, learning bool, found *Findings) {
	dst.reset(b.schema, to-from)
	texts := b.texts()
	for row := from; row < to; row++ {
		x := dst.Row(row - from)
		b.clearRow(x)
		for i := range b.fields {
			f := &b.fields[i]
			if f.column == nil {
				continue
			}
			switch cells := f.column.cells(x); {
			case cells == nil, b.wantsText && f.role == roleText:
			case f.role == roleCategory:
				if b.term.read(f.cells, row) {
					cells[0] = b.category(f.column, learning)
				}
			case f.role == roleText:
				hashWords(cells, cell.Trim(f.cells.Cell(row)))
			case !b.readValue(cells, f, row):
				found.addDirty(b, f, row)
			}
		}
		if b.table.Sparse {
			b.zeroAbsent(x, learning)
		}
		dst.notes[row-from] = rowNotes{label: math.NaN(), weight: 1, task: b.taskOf(row, learning), text: joinLines(texts, row)}
		if b.sequence != nil && b.term.read(b.sequence.cells, row) {
			if b.sequenceName != string(b.term.key) {
				b.sequenceName = string(b.term.key)
			}
			dst.notes[row-from].sequence = b.sequenceName
		}
		if len(b.table.Weights) > 0 {
			dst.notes[row-from].weight = b.table.Weights[row]
		}
	}
}

// texts returns the fields that make up [Batch.Text], in the schema's order, so
// that the table's order does not matter.
func (b *binding) texts() (texts []*field) {
	for i := range b.fields {
		if f := &b.fields[i]; b.wantsText && f.column != nil && f.role == roleText {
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
func (b *binding) clearRow(x []float64) {
	fillNaN(x)
	for _, c := range b.schema.columns {
		if at := c.inputAt[roleText]; at > 0 {
			clear(x[at-1:][:wordBuckets])
		}
	}
}

func (b *binding) zeroAbsent(x []float64, learning bool) {
	for i, c := range b.schema.columns[:len(b.present)] {
		switch cells := c.cells(x); {
		case b.present[i] || cells == nil:
		case c.role == roleNumber:
			cells[0] = 0
		case c.role == roleCategory:
			b.term.text, b.term.key = "", append(b.term.key[:0], '0')
			cells[0] = b.category(c, learning)
		}
	}
}

// category returns the index of the current term among c's categories.
func (b *binding) category(c *column, learning bool) float64 {
	if !learning {
		return c.categories.index(&b.term, 0)
	}
	before := c.categories.size()
	index := c.categories.index(&b.term, b.spec.categoryBudget()-b.schema.categoryBytes)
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

// readValue writes a number, boolean or time to dst, NaN if there is none, and
// reports whether the cell was clean. It passes over other roles.
func (b *binding) readValue(dst []float64, f *field, row int) (clean bool) {
	switch {
	case b.numeric(f):
		dst[0], clean = f.number(row)
		if f.role == roleTarget && b.goal == Count && dst[0] < 0 {
			dst[0], clean = math.NaN(), false
		}
	case f.role == roleBoolean:
		dst[0], clean = f.boolean(row)
	case f.role == roleTime:
		clean = f.time(dst, row)
	default:
		clean = true
	}
	return clean
}

func (f *field) number(row int) (v float64, clean bool) {
	if len(f.cells.Numbers) > 0 {
		v = f.cells.Numbers[row]
	} else {
		text := cell.Trim(f.cells.Cell(row))
		if v, _, clean = cell.Number(text, f.decimal.alternate); !clean {
			return math.NaN(), cell.Blank(text) && !cell.NotANumber(text)
		}
	}
	if math.Abs(v) > maxNumber {
		return math.NaN(), false
	}
	return v, true
}

func (f *field) boolean(row int) (v float64, clean bool) {
	if len(f.cells.Text) > 0 {
		if truth, ok := cell.Bool(cell.Trim(f.cells.Text[row])); ok {
			return float64(count(truth)), true
		}
	}
	if v, clean = f.number(row); v == 0 || v == 1 || math.IsNaN(v) {
		return v, clean
	}
	return math.NaN(), false
}

// time writes the hour, the weekday from Monday and the month.
func (f *field) time(dst []float64, row int) (clean bool) {
	dst[0], dst[1], dst[2] = math.NaN(), math.NaN(), math.NaN()
	var moment cell.Moment
	if len(f.cells.Times) > 0 {
		if moment = (cell.Moment{Time: f.cells.Times[row], HasDate: true}); moment.Time.IsZero() {
			return true
		}
	} else {
		text := cell.Trim(f.cells.Cell(row))
		if moment, clean = cell.Time(text, f.dateOrder.alternate); !clean {
			return cell.Blank(text)
		}
	}
	// Seconds are dropped, as many spellings drop them.
	hour, minute, _ := moment.Time.Clock()
	dst[0] = float64(hour) + float64(minute)/60
	if moment.HasDate {
		dst[1], dst[2] = float64((moment.Time.Weekday()+7-time.Monday)%7), float64(moment.Time.Month())
	}
	return true
}

// unnamedTask is the task of a learned row whose task is blank.
const unnamedTask = "(none)"

func (b *binding) taskOf(row int, learning bool) int {
	if b.spec.Task == "" {
		return 0
	}
	named := b.task != nil && b.term.read(b.task.cells, row)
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

// labels appends each row's target to dst, adding new classes to classes.
func (b *binding) labels(dst []float64, classes *vocabulary, found *Findings) []float64 {
	for row := range b.table.Len() {
		dst = append(dst, math.NaN())
		switch {
		case b.target == nil:
		case b.goal.numeric():
			if !b.readValue(dst[len(dst)-1:], b.target, row) {
				found.addDirty(b, b.target, row)
			}
		case b.term.read(b.target.cells, row):
			dst[len(dst)-1] = float64(classes.intern(&b.term))
		}
	}
	return dst
}
