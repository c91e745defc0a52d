package forest

import (
	"io"

	"example.com/accrete"
	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/monitor"
	"example.com/accrete/internal/codec"
)

// The code methods describe the saved state, for both writing and reading. Reading
// checks everything that is later used as an index, and rebuilds what is derived.

const stateVersion = 2

func (f *forest) Encode(w io.Writer) error {
	return codec.Encode(w, func(c *codec.Coder) { f.code(c, nil) })
}

func (f *forest) decode(s *accrete.Schema, r io.Reader, size int64) error {
	if err := codec.Decode(r, size, func(c *codec.Coder) { f.code(c, s) }); err != nil {
		return err
	}
	for t := range f.all() {
		t.panel.RefitNewcomers()
		t.measure()
	}
	return nil
}

// code needs the schema only to decode.
func (f *forest) code(c *codec.Coder, s *accrete.Schema) {
	version := c.Version(stateVersion)
	f.layout.code(c)
	c.Uint64((*uint64)(&f.seeds))
	c.Count(&f.rowsSeen)
	f.budget.Code(c)
	f.features.Code(c, s, version > 1)
	f.store.Code(c, version)
	f.events.Code(c, version)

	index := 0
	codec.Slice(c, &f.tasks, func(t **task) {
		f.codeTask(c, version, t, index, mainRole)
		index++
	})
	f.codeTask(c, version, &f.gate, 0, gateRole)
	if version > 1 {
		f.codeJoint(c)
	}
	if c.Decoded() {
		f.checkClasses(c, s)
		f.store.Sweep(c)
	}
	if c.Decoded() && version == 1 && f.gate == nil && !f.features.Multimodal {
		f.store.NumberByStamps(f.rowsSeen)
	}
}

func (f *forest) checkClasses(c *codec.Coder, s *accrete.Schema) {
	c.Check(len(f.tasks) <= max(1, len(s.Tasks())), "number of tasks")
	for t := range f.all() {
		classes := len(s.Classes())
		if t.role == gateRole {
			classes = len(f.tasks)
		} else if t.rows.Numeric {
			classes = 1
		}
		for _, class := range t.rows.Classes {
			c.Check(class >= 0 && int(class) < classes, "class")
		}
		c.Check(t.rows.Outputs() <= classes, "number of classes")
	}
}

func (l *layout) code(c *codec.Coder) {
	c.Index(&l.recent, 1, cohort.MostRows)
	c.Index(&l.shiftRows, monitor.WatchedRows, cohort.MostRows)
	codec.Slice(c, &l.windows, func(p *cohort.Plan) { p.Code(c, 1) })
	c.Check(len(l.windows) >= 1 && len(l.windows) <= mostWindows, "number of windows")
	l.lifetime.Code(c, 1)
	l.concept.Code(c, 0)
}

// codeTask codes a task that may be nil.
func (f *forest) codeTask(c *codec.Coder, version int, place **task, index int, r role) {
	present := *place != nil
	if c.Bool(&present); !present || c.Failed() {
		return
	}
	if *place == nil {
		*place = f.blankTask(index, r)
	}
	t := *place
	c.Uint64((*uint64)(&t.random))
	t.rows.Code(c)
	if version == 1 {
		t.decodeVersion1(c)
	} else {
		t.codeExperts(c)
	}
	t.monitor.Code(c, version)
	if m := &t.rows; t.ready() {
		c.Check(m.Recent.Len() > 0 && len(m.Sample.Slots) > 0 && len(t.lifetime.Trees) > 0 && t.far.life > 0, "task")
	} else {
		c.Check(m.Outputs() == 0 && len(t.lifetime.Trees) == 0, "task")
	}
	if r != mainRole {
		return
	}
	group := 0
	codec.Slice(c, &t.specialists, func(s **task) {
		f.codeTask(c, version, s, index, specialistRole(group))
		group++
	})
	c.Check(len(t.specialists) <= len(f.features.Groups)+1, "number of specialists")
}

func (t *task) codeExperts(c *codec.Coder) {
	c.Count(&t.rows.Count)
	t.panel.Code(c)
	t.guard.Code(c)
	t.next.Code(c)
	t.far.combiner.Code(c)
	t.far.codeAges(c)
	codec.Optional(c, &t.far.snapshot, func(s *snapshot) { s.code(c, t) })
	t.rest.Code(c)
	t.importance.Code(c)
	if t.role.answersWhole() {
		t.codeThinning(c)
	}
	t.blanks.code(c, t.rows.Features())
	if t.rows.Numeric {
		t.errors.next.Code(c)
		t.errors.far.Code(c)
	}
}
