// Package preview shows how a model would read an input, without the cost of learning it.
package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
)

const (
	// A preview reads as many rows as are searched for a column that gives the target away,
	// unless they are very wide.
	mostRows, mostCells = 5000, 1 << 21

	mostExamples, longestExample = 4, 200
)

// A Preview is what a model makes of an input's first rows, in the order that it would learn them.
type Preview struct {
	Rows     int64        `json:"rows" doc:"How many were examined"`
	Complete bool         `json:"complete" doc:"They are all that the file has"`
	Goal     accrete.Goal `json:"goal,omitempty"`
	Classes  []string     `json:"classes,omitempty"`
	Columns  []Column     `json:"columns"`
	accrete.Findings

	RepeatedTimes int    `json:"repeated_times,omitempty" doc:"Rows with the time and sequence of an earlier one"`
	Series        string `json:"series,omitempty" doc:"A column that would tell those apart, as the sequence"`

	Doubts []string `json:"-"`
}

// A Column says how one was read.
type Column struct {
	accrete.ColumnInfo
	Examples []string `json:"examples" doc:"Its first few different cells, as they are written"`
	Blank    float64  `json:"blank" doc:"The share of its cells that are blank"`
}

var errEnough = errors.New("the preview has enough rows")

// NewModel returns a model that reads rows as one of this kind and spec would, and learns nothing.
func NewModel(kind accrete.Kind, spec accrete.Spec) (*accrete.Model, error) {
	if _, err := accrete.New(kind, spec); err != nil {
		return nil, err
	}
	kind.New = func(accrete.Config) (accrete.Learner, error) { return idle{}, nil }
	kind.Forecasts, spec.Ahead = false, 0
	return accrete.New(kind, spec)
}

// Of has a model from [NewModel] read the start of a source.
func Of(
	ctx context.Context, model *accrete.Model, opts accrete.LearnOptions, source accrete.Source,
) (*Preview, error) {
	samples := map[string]*sample{}
	var tables []*accrete.Table
	rows, cells := 0, 0
	opts.OnPiece = func(t *accrete.Table, _ *accrete.Piece) error {
		tables = append(tables, t)
		for i := range t.Columns {
			name := cell.Trim(t.Columns[i].Name)
			if samples[name] == nil {
				samples[name] = &sample{place: len(samples)}
			}
			samples[name].add(&t.Columns[i])
		}
		if rows, cells = rows+t.Len(), cells+t.Len()*len(t.Columns); rows >= mostRows || cells >= mostCells {
			return errEnough
		}
		return nil
	}
	progress, err := model.LearnFrom(ctx, opts, source)
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	s := model.Summary()
	p := &Preview{
		Rows: progress.Rows, Complete: err == nil, Goal: s.Goal, Classes: s.Classes, Columns: []Column{},
		Findings: progress.Findings, Doubts: s.Doubts,
	}
	for _, info := range s.Columns {
		column := Column{ColumnInfo: info, Examples: []string{}, Blank: 1}
		if found := samples[info.Name]; found != nil && found.filled > 0 {
			column.Examples, column.Blank = found.examples, 1-float64(found.filled)/float64(rows)
		}
		p.Columns = append(p.Columns, column)
	}
	place := func(c Column) int { return cmp.Or(samples[c.Name], &sample{place: len(samples)}).place }
	slices.SortStableFunc(p.Columns, func(a, b Column) int { return place(a) - place(b) })
	if s.Spec.Time != "" {
		p.findSeries(tables, s.Spec)
	}
	return p, nil
}

type sample struct {
	place    int // among the input's columns, where a model puts its target first
	examples []string
	filled   int
}

func (s *sample) add(c *accrete.Column) {
	for row := range c.Len() {
		text := cell.Trim(c.Cell(row))
		if cell.Blank(text) {
			continue
		}
		if s.filled++; len(s.examples) < mostExamples {
			if text = fmt.Sprintf("%.*s", longestExample, text); !slices.Contains(s.examples, text) {
				s.examples = append(s.examples, text)
			}
		}
	}
}

// idle is a learner that learns nothing, and has no answer.
type idle struct{}

func (idle) Learn(*accrete.Batch) error                                 { return nil }
func (idle) Predict(*accrete.Batch, accrete.Query, *accrete.Prediction) {}
func (idle) Describe(*accrete.Schema) map[string]*accrete.Table         { return nil }
func (idle) Encode(io.Writer) error                                     { return nil }
func (idle) Size() int64                                                { return 0 }
