// Package modeltest holds what the tests of the learners have in common.
package modeltest

import (
	"bytes"
	"os"
	"runtime/debug"
	"strings"
	"testing"

	"example.com/accrete"
)

// Main runs a package's tests. Their heap is so small that the collector would otherwise run all the time.
func Main(m *testing.M) {
	debug.SetGCPercent(800)
	os.Exit(m.Run())
}

// Must ends the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError fails the test unless err says each of the phrases.
func WantError(t testing.TB, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got the error %v; want one with %q", err, phrase)
		}
	}
}

// Learn returns a new model that has learned the tables.
func Learn(t testing.TB, kind accrete.Kind, spec accrete.Spec, tables ...*accrete.Table) *accrete.Model {
	t.Helper()
	m, err := accrete.New(kind, spec)
	Must(t, err)
	for _, table := range tables {
		Must(t, m.Learn(table))
	}
	return m
}

// Predict returns the model's answers for the table.
func Predict(t testing.TB, m *accrete.Model, table *accrete.Table) *accrete.Prediction {
	t.Helper()
	p, err := m.Predict(table)
	Must(t, err)
	return p
}

// Encode returns the model's file.
func Encode(m *accrete.Model) []byte {
	var file bytes.Buffer
	if err := m.Encode(&file); err != nil {
		panic(err) // a buffer takes anything
	}
	return file.Bytes()
}

// Reload returns what the model's file decodes to.
func Reload(t testing.TB, m *accrete.Model) *accrete.Model {
	t.Helper()
	file := Encode(m)
	m, err := accrete.Decode(bytes.NewReader(file), int64(len(file)), m.Kind())
	Must(t, err)
	return m
}

// AdjustedRand is the index of Hubert and Arabie (1985), over the rows whose truth
// is not negative. It is 1 if both groupings are constant.
func AdjustedRand[T, F int | float64](truth []T, found []F) float64 {
	byTruth, byFound, byBoth := map[int]float64{}, map[int]float64{}, map[[2]int]float64{}
	var n, all, inTruth, inFound, inBoth float64 // pairs, apart from n
	for i := range found {
		if t, f := int(truth[i]), int(found[i]); t >= 0 {
			all, inTruth, inFound, inBoth = all+n, inTruth+byTruth[t], inFound+byFound[f], inBoth+byBoth[[2]int{t, f}]
			n, byTruth[t], byFound[f] = n+1, byTruth[t]+1, byFound[f]+1
			byBoth[[2]int{t, f}]++
		}
	}
	if inBoth == all {
		return 1
	}
	chance := inTruth * inFound / all
	return (inBoth - chance) / ((inTruth+inFound)/2 - chance)
}
