package synth

import (
	"context"
	"io"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/synthetic"
	"example.com/accrete/table"
)

const rowsPerTable = 1024

// Stream returns a source of the given number of rows, in tables of 1,024 and
// then the remainder. Its memory does not grow with rows. The source is not
// safe for concurrent use.
func (g Generator) Stream(rows int, seed uint64) accrete.Source {
	return g.newStream(rows, seed)
}

// Table returns the rows of [Generator.Stream] as one table.
func (g Generator) Table(rows int, seed uint64) *accrete.Table {
	s := g.newStream(rows, seed)
	return s.take(s.rows)
}

type stream struct {
	generator Generator
	fields    []field // the inputs, then the target if there is one
	draw      drawFunc
	random    random

	rows, row, phase int
}

func (g Generator) newStream(rows int, seed uint64) *stream {
	s := &stream{generator: g, random: synthetic.NewRandom(seed, g.Name), rows: max(rows, 0)}
	if g.sample != nil {
		return s
	}
	s.fields, s.draw = g.inputs, g.start()
	if g.Target != "" {
		s.fields = slices.Concat(s.fields, []field{{g.Target, g.classes}})
	}
	return s
}

// Next implements [accrete.Source].
func (s *stream) Next(ctx context.Context) (*accrete.Table, error) {
	if s.row == s.rows {
		return nil, io.EOF
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return s.take(min(rowsPerTable, s.rows-s.row)), nil
}

// take draws the next count rows.
func (s *stream) take(count int) *accrete.Table {
	if s.generator.sample != nil {
		return s.takeSample(count)
	}
	columns := linalg.Tabulate(len(s.fields), func(j int) accrete.Column { return s.fields[j].newColumn(count) })
	cells := make([]float64, len(s.generator.inputs)+1)
	for i := range count {
		s.drawRow(cells)
		for j, f := range s.fields {
			if f.levels == nil {
				columns[j].Numbers[i] = cells[j]
			} else {
				columns[j].Text[i] = f.levels[int(cells[j])]
			}
		}
	}
	return &accrete.Table{Columns: columns, Source: s.generator.Name}
}

func (s *stream) takeSample(count int) *accrete.Table {
	t := table.New(s.generator.columns...)
	t.Source = s.generator.Name
	for range count {
		t.AddRow(s.generator.sample(s.random, s.row)...)
		s.row++
	}
	return t
}

func (s *stream) drawRow(cells []float64) {
	for s.row >= s.generator.phaseStart(s.phase+1, s.rows) {
		s.phase++
	}
	last := len(cells) - 1
	cells[last] = s.draw(s.random, s.phase, cells[:last])
	s.row++
}

func (f field) newColumn(rows int) accrete.Column {
	if f.levels == nil {
		return accrete.Column{Name: f.name, Numbers: make([]float64, rows)}
	}
	return accrete.Column{Name: f.name, Text: make([]string, rows), Categorical: true}
}
