package serde

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hamba/avro/v2"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"example.com/accrete/internal/rig"
)

func logical(base, name string) string {
	return `{"type": "` + base + `", "logicalType": "` + name + `"}`
}

const linkedList = `{"type": "record", "name": "link", "fields": [{"name": "next", "type": ["null", "link"]}]}`

var instant = time.Date(2025, 3, 4, 5, 6, 7, 8e6, time.UTC)

// avroCases are written by the library's own encoder.
var avroCases = []struct {
	schema string
	value  any
	json   string
}{
	{`"boolean"`, true, `true`},
	{`"long"`, int64(math.MinInt64), `-9223372036854775808`},
	{`"float"`, float32(0.1), `0.1`},
	{`{"type": "array", "items": "double"}`, []float64{math.NaN(), math.Inf(-1), 1e21}, `[null,-1e999,1e+21]`},
	{`{"type": "array", "items": "int"}`, []int{}, `[]`},
	{`"string"`, "a\"\n,", `"a\"\n,"`},
	{`"bytes"`, []byte("plain"), `"plain"`},
	{`"bytes"`, []byte{0xff, 1}, `"ff01"`},
	{`{"type": "enum", "name": "e", "symbols": ["a", "b"]}`, "b", `"b"`},
	{`{"type": "map", "values": "int"}`, map[string]int{"k": 1}, `{"k":1}`},
	{`["null", "string", "double"]`, 2.5, `2.5`},
	{`["string", "null"]`, nil, `null`},
	{logical("int", "date"), time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC), `"1969-12-31"`},
	{logical("int", "time-millis"), 90500 * time.Millisecond, `"00:01:30.5"`},
	{logical("long", "time-micros"), 13 * time.Hour, `"13:00:00"`},
	{logical("long", "timestamp-millis"), instant, `"2025-03-04T05:06:07.008Z"`},
	{logical("long", "timestamp-micros"), instant, `"2025-03-04T05:06:07.008Z"`},
	{logical("long", "timestamp-nanos"), instant.UnixNano(), `"2025-03-04T05:06:07.008Z"`},
	{logical("long", "local-timestamp-nanos"), instant.UnixNano(), `"2025-03-04T05:06:07.008"`},
	{logical("long", "unheard-of"), int64(7), `7`},
	{`{"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}`, big.NewRat(-12345, 100), `-12345e-2`},
	{
		`{"type": "fixed", "name": "f", "size": 8, "logicalType": "decimal", "precision": 18}`,
		big.NewRat(1<<55+1, 1), `36028797018963969`,
	},
	{
		`{"type": "fixed", "name": "f", "size": 16, "logicalType": "uuid"}`,
		[16]byte{0: 0xab, 15: 1}, `"ab000000-0000-0000-0000-000000000001"`,
	},
	{
		`{"type": "fixed", "name": "f", "size": 12, "logicalType": "duration"}`,
		avro.LogicalDuration{Months: 1, Days: 2, Milliseconds: 3}, `{"months":1,"days":2,"seconds":3e-3}`,
	},
	{
		`{"type": "record", "name": "r", "fields": [{"name": "z", "type": ["null", "int"], "default": 0},
			{"name": "a", "type": ` + linkedList + `}]}`,
		map[string]any{"z": 1, "a": map[string]any{"next": map[string]any{"link": map[string]any{"next": nil}}}},
		`{"z":1,"a":{"next":{"next":null}}}`,
	},
}

func encode(t testing.TB, schema string, value any) (avro.Schema, []byte) {
	t.Helper()
	parsed, err := parseAvro(schema)
	rig.Must(t, err)
	// An API of its own, as the library's caches take types that differ only in a property for the same.
	data, err := avro.Config{}.Freeze().Marshal(parsed, value)
	rig.Must(t, err)
	return parsed, data
}

func TestAvroBecomesJSON(t *testing.T) {
	for _, c := range avroCases {
		schema, data := encode(t, c.schema, c.value)
		text, err := avroToJSON(schema, data)
		rig.Must(t, err)
		rig.Want(t, c.schema, string(text), c.json)
		for _, damaged := range [][]byte{data[:len(data)-1], append(data, 0)} {
			if text, err := avroToJSON(schema, damaged); err == nil {
				t.Errorf("%s: %x is read as %s", c.schema, damaged, text)
			}
		}
	}
}

func TestAvroIsBounded(t *testing.T) {
	for schema, data := range map[string][]byte{
		`{"type": "array", "items": "null"}`: binary.AppendVarint(nil, 1<<60),
		linkedList:                           slices.Repeat([]byte{2}, 1<<20),
	} {
		parsed, err := parseAvro(schema)
		rig.Must(t, err)
		_, err = avroToJSON(parsed, data)
		rig.WantError(t, err, "over the limit")
	}
}

func FuzzAvro(f *testing.F) {
	for _, c := range avroCases {
		_, data := encode(f, c.schema, c.value)
		f.Add(c.schema, data)
	}
	f.Fuzz(func(t *testing.T, schema string, data []byte) {
		parsed, err := parseAvro(schema)
		if err != nil {
			return
		}
		if text, err := avroToJSON(parsed, data); err == nil && !json.Valid(text) {
			t.Errorf("%q is not JSON", text)
		}
	})
}

func newRegistry(t *testing.T) (*srfake.Registry, *Registry) {
	mock := srfake.New()
	t.Cleanup(mock.Close)
	client, err := sr.NewClient(sr.URLs(mock.URL()))
	rig.Must(t, err)
	return mock, NewRegistry(client)
}

func framed(id int, payload string) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{numberMagic}, uint32(id)), payload...)
}

func TestValuesByTheirSchemas(t *testing.T) {
	mock, registry := newRegistry(t)
	mock.SeedSchema("link", 1, 1, sr.Schema{Schema: linkedList})
	mock.SeedSchema("outer", 1, 2, sr.Schema{
		Schema:     `{"type": "record", "name": "outer", "fields": [{"name": "l", "type": "link"}]}`,
		References: []sr.SchemaReference{{Name: "link", Subject: "link", Version: 1}},
	})
	mock.SeedSchema("link", 2, 3, sr.Schema{Schema: strings.Replace(linkedList, "next", "other", 1)})
	mock.SeedSchema("json", 1, 4, sr.Schema{Schema: `{}`, Type: sr.TypeJSON})
	mock.SeedSchema("proto", 1, 5, sr.Schema{Schema: `syntax = "proto3";`, Type: sr.TypeProtobuf})
	link, _ := mock.GetSchema("link", 1)
	guid, err := hex.DecodeString("01" + strings.ReplaceAll(link.GUID, "-", ""))
	rig.Must(t, err)
	for _, c := range []struct {
		record kgo.Record
		want   string
	}{
		{kgo.Record{Value: []byte(`{"a":1}`)}, `{"a":1}`},
		{kgo.Record{Value: []byte(`{"schema":{"type":"struct"},"payload":{"a":1}}`)}, `{"a":1}`},
		{kgo.Record{Value: framed(3, "\x00")}, `{"other":null}`},
		{kgo.Record{Value: framed(2, "\x00")}, `{"l":{"next":null}}`},
		{kgo.Record{Value: framed(4, `{"a":1}`)}, `{"a":1}`},
		{kgo.Record{Value: []byte{0}, Headers: []kgo.RecordHeader{{Key: "__value_schema_id", Value: guid}}}, `{"next":null}`},
	} {
		text, err := registry.Value(t.Context(), &c.record)
		rig.Must(t, err)
		rig.Want(t, "value", string(text), c.want)
	}
	for id, phrase := range map[int]string{1: "does not fit schema 1", 5: "send Avro or JSON", 9: "not in the registry"} {
		_, err := registry.Value(t.Context(), &kgo.Record{Value: framed(id, "\x08")})
		rig.WantError(t, err, phrase)
		rig.Want(t, "the registry's fault", errors.Is(err, ErrUnavailable), false)
	}
	_, err = (*Registry)(nil).Value(t.Context(), &kgo.Record{Value: framed(1, "")})
	rig.WantError(t, err, "--kafka-registry")
}

func TestAFailingRegistryIsNotABadRecord(t *testing.T) {
	mock, registry := newRegistry(t)
	mock.SeedSchema("link", 1, 1, sr.Schema{Schema: linkedList})
	var status atomic.Int64
	mock.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		code := int(status.Load())
		if code != http.StatusOK {
			w.WriteHeader(code)
		}
		return code != http.StatusOK
	})
	for _, code := range []int64{503, 401, 404, 200} {
		status.Store(code)
		_, err := registry.Value(t.Context(), &kgo.Record{Value: framed(1, "\x00")})
		rig.Want(t, "unavailable, and no error", []bool{errors.Is(err, ErrUnavailable), err == nil},
			[]bool{code != 200, code == 200})
	}
	status.Store(503)
	_, err := registry.Value(t.Context(), &kgo.Record{Value: framed(1, "\x00")})
	rig.Must(t, err)
}

var keys = map[string]string{
	"": "", "order 17": "order 17", "17": "17", `"17"`: "17", `{"id": 17}`: "17", `{"a":1,"b":2}`: `{"a":1,"b":2}`,
	`{"schema":{"type":"string"},"payload":"17"}`: "17", string(framed(1, "\x0417")): "17",
	"\x00\x00\x00\x00\x00\x00\x00\x11": "0000000000000011", "\xff": "ff",
}

func TestKeysBecomeText(t *testing.T) {
	mock, registry := newRegistry(t)
	mock.SeedSchema("key", 1, 1, sr.Schema{Schema: `"string"`})
	for key, want := range keys {
		text, err := registry.Key(t.Context(), &kgo.Record{Key: []byte(key)})
		rig.Must(t, err)
		rig.Want(t, key, text, want)
	}
}

func FuzzFraming(f *testing.F) {
	for key := range keys {
		f.Add([]byte(key), []byte(key))
	}
	f.Fuzz(func(t *testing.T, data, header []byte) {
		var none *Registry
		record := &kgo.Record{Key: data, Value: data, Headers: []kgo.RecordHeader{{Key: "__key_schema_id", Value: header}}}
		_, err := none.Key(t.Context(), record)
		rig.Must(t, err)
		if _, err := none.Value(t.Context(), record); errors.Is(err, ErrUnavailable) {
			t.Error(err)
		}
	})
}
