// Package waiting holds rows until their labels are due. However many there are, it loses none and
// keeps to its budget: those that are due last wait in temporary files.
package waiting

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/history"
	"example.com/accrete/internal/schema"
	"example.com/accrete/internal/spill"
)

// A block takes at most this share of the budget, so that several can be read back at once.
const blockShare = 128

const blockBytes = 64 // of what stays in memory

// A Key is a row's place in a queue.
type Key struct {
	Due    float64 // when its label becomes known
	Number int64   // in the stream, from 1
}

// Start is before every row.
var Start = Key{Due: math.Inf(-1)}

// Compare orders keys.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Due, other.Due), cmp.Compare(k.Number, other.Number))
}

// A Row is one that waits.
type Row struct {
	Key
	history.Row
}

func (r *Row) size() int64 { return r.Size() + 48 }

func byKey(r *Row, k Key) int { return r.Compare(k) }

// A Queue gives rows back in the order of their keys. Only Push, Pop, Clear and decoding change it.
type Queue struct {
	Budget int64 // in bytes
	Schema *schema.Schema

	rows   []*Row  // in memory, in order
	blocks []block // on the shelf, in the order of their first rows
	shelf  spill.Shelf

	count       int
	size, total int64 // of the rows in memory, and of all
}

// A block is some rows in order.
type block struct {
	first, last Key
	spill.Shelved
}

// Len returns the number of rows.
func (q *Queue) Len() int { return q.count }

// Size returns roughly how many bytes of memory the queue takes.
func (q *Queue) Size() int64 { return q.size + int64(blockBytes*len(q.blocks)) }

// Clear drops every row.
func (q *Queue) Clear() { *q = Queue{Budget: q.Budget, Schema: q.Schema} }

// First returns the least key, if the queue is not empty.
func (q *Queue) First() (first Key, ok bool) {
	if len(q.blocks) > 0 && precedes(q.blocks[0], q.rows) {
		return q.blocks[0].first, true
	}
	if len(q.rows) == 0 {
		return Key{}, false
	}
	return q.rows[0].Key, true
}

func precedes(b block, rows []*Row) bool { return len(rows) == 0 || b.first.Compare(rows[0].Key) < 0 }

// Push takes a row, which gets a copy of the memo while all the rows would fit the budget. It
// keeps the row even if it fails.
func (q *Queue) Push(row *Row, memo []float32) error {
	if len(memo) > 0 && q.total+row.size()+int64(4*len(memo)) <= q.Budget {
		row.Memo = slices.Clone(memo)
	}
	at, _ := slices.BinarySearchFunc(q.rows, row.Key, byKey)
	q.rows = slices.Insert(q.rows, at, row)
	q.count, q.size, q.total = q.count+1, q.size+row.size(), q.total+row.size()
	if q.Size() <= q.Budget || q.size <= q.Budget/2 {
		return nil
	}
	return q.shelve()
}

// shelve moves out the rows that are due last, until the rest take a quarter of the budget.
func (q *Queue) shelve() error {
	for q.size > q.Budget/4 {
		from, size := len(q.rows), int64(0)
		for ; from > 0 && size <= q.Budget/blockShare; from-- {
			size += q.rows[from-1].size()
		}
		rows := q.rows[from:]
		var data bytes.Buffer
		_ = codec.Encode(&data, func(c *codec.Coder) { q.codeRows(c, &rows) }) // a buffer takes anything
		shelved, err := q.shelf.Put(data.Bytes())
		if err != nil {
			return err
		}
		b := block{rows[0].Key, rows[len(rows)-1].Key, shelved}
		at, _ := slices.BinarySearchFunc(q.blocks, b.first, func(b block, k Key) int { return b.first.Compare(k) })
		q.blocks, q.rows, q.size = slices.Insert(q.blocks, at, b), slices.Delete(q.rows, from, len(q.rows)), q.size-size
	}
	return nil
}

func (q *Queue) read(b block) (rows []*Row, err error) {
	data, err := b.Read()
	if err != nil {
		return nil, err
	}
	err = codec.Decode(bytes.NewReader(data), int64(len(data)), func(c *codec.Coder) { q.codeRows(c, &rows) })
	return rows, err
}

// merged returns the rows of two lists that are in order.
func merged(a, b []*Row) []*Row {
	all := make([]*Row, 0, len(a)+len(b))
	for _, row := range b {
		before, _ := slices.BinarySearchFunc(a, row.Key, byKey)
		all, a = append(append(all, a[:before]...), row), a[before:]
	}
	return append(all, a...)
}

// Pop removes the first row. The queue must have one.
func (q *Queue) Pop() (*Row, error) {
	if len(q.blocks) > 0 && precedes(q.blocks[0], q.rows) {
		rows, err := q.read(q.blocks[0])
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			q.size += row.size()
		}
		q.blocks[0], q.blocks, q.rows = block{}, q.blocks[1:], merged(q.rows, rows)
	}
	row := q.rows[0]
	q.rows[0], q.rows = nil, q.rows[1:]
	q.count, q.size, q.total = q.count-1, q.size-row.size(), q.total-row.size()
	return row, nil
}

// Each visits in order the rows that follow a key, until visit returns false.
func (q *Queue) Each(after Key, visit func(*Row) bool) error {
	following := func(rows []*Row) []*Row {
		at, _ := slices.BinarySearchFunc(rows, Key{after.Due, after.Number + 1}, byKey)
		return rows[at:]
	}
	rows, blocks := following(q.rows), q.blocks
	for len(rows)+len(blocks) > 0 {
		switch {
		case len(blocks) > 0 && blocks[0].last.Compare(after) <= 0:
			blocks = blocks[1:]
		case len(blocks) > 0 && precedes(blocks[0], rows):
			more, err := q.read(blocks[0])
			if err != nil {
				return err
			}
			rows, blocks = merged(rows, following(more)), blocks[1:]
		case visit(rows[0]):
			rows = rows[1:]
		default:
			return nil
		}
	}
	return nil
}

func (q *Queue) codeRows(c *codec.Coder, rows *[]*Row) {
	codec.Slice(c, rows, func(row **Row) { codec.Pointer(c, row, func(r *Row) { q.codeRow(c, r) }) })
}

func (q *Queue) codeRow(c *codec.Coder, r *Row) {
	c.Finite(&r.Due)
	c.Count(&r.Number)
	r.Code(c, q.Schema, history.Version)
}

// Code encodes the rows, or decodes them into an empty queue. The stream has had so many.
func (q *Queue) Code(c *codec.Coder, rows int64) {
	count := int64(q.count)
	if c.Count(&count); !c.Decoded() {
		c.Abort(q.Each(Start, func(r *Row) bool { q.codeRow(c, r); return true }))
		return
	}
	c.Check(count <= rows, "number of waiting rows")
	for last := Start; count > 0 && c.Decoded(); count-- {
		row := new(Row)
		q.codeRow(c, row)
		if c.Check(row.Compare(last) > 0 && row.Number > 0 && row.Number <= rows, "waiting row"); c.Decoded() {
			c.Abort(q.Push(row, nil))
		}
		last = row.Key
	}
}
