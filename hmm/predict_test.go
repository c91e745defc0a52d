package hmm_test

import (
	"context"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/table"
)

// A pipe is a source that is not known to be stored. It pauses once it has given its tables.
type pipe struct {
	tables []*accrete.Table
	idle   func()
}

func (p *pipe) Next(ctx context.Context) (t *accrete.Table, err error) {
	if len(p.tables) == 0 {
		if _, brief := ctx.Deadline(); !brief {
			p.idle()
		}
		<-ctx.Done()
		return nil, ctx.Err()
	}
	t, p.tables = p.tables[0], p.tables[1:]
	return t, nil
}

func cut(rows *accrete.Table, size int) []*accrete.Table {
	return linalg.Tabulate(rows.Len()/size, func(i int) *accrete.Table { return rows.Slice(i*size, (i+1)*size) })
}

func TestAnswersDoNotDependOnWhereTablesEnd(t *testing.T) {
	blurred := plant{states: 3, columns: 2, stay: 30, gap: 1.5, seed: 1}
	m, long := learn(nil, blurred.rows(600, 1)), blurred.rows(70_000, 2)
	woven := interleaved(blurred.rows(300, 3), blurred.rows(300, 4))
	for name, c := range map[string]struct {
		rows    *accrete.Table
		size    int
		horizon accrete.Horizon
		live    bool
	}{
		"longer than the lookahead": {long, 1000, accrete.Far, false},
		"interleaved, row by row":   {woven, 1, accrete.Far, false},
		"next":                      {woven, 1, accrete.Next, true},
		"a pipe that then pauses":   {long.Slice(0, 5000), 1000, accrete.Far, true},
	} {
		ctx, stop := context.WithCancel(t.Context())
		q, source := accrete.Query{Horizon: c.horizon}, table.SourceOf(cut(c.rows, c.size)...)
		if c.live {
			source = &pipe{cut(c.rows, c.size), stop}
		}
		var got accrete.Prediction
		err := m.PredictFrom(ctx, q, source, func(_ *accrete.Table, p *accrete.Prediction) error {
			got.Components, got.Anomaly = append(got.Components, p.Components...), append(got.Anomaly, p.Anomaly...)
			got.Memberships = append(got.Memberships, p.Memberships...)
			return nil
		})
		if stop(); (err != nil) != c.live {
			t.Errorf("%s: %v", name, err)
		}
		want := must(m.PredictWith(c.rows, q))
		if !slices.Equal(got.Components, want.Components) || !floats.EqualApprox(got.Anomaly, want.Anomaly, 1e-9) ||
			!floats.EqualApprox(slices.Concat(got.Memberships...), slices.Concat(want.Memberships...), 1e-9) {
			t.Errorf("%s: the answers differ from those for one table", name)
		}
	}
}
