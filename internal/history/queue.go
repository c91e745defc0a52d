package history

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/schema"
	"example.com/accrete/learner"
)

// A Queue holds the rows that have been predicted but not yet learned.
type Queue struct {
	Delay, Batch int   // each label is due so many rows late, and so many are learned at once
	Budget       int64 // in bytes

	ring        []pendingRow
	head, count int
	size        int64
}

type pendingRow struct {
	x []float64
	learner.Notes
}

func pendingRowSize(inputs int) int64 { return int64(8*inputs + 104) }

func (r *pendingRow) size() int64 {
	return pendingRowSize(len(r.x)) + int64(4*len(r.Memo)+len(r.Text)+learner.TermBytes*len(r.Terms)) +
		int64(learner.KeyBytes*len(r.Origin.Keys))
}

// Len returns the number of rows that wait.
func (q *Queue) Len() int { return q.count }

// Room returns how many more rows can wait before some must be learned.
func (q *Queue) Room() int { return q.Delay + q.Batch - q.count }

// Size returns roughly how many bytes the rows take.
func (q *Queue) Size() int64 { return q.size }

// CheckWidth reports whether rows of so many inputs would not fit the budget.
func (q *Queue) CheckWidth(inputs int) error {
	if need := int64(q.Delay+q.Batch-1) * pendingRowSize(inputs); need > q.Budget {
		return fmt.Errorf("rows that wait for their labels or their batch would take %d bytes, "+
			"over an eighth of the memory budget; lower `delay` or `batch`, or raise `max_memory`", need)
	}
	return nil
}

func (q *Queue) at(i int) *pendingRow { return &q.ring[(q.head+i)%len(q.ring)] }

// All yields the rows, oldest first. Their inputs may stop short.
func (q *Queue) All() iter.Seq2[[]float64, learner.Notes] {
	return func(yield func([]float64, learner.Notes) bool) {
		for i := range q.count {
			if !yield(q.at(i).x, q.at(i).Notes) {
				return
			}
		}
	}
}

// Push copies row i of b, and its memo if that leaves room for the rows to come.
func (q *Queue) Push(b *learner.Batch, i int, memo []float32) {
	if q.count == len(q.ring) {
		q.ring = slices.Concat(q.ring[q.head:], q.ring[:q.head], make([]pendingRow, min(q.count+1, q.Room())))
		q.head = 0
	}
	row := q.at(q.count)
	row.x = append(slices.Grow(row.x[:0], len(b.Row(i))), trimAbsent(b.Row(i), b.Schema().Inputs())...)
	if q.size+int64(q.Room())*pendingRowSize(len(row.x))+int64(4*len(memo)) > q.Budget {
		row.Memo, memo = nil, nil
	}
	memo = append(row.Memo[:0], memo...)
	terms := append(row.Terms[:0], b.Terms(i)...)
	keys := append(row.Origin.Keys[:0], b.Notes(i).Origin.Keys...)
	row.Notes = *b.Notes(i)
	row.Memo, row.Terms, row.Origin.Keys, row.Text = memo, terms, keys, strings.Clone(row.Text)
	q.count++
	q.size += row.size()
}

// trimAbsent drops the trailing values that Pop restores, since how many there are
// depends on how far the schema has read ahead.
func trimAbsent(x []float64, inputs []learner.Input) []float64 {
	n := len(x)
	for n > 0 && cmp.Compare(x[n-1], inputs[n-1].Absent()) == 0 { // NaN equals NaN here
		n--
	}
	return x[:n]
}

// DropMemos forgets what a learner that has been replaced noted of the rows.
func (q *Queue) DropMemos() {
	for i := range q.count {
		row := q.at(i)
		q.size -= int64(4 * len(row.Memo))
		row.Memo = nil
	}
}

// Pop moves the oldest rows to dst, which is valid until the next Push.
func (q *Queue) Pop(dst *learner.Batch, s *learner.Schema, rows int) {
	dst.Reset(s, rows)
	inputs := s.Inputs()
	for i := range rows {
		row, x := q.at(i), dst.Row(i)
		for j := copy(x, row.x); j < len(x); j++ {
			x[j] = inputs[j].Absent()
		}
		*dst.Notes(i) = row.Notes
		q.size -= row.size()
	}
	q.head, q.count = (q.head+rows)%len(q.ring), q.count-rows
}

// Code encodes or decodes the rows, which must suit s.
func (q *Queue) Code(c *codec.Coder, s *schema.Schema) {
	usable := func(v float64) bool { return !(math.Abs(v) > cell.MaxNumber) }
	within := func(v float64, n int) bool { return math.IsNaN(v) || v >= 0 && v < float64(n) }
	rows, inputs := slices.Concat(q.ring[q.head:], q.ring[:q.head])[:q.count], s.Inputs()
	version := c.Version(2)
	codec.Slice(c, &rows, func(row *pendingRow) {
		c.Float64s(&row.x)
		c.Float64(&row.Label)
		c.Float64(&row.Weight)
		c.Index(&row.Task, 0, max(1, len(s.Tasks())))
		c.Float32s(&row.Memo)
		c.String(&row.Sequence)
		c.String(&row.Text)
		if version > 1 {
			learner.CodeTerms(c, &row.Terms)
			learner.CodeTime(c, &row.Time)
			learner.CodeOrigin(c, &row.Origin)
		}
		c.Check(usable(row.Label) && (s.Goal.Numeric() || within(row.Label, len(s.Classes()))), "pending label")
		c.Check(s.Goal != learner.Count || !(row.Label < 0), "pending count")
		c.Check(row.Weight >= 0 && row.Weight <= learner.MaxWeight && len(row.x) <= len(inputs), "pending row")
		for j := 0; j < len(row.x) && c.Decoded(); j++ {
			c.Check(usable(row.x[j]) && (!inputs[j].Categorical || within(row.x[j], len(s.Categories(j)))), "pending cell")
		}
	})
	c.Check(len(rows) < q.Delay+q.Batch, "number of pending rows")
	if c.Decoded() {
		q.ring, q.count = rows, len(rows)
		for i := range rows {
			q.size += rows[i].size()
		}
	}
}
