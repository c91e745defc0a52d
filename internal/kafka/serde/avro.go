package serde

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/hamba/avro/v2"
)

// A few bytes can claim an endless array of nulls, or nest a recursive type without end.
// The first three limits are about those of a row of JSON.
const (
	mostDepth        = 64
	mostValues       = 200_000
	mostBytes        = 16 << 20
	mostDecimalBytes = 64 // which hold 153 digits
)

var avroConfig = avro.WithReaderConfig(avro.Config{MaxByteSliceSize: mostBytes}.Freeze())

// A transcoder writes Avro as JSON. It walks the schema itself, as the library's generic values
// lose the order of fields, wrap the branches of unions, and have no bound on their depth.
type transcoder struct {
	in     *avro.Reader
	size   int // of the input
	out    []byte
	values int
}

// avroToJSON writes each union as its branch, and each logical type as a Parquet file's is read.
func avroToJSON(schema avro.Schema, data []byte) ([]byte, error) {
	t := transcoder{in: avro.NewReader(nil, 0, avroConfig).Reset(data), size: len(data)}
	if t.value(schema, 0); t.in.Error != nil {
		return nil, t.in.Error
	}
	if t.in.Peek(); t.in.Error == nil {
		return nil, errors.New("bytes are left over")
	}
	return t.out, nil
}

func (t *transcoder) fail(format string, args ...any) {
	if t.in.Error == nil {
		t.in.Error = fmt.Errorf(format, args...)
	}
}

func (t *transcoder) value(schema avro.Schema, depth int) {
	if t.values++; depth > mostDepth || t.values > mostValues || len(t.out) > mostBytes {
		t.fail("it is over the limit of %d levels, %d values or %d MiB", mostDepth, mostValues, mostBytes>>20)
	}
	if t.in.Error != nil {
		return
	}
	switch s := schema.(type) {
	case *avro.RefSchema:
		t.value(s.Schema(), depth)
	case *avro.UnionSchema:
		if branch, ok := t.choice(len(s.Types())); ok {
			t.value(s.Types()[branch], depth)
		}
	case *avro.EnumSchema:
		if symbol, ok := t.choice(len(s.Symbols())); ok {
			t.text(s.Symbols()[symbol])
		}
	case *avro.RecordSchema:
		t.out = append(t.out, '{')
		for _, field := range s.Fields() {
			t.member(field.Name(), field.Type(), depth)
		}
		t.close('}')
	case *avro.MapSchema:
		t.out = append(t.out, '{')
		t.blocks(func() { t.member(t.in.ReadString(), s.Values(), depth) })
		t.close('}')
	case *avro.ArraySchema:
		t.out = append(t.out, '[')
		t.blocks(func() {
			t.value(s.Items(), depth+1)
			t.out = append(t.out, ',')
		})
		t.close(']')
	case *avro.FixedSchema:
		if s.Size() < 0 || s.Size() > t.size {
			t.fail("it is shorter than its %s", s.Name())
			return
		}
		data := make([]byte, s.Size())
		t.in.Read(data)
		t.bytes(data, s)
	case *avro.PrimitiveSchema:
		t.primitive(s)
	default:
		t.out = append(t.out, "null"...)
	}
}

func (t *transcoder) choice(among int) (int, bool) {
	i := t.in.ReadLong()
	if i < 0 || i >= int64(among) {
		t.fail("it takes choice %d of %d", i, among)
	}
	return int(i), t.in.Error == nil
}

func (t *transcoder) member(name string, schema avro.Schema, depth int) {
	if t.in.Error != nil {
		return
	}
	t.text(name)
	t.out = append(t.out, ':')
	t.value(schema, depth+1)
	t.out = append(t.out, ',')
}

// blocks calls item for each element of an array or a map.
func (t *transcoder) blocks(item func()) {
	for t.in.Error == nil {
		count, _ := t.in.ReadBlockHeader()
		if count == 0 {
			return
		}
		for ; count != 0 && t.in.Error == nil; count-- {
			item()
		}
	}
}

// close puts the closer in place of the last element's comma.
func (t *transcoder) close(closer byte) {
	if last := len(t.out) - 1; t.out[last] == ',' {
		t.out = t.out[:last]
	}
	t.out = append(t.out, closer)
}

func (t *transcoder) text(s string) {
	if !utf8.ValidString(s) {
		t.fail("a string is not UTF-8")
	}
	quoted, _ := json.Marshal(s) // no string fails
	t.out = append(t.out, quoted...)
}

type annotated interface {
	avro.LogicalTypeSchema
	avro.PropertySchema
}

// logicalType also returns those that the library does not know, and keeps as a property.
func logicalType(s annotated) string {
	if logical := s.Logical(); logical != nil {
		return string(logical.Type())
	}
	name, _ := s.Prop("logicalType").(string)
	return name
}

func (t *transcoder) primitive(s *avro.PrimitiveSchema) {
	switch s.Type() {
	case avro.Boolean:
		t.out = strconv.AppendBool(t.out, t.in.ReadBool())
	case avro.Int, avro.Long:
		t.integer(t.in.ReadLong(), logicalType(s))
	case avro.Float:
		t.float(float64(t.in.ReadFloat()), 32)
	case avro.Double:
		t.float(t.in.ReadDouble(), 64)
	case avro.String:
		t.text(t.in.ReadString())
	case avro.Bytes:
		t.bytes(t.in.ReadBytes(), s)
	default:
		t.out = append(t.out, "null"...)
	}
}

func (t *transcoder) float(v float64, bits int) {
	switch {
	case math.IsNaN(v):
		t.out = append(t.out, "null"...)
	case math.IsInf(v, 0):
		t.out = fmt.Appendf(t.out, "%.0fe999", math.Copysign(1, v)) // JSON has no word for it
	default:
		t.out = strconv.AppendFloat(t.out, v, 'g', -1, bits)
	}
}

const (
	clockLayout = "15:04:05.999999999"
	localLayout = time.DateOnly + "T" + clockLayout
)

func days(n int64) time.Time  { return time.Unix(n*24*60*60, 0) }
func nanos(n int64) time.Time { return time.Unix(0, n) }

var timeTypes = map[string]struct {
	after1970 func(int64) time.Time
	layout    string
}{
	"date":                   {days, time.DateOnly},
	"time-millis":            {time.UnixMilli, clockLayout},
	"time-micros":            {time.UnixMicro, clockLayout},
	"timestamp-millis":       {time.UnixMilli, time.RFC3339Nano},
	"timestamp-micros":       {time.UnixMicro, time.RFC3339Nano},
	"timestamp-nanos":        {nanos, time.RFC3339Nano},
	"local-timestamp-millis": {time.UnixMilli, localLayout},
	"local-timestamp-micros": {time.UnixMicro, localLayout},
	"local-timestamp-nanos":  {nanos, localLayout},
}

func (t *transcoder) integer(n int64, logical string) {
	if kind, ok := timeTypes[logical]; ok {
		t.text(kind.after1970(n).UTC().Format(kind.layout))
	} else {
		t.out = strconv.AppendInt(t.out, n, 10)
	}
}

func (t *transcoder) bytes(data []byte, s annotated) {
	decimal, isDecimal := s.Logical().(*avro.DecimalLogicalSchema)
	switch logical := logicalType(s); {
	case isDecimal:
		t.decimal(data, decimal.Scale())
	case logical == "uuid" && len(data) == 16:
		t.text(spellUUID(data))
	case logical == "duration" && len(data) == 12:
		part := func(i int) uint32 { return binary.LittleEndian.Uint32(data[4*i:]) }
		t.out = fmt.Appendf(t.out, `{"months":%d,"days":%d,"seconds":%de-3}`, part(0), part(1), part(2))
	case utf8.Valid(data):
		t.text(string(data))
	default:
		t.text(hex.EncodeToString(data))
	}
}

// decimal reads an integer in two's complement, with its most significant byte first.
func (t *transcoder) decimal(data []byte, scale int) {
	if len(data) > mostDecimalBytes {
		t.fail("a decimal has more than %d bytes", mostDecimalBytes)
		return
	}
	n := new(big.Int).SetBytes(data)
	if len(data) > 0 && data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	if t.out = n.Append(t.out, 10); scale > 0 {
		t.out = fmt.Appendf(t.out, "e-%d", scale)
	}
}
