package stored

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/refusal"
)

// A guess is what is remembered of the answer for one row. It is empty if there was none.
type guess struct {
	Probabilities map[string]float64 `json:"p,omitempty"`
	Interval      []float64          `json:"interval,omitempty"` // the mean, its bounds, and perhaps the deviation
	Baselines     []any              `json:"base,omitempty"`     // the usual and the previous class or number, or nil
	Answer        json.RawMessage    `json:"answer,omitempty"`   // of a model without a target
}

// GuessesOf returns each row's as JSON.
func GuessesOf(p *accrete.Prediction) (guesses []json.RawMessage, err error) {
	var answers [][]byte
	if p.Anomaly != nil {
		if answers, err = JSONRows(p.Len(), p.Table().Columns...); err != nil {
			return nil, err
		}
	}
	guesses = make([]json.RawMessage, p.Len())
	for row := 0; row < len(guesses) && err == nil; row++ {
		if answers != nil {
			guesses[row], err = json.Marshal(guess{Answer: answers[row]})
		} else {
			guesses[row], err = json.Marshal(guessAt(p, row))
		}
	}
	return guesses, err
}

func isFinite(v float64) bool { return math.Abs(v) < math.Inf(1) }

func guessAt(p *accrete.Prediction, row int) (g guess) {
	for _, v := range []float64{p.Baselines[row].Usual, p.Baselines[row].Previous} {
		var baseline any
		if p.Mean != nil && isFinite(v) {
			baseline = v
		} else if p.Mean == nil && v >= 0 && v < float64(len(p.Classes)) {
			baseline = p.Classes[int(v)]
		}
		g.Baselines = append(g.Baselines, baseline)
	}
	if p.Mean != nil {
		if isFinite(p.Mean[row] + p.Lower[row] + p.Upper[row] + p.SD[row]) {
			g.Interval = []float64{p.Mean[row], p.Lower[row], p.Upper[row], p.SD[row]}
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

// PredictionOf is the reverse of guessesOf, for a model with a target.
func PredictionOf(texts ...string) (*accrete.Prediction, error) {
	guesses, classes := make([]guess, len(texts)), map[string]float64{}
	for i, text := range texts {
		if err := json.Unmarshal([]byte(text), &guesses[i]); err != nil {
			return nil, err
		}
		maps.Copy(classes, guesses[i].Probabilities)
		for _, baseline := range guesses[i].Baselines {
			if name, ok := baseline.(string); ok {
				classes[name] = 0
			}
		}
	}
	p := &accrete.Prediction{Classes: slices.Sorted(maps.Keys(classes))}
	numeric := slices.ContainsFunc(guesses, func(g guess) bool { return len(g.Interval) > 0 })
	for _, g := range guesses {
		g.appendTo(p, numeric)
	}
	if slices.ContainsFunc(guesses, func(g guess) bool { return len(g.Baselines) < 2 }) {
		p.Baselines = nil // the first release kept none
	}
	return p, nil
}

func (g *guess) appendTo(p *accrete.Prediction, numeric bool) {
	nan := math.NaN()
	baselines := []float64{nan, nan}
	for i, baseline := range g.Baselines[:min(2, len(g.Baselines))] {
		if v, ok := baseline.(float64); ok && numeric {
			baselines[i] = v
		} else if name, ok := baseline.(string); ok && !numeric {
			class, _ := slices.BinarySearch(p.Classes, name)
			baselines[i] = float64(class)
		}
	}
	if p.Baselines = append(p.Baselines, accrete.Baseline{Usual: baselines[0], Previous: baselines[1]}); numeric {
		v := slices.Concat(g.Interval, []float64{nan, nan, nan, nan})
		p.Mean, p.SD = append(p.Mean, v[0]), append(p.SD, v[3])
		p.Lower, p.Upper = append(p.Lower, v[1]), append(p.Upper, v[2])
		return
	}
	row, label, most := make([]float64, len(p.Classes)), "", 0.0
	for class, name := range p.Classes {
		if row[class] = g.Probabilities[name]; row[class] > most {
			label, most = name, row[class]
		}
	}
	p.Probabilities, p.Labels = append(p.Probabilities, row), append(p.Labels, label)
}

// answerOf returns a guess as the JSON object that predict answered.
func answerOf(text string) (string, error) {
	var g guess
	if err := json.Unmarshal([]byte(text), &g); err != nil || g.Answer != nil {
		return string(g.Answer), err
	}
	p, err := PredictionOf(text)
	if err != nil {
		return "", err
	}
	rows, err := JSONRows(1, p.Table().Columns...)
	return string(slices.Concat(rows...)), err
}

// WithBaselines returns a guess with another's baselines.
func WithBaselines(text, other json.RawMessage) (json.RawMessage, error) {
	var g, source guess
	if err := errors.Join(json.Unmarshal(text, &g), json.Unmarshal(other, &source)); err != nil {
		return nil, refusal.Malformed("%v", err)
	}
	g.Baselines = source.Baselines
	return json.Marshal(g)
}

// WithClasses drops from a guess the name of any other class.
func WithClasses(text string, classes []string) string {
	var g guess
	if json.Unmarshal([]byte(text), &g) != nil {
		return text // it is empty
	}
	maps.DeleteFunc(g.Probabilities, func(class string, _ float64) bool { return !slices.Contains(classes, class) })
	for i, baseline := range g.Baselines {
		if name, ok := baseline.(string); ok && !slices.Contains(classes, name) {
			g.Baselines[i] = nil
		}
	}
	kept, _ := json.Marshal(g) // it came from JSON
	return string(kept)
}
