package forest

import (
	"io"
	"math"

	"example.com/accrete"
	"example.com/accrete/internal/codec"
)

// The code methods describe the saved state, for both writing and reading. Reading
// checks everything that is later used as an index, and rebuilds what is derived.

const stateVersion = 1

func (f *forest) Encode(w io.Writer) error {
	return codec.Encode(w, func(c *codec.Coder) { f.code(c, nil) })
}

func decode(config accrete.Config, s *accrete.Schema, r io.Reader, size int64) (accrete.Learner, error) {
	f, err := newForest(config)
	if err == nil {
		err = codec.Decode(r, size, func(c *codec.Coder) { f.code(c, s) })
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

// code needs the schema only to decode.
func (f *forest) code(c *codec.Coder, s *accrete.Schema) {
	c.Version(stateVersion)
	f.preset.code(c)
	c.Uint64((*uint64)(&f.seeds))
	c.Count(&f.rowsSeen)
	c.Finite(&f.fit)
	c.Check(f.fit > 0 && f.fit <= 1, "fit")
	f.features.code(c, s)
	f.store.code(c, f.features.list)
	codec.Slice(c, &f.events.events, func(e *event) { e.code(c) })

	index := 0
	codec.Slice(c, &f.tasks, func(t **task) {
		f.codeTask(c, t, index, wholeTask)
		index++
	})
	f.codeTask(c, &f.gate, 0, gateTask)
	if !c.Decoded() {
		return
	}
	c.Check(len(f.tasks) <= max(1, len(s.Tasks())), "number of tasks")
	for t := range f.all() {
		classes := len(s.Classes())
		if t.duty == gateTask {
			classes = len(f.tasks)
		} else if t.numeric {
			classes = 1
		}
		for _, class := range t.classes {
			c.Check(class >= 0 && int(class) < classes, "class")
		}
		c.Check(t.outputs <= classes, "number of classes")
	}
	f.store.checkFree(c)
}

// codeTask codes a task that may be nil.
func (f *forest) codeTask(c *codec.Coder, t **task, index int, d duty) {
	present := *t != nil
	if c.Bool(&present); !present {
		return
	}
	if *t == nil {
		if !c.Decoded() {
			return
		}
		*t = f.blankTask(index, d)
	}
	(*t).code(c)
}

func finites(c *codec.Coder, s *[]float64) {
	codec.Slice(c, s, func(v *float64) { c.Finite(v) })
}

// within codes an index that lies in [from, to).
func within(c *codec.Coder, v *int32, from, to int) {
	c.Int32(v)
	c.Check(int(*v) >= from && int(*v) < to, "index")
}

const manyRows = 1 << 24 // more than any plan asks for

func (l *layout) code(c *codec.Coder) {
	c.Index(&l.recent, 1, manyRows)
	c.Index(&l.shiftRows, watchedRows, manyRows)
	codec.Slice(c, &l.windows, func(p *plan) { p.code(c, 1) })
	c.Check(len(l.windows) >= 1 && len(l.windows) <= 16, "number of windows")
	l.lifetime.code(c, 1)
	l.setting.code(c, 0)
}

func (p *plan) code(c *codec.Coder, leastTrees int) {
	c.Index(&p.trees, leastTrees, 1024)
	c.Index(&p.rows, min(p.trees, 1), manyRows)
	c.Finite(&p.patience)
	c.Check(p.trees == 0 || p.patience >= 0.1, "patience")
	c.Bool(&p.deepens)
	c.Index(&p.largeRows, 0, manyRows)
	c.Index(&p.extra, 0, 1024)
}

func (s *featureSet) code(c *codec.Coder, schema *accrete.Schema) {
	c.Float64s(&s.first)
	finites(c, &s.large)
	c.Check(len(s.large) == len(s.first), "number of inputs")
	codec.Slice(c, &s.list, func(f *feature) {
		c.Index(&f.input, 0, len(s.first))
		c.Finite(&f.origin)
	})
	if c.Decoded() {
		c.Check(len(s.first) <= len(schema.Inputs()), "number of inputs")
	}
	if !c.Decoded() {
		return
	}
	adopted := make([]bool, len(s.first))
	for j, first := range s.first {
		in := &schema.Inputs()[j]
		s.places = append(s.places, locate(in.Column, s.groups, s.places))
		c.Check(validValue(float32(first), in.Categorical) || !in.Categorical && !math.IsInf(first, 0), "first value")
	}
	for i := range s.list {
		f := &s.list[i]
		in := &schema.Inputs()[f.input]
		f.categorical, f.sparse, f.place = in.Categorical, in.Sparse, s.places[f.input]
		c.Check(!adopted[f.input] && (f.origin == 0 || !f.categorical), "feature")
		adopted[f.input] = true
	}
	for j := range adopted {
		if !adopted[j] {
			s.waiting = append(s.waiting, int32(j))
		}
	}
	s.arrange()
}

func validValue(v float32, categorical bool) bool {
	if categorical {
		return missing(v) || v >= 0 && v < maxCategories
	}
	return missing(v) || v >= -largestValue && v <= largestValue
}

func (s *store) code(c *codec.Coder, features []feature) {
	c.Int32(&s.stamps)
	codec.Slice(c, &s.slots, func(row *slot) {
		c.Int32(&row.stamp)
		c.Bool(&row.standIn)
		c.Float32s(&row.x)
		c.Finite(&row.value)
		c.Float32(&row.weight)
		c.Int32(&row.output)
		c.Check(len(row.x) <= len(features), "row length")
		for j := 0; j < len(row.x) && c.Decoded(); j++ {
			c.Check(validValue(row.x[j], features[j].categorical), "cell")
		}
	})
	codec.Slice(c, &s.free, func(at *int32) { within(c, at, 0, len(s.slots)) })
}

// codeRefs codes references to rows whose outputs are below a limit.
func (s *store) codeRefs(c *codec.Coder, refs *[]int32, outputs int) {
	codec.Slice(c, refs, func(at *int32) {
		if within(c, at, 0, len(s.slots)); c.Decoded() {
			row := &s.slots[*at]
			c.Check(row.output >= 0 && int(row.output) < outputs && row.weight >= leastWeight/2 && row.weight < largestValue, "row")
			row.refs++
		}
	})
}

// checkFree checks that exactly the slots without references are free.
func (s *store) checkFree(c *codec.Coder) {
	listed := make([]bool, len(s.slots))
	for _, at := range s.free {
		c.Check(!listed[at], "free list")
		listed[at] = true
	}
	for at := range s.slots {
		c.Check(listed[at] == (s.slots[at].refs == 0), "free list")
	}
}

func (r *ring) code(c *codec.Coder, s *store, outputs int) {
	held := r.latest(r.len())
	if s.codeRefs(c, &held, outputs); c.Decoded() {
		r.slots = held
	}
}

func (r *reservoir) code(c *codec.Coder, s *store, outputs int) {
	codec.Slice(c, &r.classes, func(class *classCount) { c.Count(&class.offered) })
	s.codeRefs(c, &r.slots, min(outputs, len(r.classes)))
	if !c.Decoded() {
		return
	}
	for _, at := range r.slots {
		r.classes[s.slots[at].output].held++
	}
	for _, class := range r.classes {
		r.offered += class.offered
		c.Check(class.offered >= int64(class.held) && r.offered < 1<<56, "reservoir")
	}
}

func (e *event) code(c *codec.Coder) {
	c.Index((*int)(&e.kind), 0, int(eventKinds))
	c.Count(&e.row)
	c.Count(&e.lastRow)
	c.Count(&e.repeats)
	c.Int(&e.task)
	c.Int(&e.subject)
}
