package accrete

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.com/accrete/internal/array"
	"example.com/accrete/internal/codec"
)

// pendingRows queues the rows that have been predicted but not yet learned.
type pendingRows struct {
	ring        []pendingRow
	head, count int
	size        int64
}

type pendingRow struct {
	x []float64
	rowNotes
}

func pendingRowSize(inputs int) int64 { return int64(8*inputs + 104) }

func (r *pendingRow) size() int64 { return pendingRowSize(len(r.x)) + int64(4*len(r.memo)+len(r.text)) }

func (q *pendingRows) len() int { return q.count }

func (q *pendingRows) at(i int) *pendingRow { return &q.ring[(q.head+i)%len(q.ring)] }

// push copies row i of b, and its memo if that leaves room for the rows to come.
func (q *pendingRows) push(b *Batch, i int, memo []float32, spec *Spec) {
	capacity := spec.Delay + spec.Batch
	if q.count == len(q.ring) {
		q.ring = slices.Concat(q.ring[q.head:], q.ring[:q.head], make([]pendingRow, min(q.count+1, capacity-q.count)))
		q.head = 0
	}
	row := q.at(q.count)
	row.x = append(slices.Grow(row.x[:0], b.width), trimAbsent(b.Row(i), b.schema.inputs)...)
	if q.size+int64(capacity-q.count)*pendingRowSize(len(row.x))+int64(4*len(memo)) > spec.pendingBudget() {
		row.memo, memo = nil, nil
	}
	memo = append(row.memo[:0], memo...)
	row.rowNotes = b.notes[i]
	row.memo, row.text = memo, strings.Clone(row.text)
	q.count++
	q.size += row.size()
}

// trimAbsent drops the trailing values that pop restores, since how many there are
// depends on how far the schema has read ahead.
func trimAbsent(x []float64, inputs []Input) []float64 {
	n := len(x)
	for n > 0 && cmp.Compare(x[n-1], inputs[n-1].Absent()) == 0 { // NaN equals NaN here
		n--
	}
	return x[:n]
}

func (q *pendingRows) dropMemos() {
	for i := range q.count {
		row := q.at(i)
		q.size -= int64(4 * len(row.memo))
		row.memo = nil
	}
}

// pop moves the oldest rows to dst, which is valid until the next push.
func (q *pendingRows) pop(dst *Batch, s *Schema, rows int) {
	dst.reset(s, rows)
	for i := range rows {
		row, x := q.at(i), dst.Row(i)
		for j := copy(x, row.x); j < len(x); j++ {
			x[j] = s.inputs[j].Absent()
		}
		dst.notes[i] = row.rowNotes
		q.size -= row.size()
	}
	q.head, q.count = (q.head+rows)%len(q.ring), q.count-rows
}

func (q *pendingRows) code(c *codec.Coder, s *Schema, spec *Spec) {
	usable := func(v float64) bool { return !(math.Abs(v) > maxNumber) }
	within := func(v float64, n int) bool { return math.IsNaN(v) || v >= 0 && v < float64(n) }
	rows := array.Tabulate(q.count, func(i int) pendingRow { return *q.at(i) })
	c.Version(1)
	codec.Slice(c, &rows, func(row *pendingRow) {
		c.Float64s(&row.x)
		c.Float64(&row.label)
		c.Float64(&row.weight)
		c.Index(&row.task, 0, max(1, len(s.tasks.names)))
		c.Float32s(&row.memo)
		c.String(&row.sequence)
		c.String(&row.text)
		c.Check(usable(row.label) && (s.goal.numeric() || within(row.label, len(s.classes.names))), "pending label")
		c.Check(s.goal != Count || !(row.label < 0), "pending count")
		c.Check(row.weight >= 0 && row.weight <= maxWeight && len(row.x) <= len(s.inputs), "pending row")
		for j := 0; j < len(row.x) && c.Decoded(); j++ {
			c.Check(usable(row.x[j]) && (!s.inputs[j].Categorical || within(row.x[j], maxCategories)), "pending cell")
		}
	})
	c.Check(len(rows) < spec.Delay+spec.Batch, "number of pending rows")
	if c.Decoded() {
		*q = pendingRows{ring: rows, count: len(rows)}
		for i := range rows {
			q.size += rows[i].size()
		}
	}
}
