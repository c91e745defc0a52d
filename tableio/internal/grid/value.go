package grid

import (
	"math"
	"strconv"
	"strings"
	"time"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/tensorio"
)

// A Kind is the type of a Value.
type Kind uint8

// The kinds.
const (
	MissingKind Kind = iota
	NumberKind
	TextKind
	TimeKind
)

// A Value is one cell of a typed format. The zero value is missing.
type Value struct {
	Kind   Kind
	Number float64
	Text   string
	time   time.Time
}

// Number returns v, which is missing if it is NaN.
func Number(v float64) Value {
	if math.IsNaN(v) {
		return Value{}
	}
	return Value{Kind: NumberKind, Number: v}
}

// Text returns s.
func Text(s string) Value { return Value{Kind: TextKind, Text: s} }

// Bool returns the text true or false.
func Bool(b bool) Value { return Text(strconv.FormatBool(b)) }

// Time returns t.
func Time(t time.Time) Value { return Value{Kind: TimeKind, time: t} }

// Bytes returns b as text.
func Bytes(b []byte) Value { return Text(cell.FormatBytes(b)) }

// maxExact is the size up to which a float64 holds every integer. Larger ones
// are ids more often than amounts, and stay exact as text.
const maxExact = 1 << 53

// Int returns n exactly.
func Int(n int64) Value {
	if n < -maxExact || n > maxExact {
		return Text(strconv.FormatInt(n, 10))
	}
	return Number(float64(n))
}

// Uint returns n exactly.
func Uint(n uint64) Value {
	if n > maxExact {
		return Text(strconv.FormatUint(n, 10))
	}
	return Number(float64(n))
}

// Float32 returns the number that v is printed as.
func Float32(v float32) Value { return Number(cell.Widen(v)) }

// Float16 returns the number that an IEEE 754 half is printed as.
func Float16(bits uint16) Value {
	v := tensorio.FromHalf(bits)
	if math.IsNaN(v) || math.IsInf(v, 0) || v == 0 {
		return Number(v)
	}
	below, above := tensorio.FromHalf(bits-1)-v, tensorio.FromHalf(bits+1)-v // below is towards zero
	if math.IsInf(above, 0) {
		above = -below
	}
	for digits := 0; ; digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits, 64), 64)
		if gap := 2 * (short - v); gap > min(below, above) && gap < max(below, above) {
			return Number(short)
		}
	}
}

// ParseNumber reads a number as programs write it.
func ParseNumber(s string) (Value, bool) {
	v, err := strconv.ParseFloat(s, 64)
	if err != nil && !math.IsInf(v, 0) {
		return Value{}, false
	}
	if math.Abs(v) >= maxExact && isInteger(s) && strings.TrimPrefix(s, "-") != strconv.FormatInt(maxExact, 10) {
		return Text(strings.Clone(s)), true
	}
	return Number(v), true
}

func isInteger(s string) bool { return strings.Trim(strings.TrimPrefix(s, "-"), "0123456789") == "" }

// Instant returns the time that lies count units after 1970, on a clock of no zone.
func Instant(count int64, unit time.Duration) Value {
	if unit >= time.Second {
		return Time(time.Unix(count*int64(unit/time.Second), 0).In(cell.NoZone))
	}
	perSecond := int64(time.Second / unit)
	return Time(time.Unix(count/perSecond, count%perSecond*int64(unit)).In(cell.NoZone))
}

// In returns a time on the clock of the given zone.
func (v Value) In(zone *time.Location) Value { return Time(v.time.In(zone)) }

// Seconds returns a duration of count units, as a table holds one.
func Seconds(count int64, unit time.Duration) Value {
	if unit >= time.Second {
		return Number(float64(count) * unit.Seconds())
	}
	return Number(float64(count) / float64(time.Second/unit))
}

// Clock returns a time of day as text, which is how a table holds one.
func Clock(sinceMidnight time.Duration) Value {
	return Text(time.Time{}.Add(sinceMidnight).Format("15:04:05.999999999"))
}

func (v Value) String() string {
	switch v.Kind {
	case NumberKind:
		return cell.FormatNumber(v.Number)
	case TimeKind:
		return v.time.Format(time.RFC3339Nano)
	}
	return v.Text
}
