package schema

import (
	"fmt"
	"math"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
)

// axisCells is how many of its first cells decide what a column of times holds.
const axisCells = 200

// planAxis decides, by its first cells, whether the column of times has dates or plain numbers.
// Numbers are dates only if most are such as 20250403, 202504 or Unix time: a spreadsheet's count
// of days looks like any other count.
func (b *Binding) planAxis() error {
	f := b.time
	if f == nil || f.role != role.Time || f.column.inputAt[role.Time] > 0 || b.Len() == 0 {
		return nil
	}
	const greatestSerial = 1e5
	first, dates, numbers := firstValue(f.cells), 0, 0
	for row := first; row < b.Len() && dates+numbers < axisCells; row++ {
		moment, _ := f.written(row)
		v, _, isNumber := cell.Number(cell.Trim(f.cells.Cell(row)), false)
		if isNumber && (!moment.HasDate || v < greatestSerial) {
			numbers++
		} else if moment.HasDate {
			dates++
		}
	}
	switch {
	case first == b.Len():
	case dates+numbers == 0:
		return fmt.Errorf("%s: %s cannot place a row in time; use dates, such as 2025-04-03 14:05, or numbers, "+
			"or name another column (`time`)", b.place(f, first), fault.Quote(f.cells.Cell(first)))
	case 10*numbers > dates:
		f.role = role.Number
	}
	return nil
}

// Time returns a row's time, which is zero if it is blank or cannot be read.
func (b *Binding) Time(row int) learner.Time { return b.time.timeAt(row) }

func (f *field) timeAt(row int) learner.Time {
	if f == nil {
		return learner.Time{}
	}
	if f.role == role.Number {
		if v, _ := f.number(row); !math.IsNaN(v) {
			return learner.Time{Value: v, Form: learner.PlainTime}
		}
	} else if m, _ := f.moment(row); m.HasDate {
		return learner.TimeOf(m.Time.Add(m.Fraction), m.Zoned || f.clock.zoned())
	}
	return learner.Time{}
}
