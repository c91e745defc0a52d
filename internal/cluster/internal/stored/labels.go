package stored

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/internal/cluster/refusal"
	"example.com/accrete/internal/history"
	"example.com/accrete/tableio"
)

// MostListBytes bounds the predictions or labels of one request, as they are logged.
const MostListBytes = 128 << 20

// MaxIDBytes bounds the id of a prediction.
const MaxIDBytes = 256

// A Prediction is how the log holds a row that was predicted with an id.
type Prediction struct {
	ID      string          `json:"id"`
	Row     json.RawMessage `json:"row"`
	Guess   json.RawMessage `json:"guess"`
	Version string          `json:"version,omitempty"`
	Print   uint64          `json:"print,omitempty"`
	Time    ledger.Time     `json:"time,omitempty"` // unless it is the entry's
}

// A Label is how the log holds a late label.
type Label struct {
	ID    string          `json:"id"`
	Value json.RawMessage `json:"value"` // an object with the target alone
	Print uint64          `json:"print,omitempty"`
	Time  ledger.Time     `json:"time,omitempty"`
}

// RowPrints returns fingerprints of what the rows say besides their ids and labels.
func RowPrints(t *accrete.Table, spec *accrete.Spec, id string) []uint64 {
	inputs := t.Slice(0, t.Len())
	inputs.Lines = make([]int, t.Len())
	inputs.Columns = slices.DeleteFunc(inputs.Columns, func(c accrete.Column) bool {
		return slices.ContainsFunc([]string{id, spec.Target, spec.LabelTime}, func(name string) bool {
			return cell.SameName(c.Name, name)
		})
	})
	var prints history.Prints
	prints.Read(inputs, func(int) (comma, dayFirst bool) { return false, false })
	return prints.Rows
}

// LabelPrints is 0 for a blank.
func LabelPrints(target string, c *accrete.Column) []uint64 {
	named := *c
	named.Name = target
	return history.Terms(&named, false).Rows
}

// IDAt returns a row's id, which is empty if it has none.
func IDAt(ids *accrete.Column, row int) (string, error) {
	id := cell.Trim(ids.Cell(row))
	if len(id) > MaxIDBytes {
		return "", refusal.Unfit("row %d: the id is longer than %d bytes; use a shorter one", row+1, MaxIDBytes)
	}
	return id, nil
}

// JSONRows returns each row of some columns as a JSON object.
func JSONRows(rows int, columns ...accrete.Column) ([][]byte, error) {
	var text bytes.Buffer
	writer, err := tableio.NewWriter(&text, "jsonl")
	if err == nil {
		err = writer.Write(&accrete.Table{Columns: columns, Lines: make([]int, rows)})
	}
	return slices.Collect(bytes.Lines(text.Bytes())), err
}

// JoinLabels returns the cases' rows, each with a label.
func JoinLabels(cases []*ledger.Case, labelOf func(row int) *ledger.Label) (*accrete.Table, error) {
	var rows []byte
	for i, k := range cases {
		row, label := cmp.Or(k.Row, "{}"), "{}"
		if l := labelOf(i); l != nil {
			label = l.Value
		}
		if rows = append(rows, strings.TrimSuffix(label, "}")...); row != "{}" && label != "{}" {
			rows = append(rows, ',')
		}
		rows = append(append(rows, strings.TrimPrefix(row, "{")...), '\n')
	}
	const most = MostListBytes // cells, as labels for many requests may come in one
	t, _, err := tableio.Parse(rows, "", tableio.Options{Format: "jsonl", MaxCells: most})
	if err != nil || t.Len() != len(cases) {
		return nil, refusal.Unfit("the remembered rows cannot be read together (%v); send fewer labels at once", err)
	}
	return t, nil
}

// RememberedOf keeps numbers as they were written, since a long one may be an id.
func RememberedOf(id string, k *ledger.Case) (r Remembered, err error) {
	object := func(text string) (fields map[string]any) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		err = cmp.Or(err, decoder.Decode(&fields))
		return fields
	}
	answer, err := answerOf(k.Guess)
	r = Remembered{ID: id, Time: k.Time.UTC(), Version: k.Version, Inputs: object(k.Row), Answer: object(answer)}
	maps.DeleteFunc(r.Inputs, func(_ string, v any) bool {
		text, _ := v.(string)
		return isMasked(text)
	})
	for _, l := range k.Labels {
		for _, value := range object(l.Value) {
			if r.Label != nil && r.Label != value {
				r.Earlier = append(r.Earlier, r.Label)
			}
			r.Label, r.Labelled = value, new(l.Time.UTC())
		}
	}
	return r, err
}

// A Remembered is a prediction that had an id.
type Remembered struct {
	ID      string         `json:"id"`
	Time    time.Time      `json:"time"`
	Version string         `json:"version" doc:"Of the model that made it; empty if the first release did"`
	Inputs  map[string]any `json:"inputs" doc:"The row, less the columns that the model ignores"`
	Answer  map[string]any `json:"answer" doc:"As predict gave it, without quantiles or explanations"`

	Label    any        `json:"label,omitempty"`
	Labelled *time.Time `json:"labelled,omitempty" doc:"When that label came"`
	Earlier  []any      `json:"earlier_labels,omitempty" doc:"The labels that it corrected, oldest first"`
}
