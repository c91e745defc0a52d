package schema

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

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
	var previous time.Time
	for row := first; row < b.Len() && dates+numbers < axisCells; row++ {
		moment, _ := f.written(row)
		if text := cell.Trim(f.cells.Cell(row)); moment.HasDate && cell.MayBeDay(text) {
			if !previous.IsZero() && previous.Month() == moment.Time.Month() && !previous.Equal(moment.Time) {
				return fmt.Errorf("%s: %s may be a month or a day without its year; write the year in full",
					b.place(f, row), fault.Quote(text))
			}
			previous = moment.Time
		}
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

// dated reports whether f's cells are read as dates.
func (b *Binding) dated(f *field) bool {
	return f.role == role.Time || f == b.labelTime && (b.time == nil || b.time.role == role.Time)
}

// Time returns a row's time, which is zero if it is blank or cannot be read.
func (b *Binding) Time(row int) learner.Time { return b.timeIn(b.time, row) }

// Times returns the value of each row's time, or NaN.
func (b *Binding) Times(rows int) []float64 {
	times := make([]float64, rows)
	for row := range times {
		if t := b.Time(row); t.IsZero() {
			times[row] = math.NaN()
		} else {
			times[row] = t.Value
		}
	}
	return times
}

// timeIn reads a cell of f in the form of the rows' times, and on their clock.
func (b *Binding) timeIn(f *field, row int) learner.Time {
	if f == nil || b.time == nil {
		return learner.Time{}
	}
	if b.time.role == role.Number {
		if v, _ := f.number(row); !math.IsNaN(v) {
			return learner.Time{Value: v, Form: learner.PlainTime}
		}
	} else if m, _ := f.written(row); m.HasDate {
		m = b.time.clock.local(m)
		return learner.TimeOf(m.Time.Add(m.Fraction), m.Zoned || b.time.clock.zoned())
	}
	return learner.Time{}
}

const secondsPerDay = 24 * secondsPerHour

// A label's date may precede its row's by a day, as their zones may differ. None comes 50 years after.
const earliestLabel, latestLabel = -secondsPerDay, 50 * 365 * secondsPerDay

// placeholders are what databases and spreadsheets write for no date.
var placeholders = []string{
	"0001-01-01", "1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01", "9999-01-01", "9999-12-31",
}

// labelTimeFault says why a row's label cannot have come at a time, if it cannot.
func (b *Binding) labelTimeFault(row int, t learner.Time) string {
	own := b.Time(row)
	switch wait := t.Value - own.Value; {
	case t.IsZero():
		return "is not a time like the rows' own"
	case own.IsZero():
	case wait < earliestLabel || wait < 0 && !t.IsDate():
		return "is before the row's own time, " + own.String()
	case wait > latestLabel && t.IsDate():
		return "is more than 50 years after the row's own time"
	}
	return ""
}

// isPlaceholder reports whether the time of a row's label stands for none.
func (b *Binding) isPlaceholder(row int, t learner.Time) bool {
	return t.IsDate() && (b.labelTimeFault(row, t) != "" || b.Time(row).IsZero()) &&
		slices.Contains(placeholders, t.Date().Format(time.DateOnly))
}

// LabelTime returns when a row's label became known, if the table says. A bare date stands for
// the end of its day, as the label may have come at any hour.
func (b *Binding) LabelTime(row int) learner.Time {
	t := b.timeIn(b.labelTime, row)
	if b.isPlaceholder(row, t) {
		return learner.Time{}
	}
	if t.IsDate() && math.Mod(t.Wall(), secondsPerDay) == 0 && (len(b.labelTime.cells.Text) == 0 ||
		!strings.Contains(b.labelTime.cells.Text[row], ":")) {
		t.Value += secondsPerDay - 1e-3
	}
	return t
}

// CheckDelay reports a delay that is not in the form of the rows' times.
func (b *Binding) CheckDelay(delay string, plain bool) error {
	if delay == "" || b.time == nil || plain == (b.time.role == role.Number) {
		return nil
	}
	row, holds, example := firstValue(b.time.cells), "a plain number", "3steps"
	if row == b.Len() {
		return nil
	}
	if plain {
		holds, example = "a date", "3d"
	}
	return fmt.Errorf("%s: %s is %s, which a delay of %s does not suit; give one such as %s (`delay`)",
		b.place(b.time, row), fault.Quote(b.time.cells.Cell(row)), holds, delay, example)
}

// CheckLabelTimes reports the first label that cannot be placed in time. To guess would let it be
// known too soon, so a cell may be blank, or a placeholder, only if optional.
func (b *Binding) CheckLabelTimes(optional bool) error {
	name := b.schema.Declared.LabelTime
	for row := 0; name != "" && row < b.Len(); row++ {
		if !b.teaches(row) {
			continue
		}
		f, t := b.labelTime, b.timeIn(b.labelTime, row)
		switch placeholder := b.isPlaceholder(row, t); {
		case f != nil && !placeholder && !cell.Blank(cell.Trim(f.cells.Cell(row))):
			if why := b.labelTimeFault(row, t); why != "" {
				return fmt.Errorf("%s: %s %s; correct it to when the label became known",
					b.place(f, row), fault.Quote(f.cells.Cell(row)), why)
			}
		case optional:
		case f == nil:
			return b.lacks(name, "add it, as the model takes from it when each label became known")
		case placeholder:
			return fmt.Errorf("%s: %s stands for no time; fill it in, or start again with a `delay` for such labels, "+
				"such as 30d", b.place(f, row), fault.Quote(f.cells.Cell(row)))
		default:
			return fmt.Errorf("%s: the label has no time; fill it in, or start again with a `delay` for such labels, "+
				"such as 30d", b.place(f, row))
		}
	}
	return nil
}

// TimeForm returns PlainTime if the rows' times are numbers, LocalTime if they are dates of any kind,
// and NoTime until one has been met.
func (s *Schema) TimeForm() learner.TimeForm {
	switch c := s.named(cell.Trim(s.Declared.Time)); {
	case c == nil || !c.axis || c.inputAt[c.role] == 0:
		return learner.NoTime
	case c.role == role.Number:
		return learner.PlainTime
	}
	return learner.LocalTime
}

// HistoryInput returns the index of an input that no column gives, which it adds if it is new.
// Encoding leaves such inputs missing.
func (s *Schema) HistoryInput(in learner.Input) int {
	in.History = true
	at := slices.Index(s.inputs, in)
	if at < 0 {
		at, s.inputs = len(s.inputs), append(s.inputs, in)
	}
	return at
}
