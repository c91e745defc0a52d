package cell

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf8"
)

// MaxNumber is the size past which a number counts as missing. Its square is finite.
const MaxNumber = 1e100

// A Mark is what a cell shows of its decimal separator.
type Mark uint8

// The evidence that one number can give.
const (
	NoMark     Mark = iota // 1234
	Point                  // 1.5 or 1,234,567
	Comma                  // 1,5 or 1.234.567
	MaybePoint             // 1.234, which is a whole number where the mark is a comma
	MaybeComma             // 1,234
)

// Number reads the trimmed cell s, which may have thousands separators, either
// decimal mark, a currency sign or a per cent sign. The argument comma settles
// only the cells that could be read both ways. Infinities are numbers here.
func Number(s string, comma bool) (v float64, mark Mark, ok bool) {
	if v, mark, ok = plainNumber(s); ok && (mark != MaybePoint || !comma) {
		return v, mark, true
	}
	if s != "" && isLetter(s[0]) && s[0]|0x20 != 'i' { // most words, but not inf
		return 0, NoMark, false
	}
	return formattedNumber(narrow(s), comma)
}

// narrow returns s with ASCII in place of the fullwidth forms that East Asian keyboards type.
func narrow(s string) string {
	const lead, shift = 0xEF, '！' - '!' // the first byte of them all in UTF-8
	if strings.IndexByte(s, lead) < 0 {
		return s
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r >= '！' && r <= '～':
			return r - shift
		case r == '￥':
			return '¥'
		}
		return r
	}, s)
}

var powersOfTen = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// plainNumber is the quick path, for up to 19 digits and a point.
func plainNumber(s string) (float64, Mark, bool) {
	negative := s != "" && s[0] == '-'
	if negative {
		s = s[1:]
	}
	if s == "" || len(s) > 20 {
		return 0, NoMark, false
	}
	var digits uint64
	point := -1
	for i := range len(s) {
		switch c := s[i]; {
		case isDigit(c):
			digits = digits*10 + uint64(c-'0')
		case c == '.' && point < 0 && len(s) > 1:
			point = i
		default:
			return 0, NoMark, false
		}
	}
	if point < 0 && len(s) > 19 {
		return 0, NoMark, false
	}
	v, mark := float64(digits), NoMark
	if point >= 0 {
		v, mark = quotient(digits, powersOfTen[len(s)-1-point]), Point
		if couldGroup(s[:point], s[point+1:]) {
			mark = MaybePoint
		}
	}
	if negative {
		v = -v
	}
	return v, mark, true
}

// quotient returns digits/power, correctly rounded.
func quotient(digits uint64, power float64) float64 {
	if digits <= 1<<53 { // both are exact
		return float64(digits) / power
	}
	// Divide to 63 bits or more; the last stands for any remainder.
	divisor := uint64(power)
	up, down := bits.LeadingZeros64(digits), bits.LeadingZeros64(divisor)
	q, rest := bits.Div64(digits<<up>>1, digits<<up<<63, divisor<<down)
	return float64(q|min(rest, 1)) * math.Float64frombits(uint64(1023+down-up-63)<<52)
}

// couldGroup reports whether a separator between these parts could mark thousands.
func couldGroup(before, after string) bool {
	sized := len(after) == 3 && len(before) >= 1 && len(before) <= 3
	return sized && before[0] != '0' && allDigits(before) && allDigits(after)
}

func formattedNumber(s string, comma bool) (float64, Mark, bool) {
	s, sign := stripSigns(s)
	if strings.EqualFold(s, "inf") || strings.EqualFold(s, "infinity") {
		return math.Inf(int(sign)), NoMark, true
	}
	exponent := ""
	if at := strings.IndexAny(s, "eE"); at >= 0 {
		s, exponent = s[:at], s[at:]
		if rest := strings.TrimLeft(exponent[1:], "+-"); rest == "" || len(exponent)-len(rest) > 2 || !allDigits(rest) {
			return 0, NoMark, false
		}
	}
	whole, fraction, mark := splitNumber(s, comma, exponent != "")
	var scratch [32]byte
	plain, ok := appendUngrouped(scratch[:0], whole)
	if !ok || !allDigits(fraction) || len(plain)+len(fraction) == 0 {
		return 0, NoMark, false
	}
	plain = append(append(append(plain, '.'), fraction...), exponent...)
	// The syntax is checked, which leaves overflow, and that gives an infinity.
	v, _ := strconv.ParseFloat(string(plain), 64)
	return sign * v, mark, true
}

// stripSigns strips the sign, which may be an accountant's brackets, and any currency
// or per cent sign.
func stripSigns(s string) (digits string, sign float64) {
	const currencies = "$€£¥₹"
	if s != "" && isDigit(s[0]) && isDigit(s[len(s)-1]) {
		return s, 1
	}
	bare := func(s string) string {
		return strings.TrimSpace(strings.TrimRight(strings.TrimLeft(s, currencies), currencies+"%"))
	}
	s = bare(s)
	switch first, size := utf8.DecodeRuneInString(s); {
	case first == '-' || first == '−':
		return bare(s[size:]), -1
	case first == '(' && strings.HasSuffix(s, ")"):
		return bare(s[1 : len(s)-1]), -1
	}
	return bare(strings.TrimPrefix(s, "+")), 1
}

// splitNumber cuts s at its decimal mark.
func splitNumber(s string, comma, scientific bool) (whole, fraction string, mark Mark) {
	at := strings.LastIndexAny(s, ".,")
	if at < 0 {
		return s, "", NoMark
	}
	this, other, maybe := Point, Comma, MaybePoint
	if s[at] == ',' {
		this, other, maybe = Comma, Point, MaybeComma
	}
	switch {
	case strings.IndexByte(s[:at], s[at]) >= 0:
		return s, "", other
	case scientific || !couldGroup(s[:at], s[at+1:]):
		return s[:at], s[at+1:], this
	case comma == (this == Comma):
		return s[:at], s[at+1:], maybe
	}
	return s, "", maybe
}

// appendUngrouped appends the digits of a whole number, which one kind of
// separator may divide into threes, or in the Indian way into twos and a three.
func appendUngrouped(dst []byte, s string) ([]byte, bool) {
	var separator rune
	run := 0
	for _, r := range s {
		switch {
		case r >= '0' && r <= '9':
			dst = append(dst, byte(r))
			run++
		case separator == 0 && run >= 1 && run <= 3 && strings.ContainsRune(",. '’\u00a0\u202f", r),
			separator != 0 && r == separator && (run == 3 || run == 2 && r == ','):
			separator, run = r, 0
		default:
			return dst, false
		}
	}
	return dst, separator == 0 || run == 3
}

// FormatNumber returns the shortest text that reads back as v.
func FormatNumber(v float64) string {
	var scratch [32]byte
	return string(AppendNumber(scratch[:0], v))
}

// AppendNumber appends what [FormatNumber] returns.
func AppendNumber(dst []byte, v float64) []byte {
	if size := math.Abs(v); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.AppendFloat(dst, v, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, 64)
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isLetter(c byte) bool { return c|0x20-'a' <= 'z'-'a' }

func allDigits(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return true
}

// Widen returns the number that v is printed as: 0.1, not 0.10000000149.
func Widen(v float32) float64 {
	var scratch [32]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(scratch[:0], float64(v), 'e', -1, 32)), 64)
	return wide
}
