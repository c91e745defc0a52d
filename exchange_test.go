package accrete_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"example.com/accrete"
)

// An exportingRecorder writes the format's name and its inputs'.
type exportingRecorder struct{ *recorder }

func (exportingRecorder) Formats() []string { return []string{"names"} }

func (exportingRecorder) Export(w io.Writer, format string, s *accrete.Schema) error {
	_, err := fmt.Fprint(w, format, each(s.Inputs(), func(in accrete.Input) string { return in.Name }), s.Classes())
	return err
}

// importRig imports a file that gives the numbers of inputs and classes.
func importRig(t *testing.T, file string, spec accrete.Spec, names accrete.ImportOptions) (*rig, error) {
	r := &rig{T: t, got: new(recorder)}
	kind := r.got.kind()
	kind.Importer = &accrete.Importer{Read: func(config accrete.Config, in io.ReaderAt, size int64) (accrete.Learner, accrete.Shape, error) {
		shape := accrete.Shape{Goal: cmp.Or(config.Goal, accrete.Regress)}
		_, err := fmt.Fscan(io.NewSectionReader(in, 0, size), &shape.Inputs, &shape.Classes)
		r.got.goal = shape.Goal
		return exportingRecorder{r.got}, shape, err
	}}
	var err error
	spec.Target = "y"
	r.Model, err = accrete.Import(kind, spec, strings.NewReader(file), int64(len(file)), names)
	return r, err
}

func TestImportFixesTheOrderOfInputsAndClasses(t *testing.T) {
	r, err := importRig(t, "2 2", accrete.Spec{Numeric: []string{"b"}}, accrete.ImportOptions{Inputs: []string{"a", " b "}, Classes: []string{"no", "yes"}})
	must(t, err)
	r = r.reloaded()
	want(t, "goal", r.Spec().Goal, accrete.Classify)
	want(t, "inputs read", r.read(parse("b|A", "2|1")), [][]float64{{1, 2}})
	r.learn(parse("new|b|a|y", "3.5|2|1|yes", "4.5|5|6|maybe"))
	want(t, "inputs learned", r.inputs(), [][]float64{{1, 2, 3.5}, {6, 5, 4.5}})
	want(t, "labels", r.labels(), []float64{1, 2})
}

func TestImportNumbersWhatIsNotNamed(t *testing.T) {
	r, err := importRig(t, "2 3", accrete.Spec{Goal: accrete.Classify}, accrete.ImportOptions{})
	must(t, err)
	var file strings.Builder
	must(t, r.Export(&file, "names"))
	want(t, "export", file.String(), "names[x0 x1] [0 1 2]")
}

func TestImportKeepsTheFilesGoal(t *testing.T) {
	r, err := importRig(t, "1 0", accrete.Spec{}, accrete.ImportOptions{})
	must(t, err)
	r.learn(parse("x0|y", "1|1", "2|0", "3|1")) // which look like classes
	want(t, "goal", r.reloaded().Spec().Goal, accrete.Regress)
}

func TestImportRefusesFaultyNames(t *testing.T) {
	for phrase, names := range map[string]accrete.ImportOptions{
		"2 inputs, but 1 are named":  {Inputs: []string{"a"}},
		"2 classes, but 3 are named": {Classes: []string{"a", "b", "c"}},
		`two inputs are named "a "`:  {Inputs: []string{"a", "a "}},
		"both an input and target":   {Inputs: []string{"a", "y"}},
		"both an input and category": {Inputs: []string{"a", "colour"}},
		"an input has no name":       {Inputs: []string{"a", " "}},
		"use a shorter name":         {Inputs: []string{"a", strings.Repeat("b", 5000)}},
		`class "1.0" is blank or`:    {Classes: []string{"1", "1.0"}},
		`class "" is blank or`:       {Classes: []string{"", "a"}},
	} {
		_, err := importRig(t, "2 2", accrete.Spec{Goal: accrete.Classify, Categorical: []string{"colour"}}, names)
		wantError(t, err, phrase)
		want(t, phrase+" is a fault of the spec", errors.Is(err, accrete.ErrSpec), true)
	}
}

func TestImportRefusesFaultyFiles(t *testing.T) {
	for file, phrase := range map[string]string{"1000000 2": "1000000 inputs", "2 1001": "at most 1000", "two": "expected integer"} {
		_, err := importRig(t, file, accrete.Spec{Goal: accrete.Classify}, accrete.ImportOptions{})
		wantError(t, err, phrase)
	}
}

func TestExchangeNeedsALearnerThatOffersIt(t *testing.T) {
	_, err := accrete.Import(new(recorder).kind(), accrete.Spec{Target: "y"}, strings.NewReader(""), 0, accrete.ImportOptions{})
	wantError(t, err, "imports nothing")
	wantError(t, newRig(t, accrete.Spec{}).Export(io.Discard, "npz"), `cannot be written as "npz"`, ".acc")
	r, err := importRig(t, "1 0", accrete.Spec{}, accrete.ImportOptions{})
	must(t, err)
	wantError(t, r.Export(io.Discard, "onnx"), `use one of "names"`)
}
