package stored

import (
	"bytes"
	"encoding/json"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/refusal"
	"example.com/accrete/internal/codec"
)

// The log holds the rows of a request as the table that they were read as, so that a later
// release, whose readers may differ, replays what was acknowledged.

// EncodeTable also takes the hashes of the rows' ids, if they have any.
func EncodeTable(t *accrete.Table, ids ...string) ([]byte, error) {
	var data bytes.Buffer
	err := codec.Encode(&data, func(c *codec.Coder) { codeTable(c, t, &ids) })
	return data.Bytes(), err
}

// DecodeTable is the reverse of [EncodeTable].
func DecodeTable(data []byte) (t *accrete.Table, ids []string, err error) {
	t = new(accrete.Table)
	err = codec.Decode(bytes.NewReader(data), int64(len(data)), func(c *codec.Coder) { codeTable(c, t, &ids) })
	if err != nil {
		return nil, nil, refusal.Malformed("the rows cannot be read: %v", err)
	}
	return t, ids, nil
}

func codeTable(c *codec.Coder, t *accrete.Table, ids *[]string) {
	c.Version(1)
	codec.Slice(c, &t.Columns, func(column *accrete.Column) {
		c.Check(len(column.Times) == 0, "column") // the formats of requests leave times as text
		c.String(&column.Name)
		c.Float64s(&column.Numbers)
		codec.Slice(c, &column.Text, c.String)
		c.Bool(&column.Categorical)
		c.Bool(&column.Verbatim)
	})
	codec.Slice(c, &t.Entries, func(entries *[]accrete.Entry) {
		codec.Slice(c, entries, func(e *accrete.Entry) {
			c.String(&e.Name)
			c.Float64(&e.Value)
		})
	})
	c.Bool(&t.Sparse)
	c.Float64s(&t.Weights)
	c.String(&t.Decimal)
	c.String(&t.DateOrder)
	c.Int32(&t.Delimiter)
	codec.Slice(c, &t.Lines, c.Int)
	codec.Slice(c, ids, c.String)
	if c.Decoded() {
		c.Check(t.Check() == nil && (len(*ids) == 0 || len(*ids) == t.Len()), "table")
	}
}

// JSONLines returns a line for each row of t.
func JSONLines(t *accrete.Table) (text []byte, err error) {
	lines, err := JSONRows(t.Len(), t.Columns...)
	for row, line := range lines {
		if len(t.Entries) > 0 {
			line = bytes.Clone(bytes.TrimSuffix(bytes.TrimSpace(line), []byte("}")))
			for _, e := range t.Entries[row] {
				pair, _ := json.Marshal(map[string]float64{e.Name: e.Value}) // nil unless it is finite
				if len(line) > 1 && pair != nil {
					line = append(line, ',')
				}
				line = append(line, bytes.Trim(pair, "{}")...)
			}
			line = append(line, "}\n"...)
		}
		text = append(text, line...)
	}
	return text, err
}
