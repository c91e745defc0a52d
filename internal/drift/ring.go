package drift

import (
	"math"
	"strconv"

	"example.com/accrete/internal/cell"
)

const (
	blockRows  = 50 // between tests, so that a file of 100 rows gets a whole block of its own
	windows    = 4  // of 1, 2, 4 and 8 blocks
	ringBlocks = 1 << (windows - 1)
	ringRows   = ringBlocks * blockRows
)

// A code stands for a cell: a category's index, or a float32 whose bits are so arranged that
// codes are in the order of their numbers.
type code int32

// No number has these codes.
const (
	masked  code = math.MinInt32 + iota // it counts in no test
	blank                               // or unreadable
	unknown                             // a category that has no index
)

func (c code) isValue() bool { return c > unknown }

func codeOf(v float64) code {
	if math.Abs(v) > math.MaxFloat32 {
		v = math.Copysign(math.MaxFloat32, v)
	}
	bits := code(math.Float32bits(float32(v) + 0)) // which turns -0 into 0
	return bits ^ bits>>31&math.MaxInt32
}

// magnitude returns the bits of the number's size, which rise by 1<<23 as that doubles.
func (c code) magnitude() int64 { return int64(c ^ c>>31) }

func (c code) number() float64 { return float64(math.Float32frombits(uint32(c ^ c>>31&math.MaxInt32))) }

// spelled shows a number to so many significant digits, or with all if that is -1.
func (c code) spelled(digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(c.number(), 'g', digits, 32), 64)
	return cell.FormatNumber(rounded)
}

// A ring holds a column's latest cells. It is read only when a block has just been completed.
type ring struct {
	cells [ringRows]code
	end   int // of the latest block
}

// back returns the cell of so many rows before the latest.
func (r *ring) back(rows int) code { return r.cells[(r.end-1-rows+ringRows)%ringRows] }

// block returns the cells of so many blocks before the latest, in their order.
func (r *ring) block(blocks int) []code {
	return r.cells[(r.end-(blocks+1)*blockRows+ringRows)%ringRows:][:blockRows]
}

// next returns the cells of the block that is being filled.
func (r *ring) next() []code { return r.block(ringBlocks - 1) }

func (r *ring) advance() { r.end = (r.end + blockRows) % ringRows }

// values returns those of the rows that are from up to to rows back.
func (r *ring) values(from, to int) []code {
	values := make([]code, 0, max(0, to-from))
	for back := from; back < to; back++ {
		if c := r.back(back); c.isValue() {
			values = append(values, c)
		}
	}
	return values
}

// mask hides the values among the latest rows.
func (r *ring) mask(rows int) {
	for back := range min(rows, ringRows) {
		if c := &r.cells[(r.end-1-back+ringRows)%ringRows]; c.isValue() {
			*c = masked
		}
	}
}

func fill(cells []code, with code) {
	for i := range cells {
		cells[i] = with
	}
}
