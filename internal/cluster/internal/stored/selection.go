package stored

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/refusal"
	"example.com/accrete/internal/forget"
)

// A Selection names the rows to forget: by listing them, or else by conditions.
type Selection struct {
	accrete.ForgetOptions
	Rows *accrete.Table `json:"-"`

	// Numbers are those of one model, and the others find the rows by their trace. Lost has the
	// snapshots that cannot.
	NumberedBy string         `json:"numbered_by,omitempty"`
	Traced     *accrete.Trace `json:"traced,omitempty"`
	Lost       []string       `json:"lost,omitempty"`
}

// For returns the selection as the model with some id understands it.
func (q *Selection) For(id string) *Selection {
	if q.Traced == nil || id == q.NumberedBy {
		return q
	}
	return q.ByTrace()
}

// ByTrace returns a selection by number as it is for a model that numbers its rows differently.
func (q *Selection) ByTrace() *Selection {
	return &Selection{ForgetOptions: accrete.ForgetOptions{Trace: q.Traced, DryRun: q.DryRun}, Lost: q.Lost}
}

// ByNumber reports whether rows are named by their numbers.
func (q *Selection) ByNumber() bool { return q.From != 0 || q.To != 0 }

// ByCells reports whether rows are named by what they hold.
func (q *Selection) ByCells() bool { return q.Since != "" || q.Until != "" || len(q.Where) > 0 }

// Encode returns a line of JSON, and then any rows.
func (q *Selection) Encode() ([]byte, error) {
	wet := *q
	wet.DryRun = false
	line, err := json.Marshal(wet)
	if err != nil || q.Rows == nil {
		return line, err
	}
	rows, err := EncodeTable(q.Rows)
	return append(append(line, '\n'), rows...), err
}

// DecodeSelection is the reverse of [Selection.Encode].
func DecodeSelection(data []byte) (q *Selection, err error) {
	q = new(Selection)
	line, rows, listed := bytes.Cut(data, []byte{'\n'})
	if err := json.Unmarshal(line, q); err != nil {
		return nil, refusal.Malformed("%v", err)
	}
	if listed {
		q.Rows, _, err = DecodeTable(rows)
	}
	return q, err
}

// Apply has a model forget. It is never cut short, as each replay must end alike.
func (q *Selection) Apply(model *accrete.Model, shared, dryRun bool) (accrete.Forgotten, error) {
	opts := q.ForgetOptions
	opts.Shared, opts.DryRun = shared, dryRun
	if q.Rows == nil {
		return model.Forget(context.Background(), opts)
	}
	return model.Forget(context.Background(), opts, accrete.SourceOf(q.Rows))
}

// HasNone reports whether a model failed to forget only because it has none of the rows.
func HasNone(model *accrete.Model, err error) bool {
	if err == nil {
		return false
	}
	summary := model.Summary()
	return errors.Is(err, forget.ErrUnknownRows) || summary.Rows == summary.Forgotten
}
