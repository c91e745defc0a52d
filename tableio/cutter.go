package tableio

import (
	"fmt"

	"example.com/accrete"
)

// A cutter decides where one table ends and the next begins. All formats share
// it, so that the same rows are cut at the same places.
type cutter struct {
	job *job

	// take returns the waiting rows, of which there are the given number, as a
	// table, and forgets them.
	take func(rows int) *accrete.Table

	lines     []int
	bytes     int
	delivered bool
}

// longBytes returns what a cell of this size counts towards tableBytes.
func longBytes(size int) int {
	if size <= shortCell {
		return 0
	}
	return size
}

func (c *cutter) rows() int { return len(c.lines) }

func (c *cutter) mostCells() int {
	if c.delivered {
		return tableCells
	}
	return firstTableCells
}

// makeRoom cuts if one more row would overfill a table of this many columns.
func (c *cutter) makeRoom(columns int) error {
	cells := (c.rows() + 1) * columns
	switch {
	case c.job.whole && cells-columns > c.job.opts.maxCells():
		return fmt.Errorf("there are more than %d cells, which is the limit for one table; give the rows in parts", c.job.opts.maxCells())
	case !c.job.whole && (c.rows() >= tableRows || cells > c.mostCells() || c.bytes >= tableBytes):
		return c.cut()
	}
	return nil
}

// endRow counts a row that has just been stored.
func (c *cutter) endRow(line, columns, longBytes int) error {
	c.lines = append(c.lines, line)
	c.bytes += longBytes
	return c.makeRoom(columns)
}

// cut delivers the waiting rows, if there are any.
func (c *cutter) cut() error {
	if c.rows() == 0 {
		return nil
	}
	return c.deliver()
}

// finish delivers the last rows, or the bare columns if there never were any.
func (c *cutter) finish() error {
	if c.delivered {
		return c.cut()
	}
	return c.deliver()
}

func (c *cutter) deliver() error {
	t := c.take(c.rows())
	t.Lines = c.lines
	c.lines, c.bytes, c.delivered = make([]int, 0, c.rows()), 0, true
	return c.job.deliver(t)
}
