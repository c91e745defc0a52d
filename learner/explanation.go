package learner

import (
	"fmt"
	"math"
	"strings"

	"example.com/accrete/table"
)

// An Explanation says what drove one answer: the number, the predicted class's probability,
// or the anomaly score. Its lists have the strongest first.
type Explanation struct {
	// Baseline is the answer for a typical row, or NaN if this one has no answer. With the
	// effects of Columns, which leaves out those of 0, it adds up to the answer.
	Baseline float64
	Columns  []Reason

	// Words has, by column of text, effects that add up to how far the answer is from that
	// with the text left blank. The model fills it in.
	Words map[string][]Reason

	Experts []Reason // how far each part of the learner moved the answer
}

// A Reason is a named share of an answer. A positive effect raises the predicted
// number, or favours the predicted class.
type Reason struct {
	Name   string
	Effect float64
}

// So many reasons are spelled out in a cell.
const spelledReasons, spelledWords = 3, 5

func (p *Prediction) explanationColumns() []table.Column {
	rows := len(p.Explanations)
	columns := []table.Column{
		{Name: "why_columns", Text: make([]string, rows)}, {Name: "why_experts", Text: make([]string, rows)},
		{Name: "baseline", Numbers: make([]float64, rows)},
	}
	for i, e := range p.Explanations {
		columns[0].Text[i], columns[1].Text[i] = spell(e.Columns, spelledReasons), spell(e.Experts, spelledReasons)
		columns[2].Numbers[i] = e.Baseline
	}
	effects := map[string][]float64{}
	effectsOf := func(name string) []float64 {
		if _, ok := effects[name]; !ok {
			effects[name] = make([]float64, rows)
			for i, e := range p.Explanations {
				if math.IsNaN(e.Baseline) {
					effects[name][i] = math.NaN()
				}
			}
			columns = append(columns, table.Column{Name: "effect_" + name, Numbers: effects[name]})
		}
		return effects[name]
	}
	for _, name := range p.Explained {
		effectsOf(name)
	}
	for i, e := range p.Explanations {
		for _, r := range e.Columns {
			effectsOf(r.Name)[i] = r.Effect
		}
	}
	for _, name := range p.Texts {
		words := make([]string, rows)
		for i, e := range p.Explanations {
			words[i] = spell(e.Words[name], spelledWords)
		}
		columns = append(columns, table.Column{Name: "words_" + name, Text: words})
	}
	return columns
}

func spell(reasons []Reason, most int) string {
	var parts []string
	for _, r := range reasons[:min(len(reasons), most)] {
		parts = append(parts, fmt.Sprintf("%s %+.3g", r.Name, r.Effect))
	}
	return strings.Join(parts, "; ")
}
