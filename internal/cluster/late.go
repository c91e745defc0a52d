package cluster

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/tableio"
)

// A prediction is how the log holds a row that was predicted with an id.
type prediction struct {
	ID    string          `json:"id"`
	Row   json.RawMessage `json:"row"`
	Guess guess           `json:"guess"`
}

// A guess is as much of a prediction as its score needs. It is empty if there was none.
type guess struct {
	Probabilities map[string]float64 `json:"p,omitempty"`
	Interval      []float64          `json:"interval,omitempty"` // the mean, and its bounds
}

// A label is how the log holds a late label.
type label struct {
	ID    string          `json:"id"`
	Value json.RawMessage `json:"value"` // an object with the target alone
}

func predictedAt(p *accrete.Prediction, row int) (g guess) {
	if p.Mean != nil {
		interval := []float64{p.Mean[row], p.Lower[row], p.Upper[row]}
		if math.Abs(interval[0]+interval[1]+interval[2]) < math.Inf(1) {
			g.Interval = interval
		}
		return g
	}
	g.Probabilities = map[string]float64{}
	for class, name := range p.Classes {
		if probability := p.Probabilities[row][class]; probability > 0 {
			g.Probabilities[name] = probability
		}
	}
	return g
}

// predictionOf is the reverse of predictedAt.
func predictionOf(guesses []guess) *accrete.Prediction {
	p, classes := new(accrete.Prediction), map[string]float64{}
	numeric := slices.ContainsFunc(guesses, func(g guess) bool { return len(g.Interval) == 3 })
	for _, g := range guesses {
		maps.Copy(classes, g.Probabilities)
	}
	p.Classes = slices.Sorted(maps.Keys(classes))
	for _, g := range guesses {
		if numeric {
			interval := append(g.Interval, math.NaN(), math.NaN(), math.NaN())
			p.Mean, p.Lower, p.Upper = append(p.Mean, interval[0]), append(p.Lower, interval[1]), append(p.Upper, interval[2])
			continue
		}
		row := make([]float64, len(p.Classes))
		for class, name := range p.Classes {
			row[class] = g.Probabilities[name]
		}
		p.Probabilities = append(p.Probabilities, row)
	}
	return p
}

// idAt returns a row's id, which is empty if it has none.
func idAt(ids *accrete.Column, row int) (string, error) {
	id := cell.Trim(ids.Cell(row))
	if len(id) > MaxIDBytes {
		return "", refuse(ErrRefused, "row %d: the id is longer than %d bytes; use a shorter one", row+1, MaxIDBytes)
	}
	return id, nil
}

// jsonRows returns each row of some columns as a JSON object.
func jsonRows(rows int, columns ...accrete.Column) ([][]byte, error) {
	var text bytes.Buffer
	writer, err := tableio.NewWriter(&text, "jsonl")
	if err == nil {
		err = writer.Write(&accrete.Table{Columns: columns, Lines: make([]int, rows)})
	}
	return slices.Collect(bytes.Lines(text.Bytes())), err
}

// joinPending returns the labelled rows, and what was predicted for them.
func joinPending(cases []pendingRow) (*accrete.Table, *accrete.Prediction, error) {
	var rows []byte
	guesses := make([]guess, len(cases))
	for i, c := range cases {
		if rows = append(rows, strings.TrimSuffix(c.label, "}")...); c.row != "{}" {
			rows = append(rows, ',')
		}
		rows = append(append(rows, strings.TrimPrefix(c.row, "{")...), '\n')
		if err := json.Unmarshal([]byte(c.guess), &guesses[i]); err != nil {
			return nil, nil, err
		}
	}
	t, err := parsePending(rows)
	return t, predictionOf(guesses), err
}

func parsePending(lines []byte) (*accrete.Table, error) {
	const most = 8 * MaxCells // a full ledger has fewer bytes
	t, _, err := tableio.Parse(lines, "", tableio.Options{Format: "jsonl", MaxCells: most})
	return t, err
}
