package bridge

import (
	"os"
	"strconv"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/datasets"
	"example.com/accrete/tableio"
)

// An idle learner does nothing, which leaves the cost of all that is not learning.
type idle struct{ faulty }

func (idle) Learn(*accrete.Batch) error { return nil }

func (idle) PredictThenLearn(*accrete.Batch, accrete.Query, *accrete.Prediction) error { return nil }

// BenchmarkRowByRow makes the calls of River's loop, so that Go's side of them can be profiled.
func BenchmarkRowByRow(b *testing.B) {
	asked, taught := packedRows(b, "elec2.csv", "class")
	hollow := forest.Kind()
	hollow.New = func(accrete.Config) (accrete.Learner, error) { return idle{}, nil }
	b.Run("forest", func(b *testing.B) { rowByRow(b, forest.Kind(), asked, taught) })
	b.Run("idle", func(b *testing.B) { rowByRow(b, hollow, asked, taught) })
}

func rowByRow(b *testing.B, kind accrete.Kind, asked, taught [][]byte) {
	const id = 1
	b.ReportAllocs()
	for b.Loop() {
		m, err := accrete.New(kind, accrete.Spec{Target: "class", Goal: accrete.Classify})
		if err != nil {
			b.Fatal(err)
		}
		objects.Store(int64(id), &model{Model: m})
		for i := range asked {
			Best(id, asked[i])
			if reply := Row(id, Learn, taught[i]); reply != nil {
				b.Fatalf("row %d: %s", i, reply)
			}
		}
	}
	Release(id)
}

// packedRows returns each row of a table of numbers without its label, which comes last, and with it.
func packedRows(b *testing.B, name, target string) (asked, taught [][]byte) {
	data, err := os.ReadFile(datasets.Path(b, name))
	if err != nil {
		b.Fatal(err)
	}
	t, _, err := tableio.Parse(data, name, tableio.Options{})
	if err != nil {
		b.Fatal(err)
	}
	for i := range t.Len() {
		row := t.Slice(i, i+1)
		for j, c := range row.Columns {
			if v, err := strconv.ParseFloat(c.Cell(0), 64); err == nil && c.Name != target {
				row.Columns[j] = accrete.Column{Name: c.Name, Numbers: []float64{v}}
			}
		}
		taught = append(taught, encodeTable(row))
		row.Columns = row.Columns[:len(row.Columns)-1]
		asked = append(asked, encodeTable(row))
	}
	return asked, taught
}
