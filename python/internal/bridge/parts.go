package bridge

import (
	"context"
	"errors"
	"io"

	"example.com/accrete"
	"example.com/accrete/internal/atomicfile"
	"example.com/accrete/internal/columnar"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/intake"
	"example.com/accrete/internal/order"
	"example.com/accrete/internal/schema"
	"example.com/accrete/internal/spill"
	"example.com/accrete/learners"
	"example.com/accrete/tableio"
)

// A part of so many rows or bytes is learned well within a server's timeout.
const partRows, partBytes = 32 * tableRows, 8 << 20

// writeParts reads rows as a model of the call's spec would, and writes them to a file as the bodies
// of requests, one to a line. Name says what they are for. A server judges the order of each request
// alone, so rows to learn that need several are first put in order; the value says that they were.
func writeParts(c *call) error {
	kind, err := learners.Lookup(c.Learner)
	if err != nil {
		return err
	}
	m, err := accrete.New(kind, c.Spec)
	if err != nil {
		return err
	}
	source, err := c.open(frontend.ReadFor(m, tableio.Options{SkipBlank: c.Name != "predict", Expect: c.Names.Inputs}))
	if err != nil {
		return err
	}
	if b, ok := source.(*block); ok && c.Name == "learn" {
		c.dropTotals(b)
	}
	p := &parts{source: &schema.Speller{
		Source: source, Decimal: c.Query.Decimal, DateOrder: c.Query.DateOrder,
		Ambiguous: func(t *accrete.Table) bool { _, err := m.Check(t); return errors.Is(err, accrete.ErrAmbiguous) },
	}}
	if err := p.fill(c.ctx); err != nil {
		return err
	}
	if several := p.end == nil || p.alike() < len(p.held); c.Name == "learn" && (several || c.Arrange) {
		arranged, err := intake.Arrange(c.ctx, p, arrangement(m, c.KeepOrder))
		if err != nil {
			return err
		}
		defer arranged.Close()
		if c.Value, p = true, (&parts{source: arranged}); arranged.Plan.Method != "" {
			done := accrete.Reordering{Source: arranged.Source, Rows: arranged.Rows, Column: arranged.Plan.Column}
			done.Method = string(arranged.Plan.Method)
			c.note(done.String())
		}
	}
	return atomicfile.Write(c.Path, func(w io.Writer) error { return p.write(c.ctx, w) })
}

func arrangement(m *accrete.Model, keep bool) intake.Options {
	const budget = 64 << 20
	spec, goals := m.Spec(), []accrete.Goal{accrete.Encode}
	clock := schema.New(schema.Declared{Goal: accrete.Encode, Time: spec.Time, DateOrder: spec.DateOrder})
	opts := order.Options{DateOrder: spec.DateOrder, InRuns: func() bool { return false }, Time: spec.Time}
	opts.Times = func(t *accrete.Table) []float64 {
		var b schema.Binding
		b.BindToSpell(clock, t, goals)
		return b.Times(t.Len())
	}
	if !m.Kind().Sequences && spec.Sequence == "" {
		opts.Target = spec.Target
	}
	return intake.Options{Options: opts, Budget: budget, Keep: keep, Known: func(*accrete.Table) bool { return false }}
}

// parts reads ahead by one part. As a source, it yields the tables that it has read, and then the rest.
type parts struct {
	source accrete.Source
	held   []*accrete.Table
	end    error
}

func (p *parts) fill(ctx context.Context) error {
	for rows, size := 0, int64(0); p.end == nil && rows <= partRows && size <= partBytes; {
		var t *accrete.Table
		if t, p.end = p.source.Next(ctx); p.end == nil {
			p.held, rows, size = append(p.held, t), rows+t.Len(), size+spill.Size(t)
		}
	}
	if errors.Is(p.end, io.EOF) {
		return nil
	}
	return p.end
}

func (p *parts) Next(ctx context.Context) (t *accrete.Table, err error) {
	if len(p.held) > 0 {
		t, p.held = p.held[0], p.held[1:]
		return t, nil
	}
	if p.end != nil {
		return nil, p.end
	}
	return p.source.Next(ctx)
}

func (p *parts) write(ctx context.Context, w io.Writer) error {
	for len(p.held) > 0 || p.end == nil {
		if len(p.held) == 0 {
			if err := p.fill(ctx); err != nil {
				return err
			}
			continue
		}
		t, alike := p.held[0], p.alike()
		if alike > 1 {
			t = spill.Join(p.held[:alike]...)
		}
		p.held = p.held[alike:]
		line, err := columnar.Append(nil, t)
		if err == nil {
			_, err = w.Write(append(line, '\n'))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// alike counts the first held tables, which mean the same when they are joined.
func (p *parts) alike() int {
	for i := 1; i < len(p.held); i++ {
		a, b := p.held[0], p.held[i]
		if a.Len() == 0 || a.Sparse != b.Sparse || a.Delimiter != b.Delimiter ||
			a.Decimal != b.Decimal || a.DateOrder != b.DateOrder {
			return i
		}
	}
	return len(p.held)
}
