package learnertest_test

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"slices"

	"example.com/accrete"
)

// nearest answers with the class of the nearest of the latest rows.
type nearest struct{ Rows []kept }

type kept struct {
	Inputs []float64
	Class  int
}

const mostRows = 60

func nearestKind() accrete.Kind {
	return accrete.Kind{
		Name:   "nearest",
		Goals:  []accrete.Goal{accrete.Classify},
		New:    func(accrete.Config) (accrete.Learner, error) { return new(nearest), nil },
		Decode: decodeNearest,
	}
}

func (n *nearest) Learn(b *accrete.Batch) error {
	for i := range b.Len() {
		x := b.Row(i)
		for len(x) > 0 && math.IsNaN(x[len(x)-1]) { // the schema may list inputs of later rows
			x = x[:len(x)-1]
		}
		if label := b.Label(i); !math.IsNaN(label) {
			n.Rows = append(n.Rows[max(0, len(n.Rows)+1-mostRows):], kept{slices.Clone(x), int(label)})
		}
	}
	return nil
}

func (n *nearest) Predict(b *accrete.Batch, _ accrete.Query, out *accrete.Prediction) {
	for i := 0; i < b.Len() && len(n.Rows) > 0; i++ {
		class, least := 0, math.Inf(1)
		for _, row := range n.Rows {
			if d := distance(row.Inputs, b.Row(i)); d <= least {
				class, least = row.Class, d
			}
		}
		out.Probabilities[i][class] = 1
	}
}

func distance(a, b []float64) (sum float64) {
	for j := range min(len(a), len(b)) {
		if gap := math.Abs(a[j] - b[j]); !math.IsNaN(gap) {
			sum += gap
		}
	}
	return sum
}

func (n *nearest) Describe(*accrete.Schema) map[string]*accrete.Table { return nil }

func (n *nearest) Size() (bytes int64) {
	for _, row := range n.Rows {
		bytes += int64(32 + 8*len(row.Inputs))
	}
	return bytes
}

func (n *nearest) Encode(w io.Writer) error {
	e := gob.NewEncoder(w)
	return errors.Join(e.Encode(1), e.Encode(n))
}

func decodeNearest(_ accrete.Config, s *accrete.Schema, r io.Reader, _ int64) (accrete.Learner, error) {
	d, n, version := gob.NewDecoder(r), new(nearest), 0
	if err := d.Decode(&version); err == nil && version > 1 {
		return nil, accrete.ErrNewer
	} else if err := errors.Join(err, d.Decode(n)); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(n.Rows, func(row kept) bool { return row.Class < 0 || row.Class >= len(s.Classes()) }) {
		return nil, errors.New("no such class")
	}
	return n, nil
}

// A whole learner, which keeps the rules. Its test is one line:
//
//	learnertest.Run(t, nearestKind(), learnertest.Options{})
func Example() {
	model, err := accrete.New(nearestKind(), accrete.Spec{Target: "size"})
	if err != nil {
		log.Fatal(err)
	}
	prediction, err := model.PredictThenLearn(&accrete.Table{Columns: []accrete.Column{
		{Name: "height", Numbers: []float64{1.5, 9.5, 2.5, 8.5}},
		{Name: "size", Text: []string{"small", "large", "small", "large"}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", prediction.Labels)
	// Output: ["" "small" "small" "large"]
}
