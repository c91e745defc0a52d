package schema

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// readValue writes a number or boolean to dst, NaN if there is none, and reports
// whether the cell was clean. It only checks a time, and passes over other roles.
func (b *Binding) readValue(dst []float64, f *field, row int) (clean bool) {
	switch {
	case b.numeric(f):
		dst[0], clean = f.number(row)
		if f.role == role.Target && b.Goal == learner.Count && dst[0] < 0 {
			dst[0], clean = math.NaN(), false
		}
	case f.role == role.Boolean:
		dst[0], clean = f.boolean(row)
	case f.role == role.Time:
		_, clean = f.written(row)
	default:
		clean = true
	}
	return clean
}

func (f *field) number(row int) (v float64, clean bool) {
	var unit *cell.Unit
	if len(f.cells.Numbers) > 0 {
		v = f.cells.Numbers[row]
	} else {
		text := cell.Trim(f.cells.Cell(row))
		if f.truths {
			if truth, ok := cell.Truth(text); ok {
				return float64(count(truth)), true
			}
		}
		if v, _, unit, clean = cell.Amount(text, f.decimal.alternate); !clean {
			return math.NaN(), cell.Blank(text) && !cell.NotANumber(text)
		}
	}
	if unit = cmp.Or(unit, f.headerUnit); unit != nil && !math.IsNaN(v) {
		f.unit = cmp.Or(f.unit, unit)
		if v, clean = unit.Convert(v, f.unit); !clean {
			return math.NaN(), false
		}
	}
	if math.Abs(v) > cell.MaxNumber {
		return math.NaN(), false
	}
	return v, true
}

func (f *field) boolean(row int) (v float64, clean bool) {
	if len(f.cells.Text) > 0 {
		if truth, ok := cell.Truth(cell.Trim(f.cells.Text[row])); ok {
			return float64(count(truth)), true
		}
	}
	if v, clean = f.number(row); v == 0 || v == 1 || math.IsNaN(v) {
		return v, clean
	}
	return math.NaN(), false
}

// A later year of birth was written with two digits, and is of the century before. It is
// fixed so that no model depends on the day on which it is made.
const lastBirthYear = 2035

// written returns a cell's time as it is written, which is zero if there is none.
func (f *field) written(row int) (moment cell.Moment, clean bool) {
	if len(f.cells.Times) > 0 {
		at := f.cells.Times[row]
		given := !at.IsZero()
		return cell.Moment{Time: at, HasDate: given, Zoned: given && at.Location() != cell.NoZone}, true
	}
	text := cell.Trim(f.cells.Cell(row))
	if moment, clean = cell.Time(text, f.dateOrder.alternate); clean {
		if moment.Time.Year() > lastBirthYear && cell.NamesBirth(cell.Trim(f.cells.Name)) {
			moment.Time = moment.Time.AddDate(-100, 0, 0)
		}
		return moment, true
	}
	if f.column != nil && f.column.axis || f.role == role.LabelTime {
		if moment, clean = cell.Period(text); clean {
			return moment, true
		}
	}
	if v, _, ok := cell.Number(text, false); ok {
		return cell.TimeOfNumber(v)
	}
	return cell.Moment{}, cell.Blank(text)
}

// moment returns a cell's time on its column's clock.
func (f *field) moment(row int) (cell.Moment, bool) {
	moment, clean := f.written(row)
	return f.clock.local(moment), clean
}

// writeTime writes those of the [timeParts] that the moment has. Weekdays count from Monday.
func writeTime(dst []float64, moment cell.Moment) {
	if moment.HasDate {
		dst[1], dst[2] = float64((moment.Time.Weekday()+7-time.Monday)%7), float64(moment.Time.Month())
	}
	if moment.HasDate || !moment.Time.IsZero() {
		dst[0] = hourOf(moment.Time)
	}
}

// fits reports whether the cell is clean.
func (b *Binding) fits(f *field, row int) bool {
	var scratch [1]float64
	return b.readValue(scratch[:], f, row)
}

// Findings returns what is amiss in the table.
func (b *Binding) Findings() table.Findings {
	found := table.Findings{Absent: b.Absent(), Unlike: b.accepted}
	b.noteStrays(&found)
	for row := range b.Len() {
		for i := range b.fields {
			if f := &b.fields[i]; !b.fits(f, row) {
				b.addDirty(&found, f, row)
			}
		}
		b.checkEntries(&found, row)
	}
	return found
}

// CheckCells reports the first dirty cell, if strict.
func (b *Binding) CheckCells(strict bool) error {
	if strict {
		if dirty := b.Findings().Examples; dirty != nil {
			return fmt.Errorf("%s; correct it, or leave out `strict` to count it as missing", dirty[0])
		}
	}
	return nil
}

const maxExamples = 5

func (b *Binding) addDirty(found *table.Findings, f *field, row int) {
	if found.DirtyCells++; len(found.Examples) >= maxExamples {
		return
	}
	example := fmt.Sprintf("%s: %s is not %s", b.place(f, row), fault.Quote(f.cells.Cell(row)), b.wanted(f))
	found.Examples = append(found.Examples, example)
}

// wanted says what f's cells should be.
func (b *Binding) wanted(f *field) string {
	switch {
	case f.role == role.Boolean:
		return "true or false"
	case f.role == role.Time:
		return "a date or time"
	case f.role == role.Target && b.Goal == learner.Count:
		return "a count"
	case f.unit != nil:
		return "a number of " + f.unit.Name
	}
	return "a usable number"
}

func (b *Binding) place(f *field, row int) string {
	return fmt.Sprintf("%s, column %s", b.table.Place(row), fault.Quote(cell.Trim(f.cells.Name)))
}
