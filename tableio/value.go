package tableio

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/accrete/internal/cell"
)

type kind uint8

const (
	missingKind kind = iota
	numberKind
	textKind
	timeKind
)

// A value is one cell of a typed format. The zero value is missing.
type value struct {
	kind   kind
	number float64
	text   string
	time   time.Time
}

func numberValue(v float64) value {
	if math.IsNaN(v) {
		return value{}
	}
	return value{kind: numberKind, number: v}
}

func textValue(s string) value    { return value{kind: textKind, text: s} }
func boolValue(b bool) value      { return textValue(strconv.FormatBool(b)) }
func timeValue(t time.Time) value { return value{kind: timeKind, time: t} }

// bytesValue returns b as text, in hexadecimal if it is not UTF-8.
func bytesValue(b []byte) value {
	if utf8.Valid(b) {
		return textValue(string(b))
	}
	return textValue(hex.EncodeToString(b))
}

// maxExact is the size up to which a float64 holds every integer. Larger ones
// are ids more often than amounts, and stay exact as text.
const maxExact = 1 << 53

func intValue(n int64) value {
	if n < -maxExact || n > maxExact {
		return textValue(strconv.FormatInt(n, 10))
	}
	return numberValue(float64(n))
}

func uintValue(n uint64) value {
	if n > maxExact {
		return textValue(strconv.FormatUint(n, 10))
	}
	return numberValue(float64(n))
}

func float32Value(v float32) value { return numberValue(cell.Widen(v)) }

// float16Value returns the number that an IEEE 754 half is printed as.
func float16Value(bits uint16) value {
	sign := 1 - 2*float64(bits>>15)
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	switch {
	case exponent == 0x1f && fraction != 0:
		return value{}
	case exponent == 0x1f:
		return numberValue(math.Inf(int(sign)))
	case exponent > 0:
		fraction += 1024
	}
	step := math.Ldexp(1, max(exponent, 1)-25)
	below := step
	if fraction == 1024 && exponent > 1 {
		below /= 2 // halves are twice as dense under a power of two
	}
	for digits := 0; ; digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(fraction*step, 'e', digits, 64), 64)
		if gap := short - fraction*step; gap < step/2 && gap > -below/2 {
			return numberValue(sign * short)
		}
	}
}

// parseValue reads a number as programs write it.
func parseValue(s string) (value, bool) {
	v, err := strconv.ParseFloat(s, 64)
	if err != nil && !math.IsInf(v, 0) {
		return value{}, false
	}
	if math.Abs(v) >= maxExact && isInteger(s) && s != strconv.FormatFloat(math.Copysign(maxExact, v), 'f', 0, 64) {
		return textValue(strings.Clone(s)), true
	}
	return numberValue(v), true
}

func isInteger(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) && (i > 0 || s[i] != '-') {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// instantValue returns the time that lies count units after 1970, in UTC.
func instantValue(count int64, unit time.Duration) value {
	if unit >= time.Second {
		return timeValue(time.Unix(count*int64(unit/time.Second), 0).UTC())
	}
	perSecond := int64(time.Second / unit)
	return timeValue(time.Unix(count/perSecond, count%perSecond*int64(unit)).UTC())
}

// clockValue returns a time of day as text, which is how a table holds one.
func clockValue(sinceMidnight time.Duration) value {
	return textValue(time.Time{}.Add(sinceMidnight).Format("15:04:05.999999999"))
}

func (v value) String() string {
	switch v.kind {
	case numberKind:
		return cell.FormatNumber(v.number)
	case timeKind:
		return v.time.Format(time.RFC3339Nano)
	}
	return v.text
}
