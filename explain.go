package accrete

import (
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/explain"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/schema"
)

// readyToExplain names the columns of p that are to have effects and words.
func (m *Model) readyToExplain(p *Prediction, rows int) *explain.Layout {
	layout := explain.NewLayout(m.schema.Inputs())
	p.Explanations, p.Explained = make([]Explanation, rows), slices.Clone(layout.Names)
	if m.schema.Wide() {
		p.Explained = append(p.Explained, explain.SparseName)
	}
	for _, c := range m.columns() {
		if c.Type == "text" && p.Anomaly == nil { // words play no part in an anomaly score
			p.Texts = append(p.Texts, c.Name)
		}
	}
	return layout
}

// explain fills in the explanations of a batch, which has the rows of b from one on.
func (m *Model) explain(
	l Learner, p *Prediction, layout *explain.Layout, b *schema.Binding, batch *Batch, from int, q Query,
) {
	linalg.Parallel(batch.Len(), func(i int) {
		e := l.(Explainer).Explain(batch, i, q)
		question := explain.Question{Learner: l, Goal: m.trainer.Goal, Horizon: q.Horizon, Batch: batch, Row: i}
		for _, column := range p.Texts {
			text := cell.Trim(b.Cell(column, from+i))
			if len(e.Columns) == 0 || cell.Blank(text) {
				continue
			}
			if e.Words == nil {
				e.Words = map[string][]Reason{}
			}
			e.Words[column] = question.Words(layout, column, text, m.textEncoder(column))
		}
		p.Explanations[from+i] = e
	})
}

func (m *Model) textEncoder(column string) explain.Encoder {
	var b schema.Binding
	var batch Batch
	t := &Table{Columns: []Column{{Name: column, Text: []string{""}}}}
	return func(text string) explain.Row {
		t.Columns[0].Text[0] = text
		_ = b.Bind(m.schema, t) // one cell, under a name of the schema's, cannot be refused
		b.Encode(&batch, 0, 1, false, new(Findings))
		return explain.Row{X: batch.Row(0), Terms: batch.Terms(0)}
	}
}
