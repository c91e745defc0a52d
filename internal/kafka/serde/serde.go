// Package serde turns the values and keys of Kafka records into JSON and text. It reads plain
// JSON, and Avro or JSON in the framing of a Confluent schema registry.
package serde

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kgo"
)

// ErrUnavailable means that the registry has not answered. Any other error is the record's fault.
var ErrUnavailable = errors.New("the schema registry cannot be read")

// A schemaID is a number or a GUID.
type schemaID struct {
	number int
	guid   string
}

func (id schemaID) String() string {
	if id.guid != "" {
		return id.guid
	}
	return fmt.Sprint(id.number)
}

// The first byte of a frame says which kind of id follows.
const numberMagic, guidMagic = 0, 1

func cutID(frame []byte) (id schemaID, rest []byte, found bool) {
	switch {
	case len(frame) >= 5 && frame[0] == numberMagic:
		return schemaID{number: int(binary.BigEndian.Uint32(frame[1:]) & (1<<31 - 1))}, frame[5:], frame[1] < 0x80
	case len(frame) >= 17 && frame[0] == guidMagic:
		return schemaID{guid: spellUUID(frame[1:17])}, frame[17:], true
	}
	return id, frame, false
}

func spellUUID(b []byte) string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// unframe finds the id of a schema in the named header, or else in front of the data.
func unframe(data []byte, headers []kgo.RecordHeader, name string) (id schemaID, payload []byte, framed bool) {
	for _, header := range headers {
		if id, _, found := cutID(header.Value); found && header.Key == name {
			return id, data, true
		}
	}
	return cutID(data)
}

// Value returns a record's value as JSON, which it has not checked. The registry may be nil.
func (r *Registry) Value(ctx context.Context, record *kgo.Record) ([]byte, error) {
	id, payload, framed := unframe(record.Value, record.Headers, "__value_schema_id")
	if !framed {
		return withoutEnvelope(record.Value), nil
	}
	return r.decode(ctx, id, payload)
}

// withoutEnvelope takes off the schema that Kafka Connect puts around JSON by default.
func withoutEnvelope(value []byte) []byte {
	var parts map[string]json.RawMessage
	if bytes.HasPrefix(value, []byte(`{"schema":{`)) && json.Unmarshal(value, &parts) == nil &&
		len(parts) == 2 && parts["payload"] != nil {
		return parts["payload"]
	}
	return value
}

// Key returns a record's key as text: as it is, or the one value that its JSON or Avro
// holds, or else in hexadecimal. It fails only with [ErrUnavailable].
func (r *Registry) Key(ctx context.Context, record *kgo.Record) (string, error) {
	key := withoutEnvelope(record.Key)
	if id, payload, framed := unframe(key, record.Headers, "__key_schema_id"); framed {
		decoded, err := r.decode(ctx, id, payload)
		if errors.Is(err, ErrUnavailable) {
			return "", err
		} else if err == nil { // or else it is a binary number that starts like a frame
			key = decoded
		}
	}
	if !utf8.Valid(key) || bytes.ContainsFunc(bytes.Trim(key, " \t\r\n"), unicode.IsControl) {
		return hex.EncodeToString(key), nil
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(key, &fields) == nil && len(fields) == 1 {
		for _, only := range fields {
			key = only
		}
	}
	text := string(key)
	_ = json.Unmarshal(key, &text) // unless it is quoted, it stays as it is
	return strings.TrimSpace(text), nil
}
