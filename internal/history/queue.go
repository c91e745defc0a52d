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

	ring        []Row
	head, count int
	size        int64
}

// A Row is an encoded row that waits to be learned.
type Row struct {
	X []float64 // which may stop short
	learner.Notes
}

func rowSize(inputs int) int64 { return int64(8*inputs + 104) }

// Size returns roughly how many bytes r takes.
func (r *Row) Size() int64 {
	return rowSize(len(r.X)) + int64(4*len(r.Memo)+len(r.Text)+learner.TermBytes*len(r.Terms)) +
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
	if need := int64(q.Delay+q.Batch-1) * rowSize(inputs); need > q.Budget {
		return fmt.Errorf("rows that wait for their labels or their batch would take %d bytes, "+
			"over an eighth of the memory budget; lower `delay` or `batch`, or raise `max_memory`", need)
	}
	return nil
}

func (q *Queue) at(i int) *Row { return &q.ring[(q.head+i)%len(q.ring)] }

// All yields the rows, oldest first. Their inputs may stop short.
func (q *Queue) All() iter.Seq2[[]float64, learner.Notes] {
	return func(yield func([]float64, learner.Notes) bool) {
		for i := range q.count {
			if !yield(q.at(i).X, q.at(i).Notes) {
				return
			}
		}
	}
}

// Push copies row i of b, and its memo if that leaves room for the rows to come.
func (q *Queue) Push(b *learner.Batch, i int, memo []float32) {
	row := q.next()
	if row.Set(b, i); q.size+int64(q.Room())*rowSize(len(row.X))+int64(4*len(memo)) > q.Budget {
		row.Memo, memo = nil, nil
	}
	row.Memo = append(row.Memo, memo...)
	q.count++
	q.size += row.Size()
}

// Add appends a row, even if there is no room. It shares the row's memory, which a later Push
// would reuse.
func (q *Queue) Add(row *Row) {
	*q.next() = *row
	q.count++
	q.size += row.Size()
}

// next returns the place after the last row.
func (q *Queue) next() *Row {
	if q.count == len(q.ring) {
		more := q.count + 1
		if q.Room() > 0 {
			more = min(more, q.Room())
		}
		q.ring, q.head = slices.Concat(q.ring[q.head:], q.ring[:q.head], make([]Row, more)), 0
	}
	return q.at(q.count)
}

// Clone returns a queue that shares the rows' memory, and may only be given more by Add.
func (q *Queue) Clone() Queue {
	c := *q
	c.ring = slices.Clone(q.ring)
	return c
}

// Set makes r a copy of row i of b, without a memo. It reuses r's memory.
func (r *Row) Set(b *learner.Batch, i int) {
	r.X = append(slices.Grow(r.X[:0], len(b.Row(i))), trimAbsent(b.Row(i), b.Schema().Inputs())...)
	memo, terms := r.Memo[:0], append(r.Terms[:0], b.Terms(i)...)
	keys := append(r.Origin.Keys[:0], b.Notes(i).Origin.Keys...)
	r.Notes = *b.Notes(i)
	r.Memo, r.Terms, r.Origin.Keys, r.Text = memo, terms, keys, strings.Clone(r.Text)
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
		for j := copy(x, row.X); j < len(x); j++ {
			x[j] = inputs[j].Absent()
		}
		*dst.Notes(i) = row.Notes
		q.size -= row.Size()
	}
	q.head, q.count = (q.head+rows)%len(q.ring), q.count-rows
}

// Code encodes or decodes the rows, which must suit s.
func (q *Queue) Code(c *codec.Coder, s *schema.Schema) {
	rows, version := slices.Concat(q.ring[q.head:], q.ring[:q.head])[:q.count], c.Version(Version)
	codec.Slice(c, &rows, func(row *Row) { row.Code(c, s, version) })
	c.Check(len(rows) < q.Delay+q.Batch, "number of pending rows")
	if c.Decoded() {
		q.ring, q.count = rows, len(rows)
		for i := range rows {
			q.size += rows[i].Size()
		}
	}
}

// Version is that of the format in which rows are written.
const Version = 2

// Code encodes or decodes a row, which must suit s.
func (r *Row) Code(c *codec.Coder, s *schema.Schema, version int) {
	usable := func(v float64) bool { return !(math.Abs(v) > cell.MaxNumber) }
	within := func(v float64, n int) bool { return math.IsNaN(v) || v >= 0 && v < float64(n) }
	inputs := s.Inputs()
	c.Float64s(&r.X)
	c.Float64(&r.Label)
	c.Float64(&r.Weight)
	c.Index(&r.Task, 0, max(1, len(s.Tasks())))
	c.Float32s(&r.Memo)
	c.String(&r.Sequence)
	c.String(&r.Text)
	if version > 1 {
		learner.CodeTerms(c, &r.Terms)
		learner.CodeTime(c, &r.Time)
		learner.CodeOrigin(c, &r.Origin)
	}
	c.Check(usable(r.Label) && (s.Goal.Numeric() || within(r.Label, len(s.Classes()))), "pending label")
	c.Check(s.Goal != learner.Count || !(r.Label < 0), "pending count")
	c.Check(r.Weight >= 0 && r.Weight <= learner.MaxWeight && len(r.X) <= len(inputs), "pending row")
	for j := 0; j < len(r.X) && c.Decoded(); j++ {
		c.Check(usable(r.X[j]) && (!inputs[j].Categorical || within(r.X[j], len(s.Categories(j)))), "pending cell")
	}
}
