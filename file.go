package accrete

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"example.com/accrete/internal/atomicfile"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/container"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema"
)

// A header is the part of a model file that other programs can read.
type header struct {
	Learner string `json:"learner"`
	Goal    Goal   `json:"goal"`
	Rows    int64  `json:"rows"`
	RowFree bool   `json:"row_free,omitempty"`
	Spec    Spec   `json:"spec"`
}

const learnerSection, driftSection = "learner", "drift"

// A layout names a section of the model file and describes its content.
type layout struct {
	name string
	code func(*codec.Coder)
}

// layouts lists the sections besides the learner's. Each may rely on those before it.
func (m *Model) layouts() []layout {
	layouts := []layout{
		{"schema", func(c *codec.Coder) {
			m.schema.Code(c)
			c.Check(m.schema.Goal == "" || slices.Contains(m.kind.Goals, m.schema.Goal), "goal")
			if c.Decoded() {
				m.setGoal(m.schema.Goal)
			}
		}},
		{"metrics", m.trainer.CodeScores},
		{"pending", func(c *codec.Coder) { m.trainer.Pending.Code(c, m.schema) }},
		{"position", func(c *codec.Coder) { m.history.CodePosition(c, m.trainer.Rows) }},
		{"lineage", m.history.Lineage.Code},
		{"sharing", m.sharing.Code},
		{driftSection, m.trainer.Watch.Code},
	}
	if clock := m.trainer.Clock; clock != nil {
		layouts = append(layouts, layout{"clock", func(c *codec.Coder) { clock.Code(c, m.trainer.Rows) }})
	}
	if m.entities != nil {
		layouts = append(layouts, layout{"entities", func(c *codec.Coder) { m.entities.Code(c, m.schema) }})
	}
	return layouts
}

// Encode writes everything that the model needs to continue. Learning waits
// meanwhile; predicting does not. What it writes usually includes training rows.
// Every later release will read it.
func (m *Model) Encode(w io.Writer) error {
	m.turn.Lock()
	defer m.turn.Unlock()
	head, err := json.Marshal(header{
		Learner: m.kind.Name, Goal: m.schema.Goal, Rows: m.trainer.Rows, RowFree: m.rowFree, Spec: m.spec,
	})
	if err != nil {
		return err
	}
	var sections []container.Section
	for _, l := range m.layouts() {
		write := func(w io.Writer) error { return codec.Encode(w, l.code) }
		sections = append(sections, container.Section{Name: l.name, Write: write})
	}
	sections = append(sections, container.Section{Name: learnerSection, Write: m.trainer.Learner.Encode})
	return container.Write(w, head, sections)
}

// Save encodes the model to a file. If it fails, or the process dies, any earlier
// file at path is left as it was.
func (m *Model) Save(path string) error {
	m.saving.Lock()
	defer m.saving.Unlock()
	if err := atomicfile.Write(path, m.Encode); err != nil {
		return fmt.Errorf("%s: cannot save the model; check that the folder exists, is writable and has room: %w", path, err)
	}
	return nil
}

// Load reads the model that [Model.Save] wrote, which must be of one of the kinds.
func Load(path string, kinds ...Kind) (*Model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // only read
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s: a folder is %w", path, ErrNotModel)
	}
	m, err := Decode(f, info.Size(), kinds...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Decode reads the size bytes that [Model.Encode] wrote. The model must be of one
// of the kinds. Faulty data gives [ErrNotModel], [ErrNewer] or [ErrDamaged].
func Decode(r io.ReaderAt, size int64, kinds ...Kind) (*Model, error) {
	m, err := decode(r, size, kinds)
	switch {
	case errors.Is(err, container.ErrMarker):
		return nil, ErrNotModel
	case errors.Is(err, codec.ErrNewer):
		return nil, fmt.Errorf("%w (%v)", ErrNewer, err)
	case errors.Is(err, codec.ErrInvalid):
		return nil, fmt.Errorf("%w (%v)", ErrDamaged, err)
	}
	return m, err
}

func decode(r io.ReaderAt, size int64, kinds []Kind) (*Model, error) {
	file, err := container.Read(r, size)
	if err != nil {
		return nil, err
	}
	m, err := modelFor(file.Header, kinds)
	if err != nil {
		return nil, err
	}
	for _, l := range append(m.layouts(), layout{name: learnerSection}) {
		section := file.Sections[l.name]
		switch {
		case section == nil && l.name == driftSection: // the first release had none
		case section == nil:
			err = fmt.Errorf("%w directory", codec.ErrInvalid)
		case l.name == learnerSection:
			m.trainer.Learner, err = m.decodeLearner(section)
		default:
			err = codec.Decode(section, section.Size(), l.code)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", l.name, err)
		}
	}
	m.trainer.Quarantine.Seed(m.trainer.Learner)
	m.schema.Reopen(m.trainer.Rows, m.trainer.Scores.Labels)
	return m, nil
}

// decodeLearner takes any error as damage unless it says otherwise, as kinds from
// other modules know nothing of codec.
func (m *Model) decodeLearner(section *io.SectionReader) (Learner, error) {
	if m.kind.Decode == nil {
		return nil, fault.Spec("the kind %q cannot open its models; give it a Decode function", m.kind.Name)
	}
	l, err := m.kind.Decode(m.config(m.trainer.Goal), &m.schema.View, section, section.Size())
	if err == nil || errors.Is(err, ErrNewer) || errors.Is(err, codec.ErrNewer) || errors.Is(err, codec.ErrInvalid) {
		return l, err
	}
	return nil, fmt.Errorf("%w state: %w", codec.ErrInvalid, err)
}

// modelFor returns a model with the kind and spec in a header, and nothing else.
func modelFor(headerJSON []byte, kinds []Kind) (*Model, error) {
	var h header
	if err := json.Unmarshal(headerJSON, &h); err != nil {
		return nil, fmt.Errorf("%w header: %v", codec.ErrInvalid, err)
	}
	at := slices.IndexFunc(kinds, func(k Kind) bool { return k.Name == h.Learner })
	if at < 0 {
		var names []string
		for _, kind := range kinds {
			names = append(names, kind.Name)
		}
		return nil, fmt.Errorf("the model's learner is %s, but this program has only %s; open it with one that has",
			fault.Quote(h.Learner), fault.List(names))
	}
	spec, err := h.Spec.resolve(&kinds[at])
	if err := cmp.Or(checkSettings(headerJSON), err); err != nil {
		// The checksum holds, so a later release chose these settings.
		return nil, fmt.Errorf("%w: %v", codec.ErrNewer, err)
	}
	m := assemble(kinds[at], spec, schema.New(spec.declared(&kinds[at])))
	m.rowFree = h.RowFree
	return m, nil
}

// checkSettings refuses a header whose spec has a field that this release would ignore.
func checkSettings(headerJSON []byte) error {
	var raw struct{ Spec json.RawMessage }
	if err := json.Unmarshal(headerJSON, &raw); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(raw.Spec))
	decoder.DisallowUnknownFields()
	return decoder.Decode(new(Spec))
}

// Clone returns a model with the same state, which shares nothing with m.
func (m *Model) Clone() (*Model, error) {
	var file bytes.Buffer
	if err := m.Encode(&file); err != nil {
		return nil, err
	}
	return Decode(bytes.NewReader(file.Bytes()), int64(file.Len()), m.kind)
}
