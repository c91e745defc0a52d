package learner

import (
	"math"
	"time"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
)

// A Time is a row's place on its model's axis of time: a date, or a plain number such as a
// year or a step. All of a model's times are of one form. The zero value is no time.
type Time struct {
	// Value is the number or, for a date, the seconds since 1970 in UTC. A date that
	// has no zone is taken to be in UTC.
	Value float64

	Offset int32 // of the writer's clock, in seconds east of UTC
	Form   TimeForm
}

// A TimeForm says how a [Time] was written.
type TimeForm uint8

// The forms. Model files store these numbers.
const (
	NoTime    TimeForm = iota
	PlainTime          // a number
	LocalTime          // a date, perhaps with a time of day, but with no zone
	ZonedTime          // an instant
)

// TimeOf returns the time at which a clock reads t. If zoned, t's zone is that clock's.
func TimeOf(t time.Time, zoned bool) Time {
	_, offset := t.Zone()
	at := Time{Value: float64(t.Unix()) + float64(t.Nanosecond())/1e9, Offset: int32(offset), Form: ZonedTime}
	if !zoned {
		at.Value, at.Offset, at.Form = at.Value+float64(offset), 0, LocalTime
	}
	return at
}

// IsZero reports whether t is no time.
func (t Time) IsZero() bool { return t.Form == NoTime }

// IsDate reports whether t is in the calendar.
func (t Time) IsDate() bool { return t.Form >= LocalTime }

// Date returns a date on its writer's clock, to the microsecond.
func (t Time) Date() time.Time {
	return time.UnixMicro(int64(math.Round(t.Value * 1e6))).In(cell.Zone(int(t.Offset)))
}

// Wall returns the seconds since 1970 on the writer's clock, by which every day is equally long.
func (t Time) Wall() float64 { return t.Value + float64(t.Offset) }

// String spells t as a number or as in RFC 3339, less the parts that it lacks.
func (t Time) String() string {
	switch {
	case t.IsZero():
		return ""
	case t.Form == PlainTime:
		return cell.FormatNumber(t.Value)
	case t.Form == ZonedTime:
		return t.Date().Format(time.RFC3339Nano)
	case math.Mod(t.Value, 24*60*60) == 0:
		return t.Date().Format(time.DateOnly)
	}
	return t.Date().Format("2006-01-02T15:04:05.999999")
}

// CodeTime writes or reads a time, for the learners of this module.
func CodeTime(c *codec.Coder, t *Time) {
	const day = 24 * 60 * 60
	form, offset := int(t.Form), int(t.Offset)
	if c.Index(&form, 0, int(ZonedTime)+1); form != int(NoTime) {
		c.Between(-cell.MaxNumber, cell.MaxNumber, &t.Value)
		c.Index(&offset, -day, day+1)
	}
	if c.Decoded() {
		t.Form, t.Offset = TimeForm(form), int32(offset)
	}
}
