package modeltest

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete"
)

// NewGolden is the flag -golden: the name of the release whose golden files are to
// be written, or empty.
var NewGolden = flag.String("golden", "", "write golden files for this `release`, such as v2; never replace those of an earlier one")

// A Golden describes a model of which each release keeps a file in testdata, as
// RELEASE.acc or RELEASE-CASE.acc. Beside it is what the model answered then.
type Golden struct {
	Kind accrete.Kind
	Case string // needed if a package has several

	Train   func() *accrete.Model          // makes the model, for a new release only
	Answers func(*accrete.Model) []float64 // must be the same in every release
	GoOn    func(*accrete.Model)           // checks that the model still learns
}

type goldenAnswers struct {
	Rows    int64     `json:"rows"`
	Classes []string  `json:"classes,omitempty"`
	Answers []float64 `json:"answers"`
}

// Check opens the file of every release.
func (g Golden) Check(t *testing.T) {
	t.Helper()
	if *NewGolden != "" {
		g.write(t, g.path(*NewGolden))
	}
	paths, err := filepath.Glob(g.path("*"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("there is no %s (%v); write one with -golden", g.path("*"), err)
	}
	for _, path := range paths {
		m, err := accrete.Load(path, g.Kind)
		Must(t, err)
		text, err := os.ReadFile(answersPath(path))
		Must(t, err)
		var want goldenAnswers
		Must(t, json.Unmarshal(text, &want))
		if got := g.ask(m); got.Rows != want.Rows || !slices.Equal(got.Classes, want.Classes) || !floats.EqualApprox(got.Answers, want.Answers, 1e-6) {
			t.Errorf("%s gives %v; want %v", path, got, want)
		}
		g.GoOn(m)
	}
}

func (g Golden) path(release string) string {
	return filepath.Join("testdata", strings.TrimSuffix(release+"-"+g.Case, "-")+".acc")
}

func answersPath(model string) string { return strings.TrimSuffix(model, ".acc") + ".json" }

func (g Golden) ask(m *accrete.Model) goldenAnswers {
	return goldenAnswers{m.Rows(), m.Summary().Classes, g.Answers(m)}
}

func (g Golden) write(t *testing.T, path string) {
	m := g.Train()
	text, err := json.Marshal(g.ask(m))
	Must(t, err)
	Must(t, m.Save(path))
	Must(t, os.WriteFile(answersPath(path), append(text, '\n'), 0o644))
}
