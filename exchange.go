package accrete

import (
	"cmp"
	"io"
	"slices"

	"example.com/accrete/internal/fault"
)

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
		return nil, fault.Spec("the %s learner imports nothing; learn it from rows", kind.Name)
	}
	goal := m.spec.Goal
	if goal == "" && opts.Classes != nil {
		goal = Classify
	}
	var shape Shape
	if m.trainer.Learner, shape, err = kind.Importer.Read(m.config(goal), r, size); err != nil {
		return nil, err
	}
	err = cmp.Or(m.schema.PresetInputs(opts.Inputs, shape.Inputs), m.schema.PresetClasses(opts.Classes, shape.Classes))
	if err != nil {
		return nil, err
	}
	m.setGoal(shape.Goal)
	m.history.Lineage.Imported = true
	return m, nil
}

// Export writes what the model has learned in a format of other tools, named by
// its usual extension, such as safetensors.
func (m *Model) Export(w io.Writer, format string) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	exporter, ok := m.trainer.Learner.(Exporter)
	if !ok {
		return fault.Spec("the %s learner cannot be written as %s; write a model file (.acc), or one of its tables",
			m.kind.Name, fault.Quote(format))
	}
	if !slices.Contains(exporter.Formats(), format) {
		return fault.Spec("the %s learner cannot be written as %s; use one of %s",
			m.kind.Name, fault.Quote(format), fault.List(exporter.Formats()))
	}
	return m.trainer.Informed(func(l Learner) error { return l.(Exporter).Export(w, format, &m.schema.View) })
}
