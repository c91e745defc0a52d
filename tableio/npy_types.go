package tableio

import (
	"bytes"
	"encoding/binary"
	"math"
	"time"
	"unicode/utf8"
)

var npyUnits = map[string]time.Duration{
	"W": 7 * 24 * time.Hour, "D": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second,
	"ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond,
}

// setType leaves decode nil for a type that has no place in a table.
func (f *npyField) setType(code byte, bigEndian bool, unit string) {
	var order binary.ByteOrder = binary.LittleEndian
	if bigEndian {
		order = binary.BigEndian
	}
	size := f.size
	f.kind = numberKind
	switch {
	case code == 'f' && size == 8:
		f.decode = func(b []byte) value { return numberValue(math.Float64frombits(order.Uint64(b))) }
	case code == 'f' && size == 4:
		f.decode = func(b []byte) value { return float32Value(math.Float32frombits(order.Uint32(b))) }
	case code == 'f' && size == 2:
		f.decode = func(b []byte) value { return float16Value(order.Uint16(b)) }
	case code == 'u' && size <= 8:
		f.decode = func(b []byte) value { return uintValue(unsigned(b, bigEndian)) }
	case code == 'i' && size <= 8:
		spare := 64 - 8*size
		f.decode = func(b []byte) value { return intValue(int64(unsigned(b, bigEndian)) << spare >> spare) }
	case code == 'b' && size == 1:
		f.kind, f.decode = textKind, func(b []byte) value { return boolValue(b[0] != 0) }
	case code == 'S':
		f.kind, f.decode = textKind, func(b []byte) value { return bytesValue(bytes.TrimRight(b, "\x00")) }
	case code == 'U':
		f.size *= 4
		f.kind, f.decode = textKind, func(b []byte) value { return runesValue(b, order) }
	case code == 'M' && size == 8 && (npyUnits[unit] != 0 || unit == "Y" || unit == "M"):
		f.kind, f.decode = timeKind, func(b []byte) value { return datetimeValue(int64(order.Uint64(b)), unit) }
	}
}

func unsigned(b []byte, bigEndian bool) (n uint64) {
	for i, c := range b {
		if bigEndian {
			i = len(b) - 1 - i
		}
		n |= uint64(c) << (8 * i)
	}
	return n
}

func runesValue(b []byte, order binary.ByteOrder) value {
	var text []byte
	for ; len(b) > 0; b = b[4:] {
		text = utf8.AppendRune(text, rune(order.Uint32(b)))
	}
	return textValue(string(bytes.TrimRight(text, "\x00")))
}

func datetimeValue(count int64, unit string) value {
	const notATime = math.MinInt64
	switch {
	case count == notATime:
		return value{}
	case unit == "Y":
		return timeValue(time.Unix(0, 0).UTC().AddDate(int(count), 0, 0))
	case unit == "M":
		return timeValue(time.Unix(0, 0).UTC().AddDate(0, int(count), 0))
	}
	return instantValue(count, npyUnits[unit])
}
