package drift

import (
	"math"

	"example.com/accrete/internal/phrase"
	"example.com/accrete/internal/schema"
)

const (
	// A run is stuck only if it is this many times as long as any ordinary one, which allows for
	// a column that holds each day's value all day.
	runMargin = 3
	leastRun  = 16

	// A column whose runs are this long on average is nearly constant.
	constantRun = 10
)

// runs watches for how long a column repeats a value. Blanks do not end a run.
type runs struct {
	episode
	value  code
	length int64
	start  stamp

	// The ordinary runs. One value, such as zero, may have much longer ones than the rest.
	cells, count, rises int64
	longest, second     int64 // second is of the other values
	longestOf           code
}

func (c *column) checkRuns(k *check) {
	r, block := &c.runs, c.ring.block(0)
	from, began := 0, -1
	for ; r.open() && from < blockRows; from++ {
		if cell := block[from]; cell == r.value {
			block[from] = masked
		} else if cell > blank {
			r.end(k, c.entry(Normal, ofRuns, k.stamp(blockRows-from), 1, "varies again", ""))
			r.length = 0
			break
		}
	}
	value, length, cells, count, rises := r.value, r.length, int32(0), int32(0), int32(0)
	for i := from; i < blockRows; i++ {
		cell := block[i]
		if !cell.isValue() {
			if cell == unknown {
				value, length = unknown, 0
			}
			continue
		}
		same := cell == value
		if length > r.second && !same {
			r.record(value, length)
		}
		// Without branches, as a common value repeats at random.
		fresh := bit(!same)
		cells, count, rises = cells+1, count+fresh, rises+bit(cell > value)
		value, length, began = cell, length*int64(1-fresh)+1, max(began, int(fresh)*(i+1)-1)
	}
	r.value, r.length = value, length
	r.cells, r.count, r.rises = r.cells+int64(cells), r.count+int64(count), r.rises+int64(rises)
	if began >= 0 {
		r.start = k.stamp(blockRows - max(began, 0))
	}
	if c.runIsLong() && r.evidence() > k.evidence {
		c.stick(k)
	}
}

func (r *runs) record(value code, length int64) {
	switch {
	case value == r.longestOf:
		r.longest = max(r.longest, length)
	case length > r.longest:
		r.longest, r.second, r.longestOf = length, r.longest, value
	default:
		r.second = length
	}
}

// usual returns the longest ordinary run of the present value. A nearly constant column that
// settles on another has moved, and is no more stuck than it was.
func (r *runs) usual() int64 {
	if r.value == r.longestOf || r.cells-r.length >= constantRun*r.count {
		return r.longest
	}
	return r.second
}

func (c *column) runIsLong() bool {
	r := &c.runs
	return !r.open() && r.length >= max(leastRun, runMargin*r.usual()) && r.cells-r.length >= warmRows/2 &&
		r.second > 0 && !c.movesOn()
}

// evidence bounds the log-odds against the present run, if cells are independent: no value
// is likelier than the square root of the chance that two cells agree.
func (r *runs) evidence() float64 {
	const doubt = 4 // standard errors of the count
	changes := max(0, float64(r.count)-doubt*math.Sqrt(float64(r.count)))
	return -float64(r.length) / 2 * math.Log1p(-min(changes/float64(r.cells-r.length), 0.99))
}

// stick reports the present run, and keeps it out of the column's distribution.
func (c *column) stick(k *check) {
	r := &c.runs
	age := int(min(max(k.row-r.start.row+1+int64(k.padding), 1), ringRows))
	c.ring.mask(age)
	c.values.drop(blocksOf(age))
	r.cells -= r.length
	how := ", at " + c.show(k, r.value) + "; normally it stays the same for at most " +
		phrase.Counted(max(r.longest, 1), "row")
	if r.usual() < r.longest {
		how += " at " + c.show(k, r.longestOf) + ", and " + phrase.Whole(r.usual()) + " at any other value"
	}
	r.begin(k, c.entry(Stuck, ofRuns, r.start, 1, "stuck", how))
}

// wasConstant reports whether the column held one value for long, and has only just begun to vary.
func (c *column) wasConstant() bool {
	r := &c.runs
	return r.longest >= max(ringRows, r.cells-3*blockRows) && r.second < r.longest && !c.values.open()
}

// movesOn reports whether the column counts along with the stream, as a row number, a month or a countdown does.
func (c *column) movesOn() bool {
	const stepsPerTurn = 8
	r := &c.runs
	steps := r.count - 1 // the first value rises from nothing
	rises := min(r.rises-1, steps)
	turns := min(rises, steps-rises)
	return c.Reading == schema.AsNumber && c.role == input && (rises > 0 || steps > 2) &&
		stepsPerTurn*turns <= steps && turns*ringRows <= r.cells
}
