package accrete

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"example.com/accrete/internal/array"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/metrics"
)

// An Importer reads a file of another tool, from which a model may start.
type Importer struct {
	Name string // what the file holds, such as weights; it names the flag too
	Doc  string // one line

	// Read returns a learner made from size bytes, which may be faulty in any way.
	// The goal in config is empty unless the user gave it, named classes, or the
	// kind has no target.
	Read func(config Config, r io.ReaderAt, size int64) (Learner, Shape, error)
}

// A Shape is what an imported learner takes and gives.
type Shape struct {
	Goal            Goal
	Inputs, Classes int // the schema begins with this many numeric inputs and classes
}

// ImportOptions adjusts [Import]. The zero value is the usual way.
type ImportOptions struct {
	// Inputs and Classes say what the file's are called, in its order. If a list is
	// nil, inputs are x0, x1 and so on, and classes 0, 1 and so on.
	Inputs, Classes []string
}

// Import returns a model that starts from the size bytes of a file which the
// kind's [Importer] reads. The model does not need the file again.
func Import(kind Kind, spec Spec, r io.ReaderAt, size int64, opts ImportOptions) (*Model, error) {
	m, err := New(kind, spec)
	if err != nil {
		return nil, err
	}
	if kind.Importer == nil {
		return nil, invalidSpec("the %s learner imports nothing; learn it from rows", kind.Name)
	}
	goal := m.spec.Goal
	if goal == "" && opts.Classes != nil {
		goal = Classify
	}
	var shape Shape
	if m.learner, shape, err = kind.Importer.Read(m.config(goal), r, size); err != nil {
		return nil, err
	}
	if err := cmp.Or(m.schema.presetInputs(opts.Inputs, shape.Inputs), m.schema.presetClasses(opts.Classes, shape.Classes)); err != nil {
		return nil, err
	}
	m.schema.goal, m.tracker, m.lineage.imported = shape.Goal, metrics.NewTracker(shape.Goal.numeric()), true
	return m, nil
}

func namesOrNumbers(names []string, n, limit int, prefix, what string) ([]string, error) {
	switch {
	case n > limit:
		return nil, fmt.Errorf("the file has %d %s, and a model at most %d; import a smaller one", n, what, limit)
	case names == nil:
		return array.Tabulate(n, func(i int) string { return prefix + strconv.Itoa(i) }), nil
	case len(names) != n:
		return nil, invalidSpec("the file has %d %s, but %d are named; name each once, in the file's order", n, what, len(names))
	}
	if at := slices.IndexFunc(names, func(name string) bool { return len(name) > maxNameBytes }); at >= 0 {
		return nil, invalidSpec("%s is longer than %d bytes; use a shorter name", quote(names[at]), maxNameBytes)
	}
	return names, nil
}

func (s *Schema) presetInputs(names []string, n int) error {
	names, err := namesOrNumbers(names, n, maxColumns-len(s.columns), "x", "inputs")
	for _, name := range names {
		c := s.byName[cell.Trim(name)]
		switch {
		case cell.Trim(name) == "":
			return invalidSpec("an input has no name; give each the name of its column")
		case c == nil:
			c = &column{name: cell.Trim(name), role: roleNumber}
			s.add(c)
		case c.role != roleNumber:
			return invalidSpec("column %s is named as both an input and %s; choose one", quote(name), c.role)
		case c.inputAt[roleNumber] > 0:
			return invalidSpec("two inputs are named %s; rename one", quote(name))
		}
		s.addInputs(c, roleNumber, false)
	}
	return err
}

func (s *Schema) presetClasses(names []string, n int) error {
	names, err := namesOrNumbers(names, n, maxClasses, "", "classes")
	for i, name := range names {
		if name = cell.Trim(name); cell.Blank(name) || s.classes.internName(name) != i {
			return invalidSpec("class %s is blank or named twice; give each class a name of its own", quote(name))
		}
	}
	return err
}

// An Exporter is a [Learner] that can write itself for other tools.
type Exporter interface {
	Learner

	// Formats lists the formats that Export takes, by their usual extensions.
	Formats() []string

	// Export writes what has been learned, in one of those formats.
	Export(w io.Writer, format string, s *Schema) error
}

// Export writes what the model has learned in a format of other tools, named by
// its usual extension, such as safetensors.
func (m *Model) Export(w io.Writer, format string) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	exporter, ok := m.learner.(Exporter)
	if !ok {
		return invalidSpec("the %s learner cannot be written as %s; write a model file (.acc), or one of its tables", m.kind.Name, quote(format))
	}
	if !slices.Contains(exporter.Formats(), format) {
		return invalidSpec("the %s learner cannot be written as %s; use one of %s", m.kind.Name, quote(format), list(exporter.Formats()))
	}
	return exporter.Export(w, format, m.schema)
}
