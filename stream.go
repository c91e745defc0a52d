package accrete

import (
	"context"

	"example.com/accrete/internal/drain"
)

// LearnOptions says how [Model.LearnFrom] treats its sources.
type LearnOptions struct {
	// Resume skips the rows of each source that the model has already taken in
	// through LearnFrom. Sources are known by their content, not their names.
	Resume bool

	// Strict fails at a cell that cannot be read, rather than count it as missing.
	Strict bool

	// OnRows, if set, is called with each table once it is learned, and with the
	// predictions made for it beforehand; these are nil for rows that Resume
	// skipped. It may use the model. An error from it ends the learning.
	OnRows func(*Table, *Prediction) error

	// NoPredictions gives OnRows an empty prediction in place of each that it would
	// get, which saves a model without a target the work of making them.
	NoPredictions bool
}

// Progress is what one call of [Model.LearnFrom] did.
type Progress struct {
	Rows     int64 // taken in
	Skipped  int64 // taken in before
	Findings Findings
}

// LearnFrom learns all the rows of each source in turn, as [Model.Learn] does,
// holding one table at a time. It stops between tables when ctx is done. After an
// error, the tables before the faulty one stay learned.
//
// The model may be saved meanwhile. Such a checkpoint, resumed on the same
// sources, ends exactly as the uninterrupted call would.
func (m *Model) LearnFrom(ctx context.Context, opts LearnOptions, sources ...Source) (Progress, error) {
	run := learnRun{model: m, opts: opts, claimed: map[*bookmark]bool{}}
	for _, source := range sources {
		if err := run.learnSource(ctx, &lookahead{source: source}); err != nil {
			return run.progress, err
		}
	}
	m.turn.Lock()
	defer m.turn.Unlock()
	return run.progress, m.flush()
}

// A learnRun is one call of LearnFrom.
type learnRun struct {
	model    *Model
	opts     LearnOptions
	progress Progress
	claimed  map[*bookmark]bool // by this run's sources, so that one listed twice is learned twice
}

func (r *learnRun) learnSource(ctx context.Context, source *lookahead) error {
	mark, learned, err := r.recognise(ctx, source)
	if err != nil {
		return err
	}
	if err := r.skip(ctx, source, learned); err != nil {
		return err
	}
	r.claimed[mark] = true
	err = r.model.spec.eachCompleted(ctx, source, learned.rows == 0, func(t *Table) error {
		out := new(Prediction)
		if err := r.learnTable(t, mark, out); err != nil {
			return err
		}
		return r.report(t, out)
	})
	if err == nil {
		r.model.endSource(mark, learned.rows)
	}
	return err
}

// endSource notes in the lineage that a source has ended, unless all its rows were
// skipped and others have been learned since.
func (m *Model) endSource(mark *bookmark, skipped int64) {
	m.turn.Lock()
	defer m.turn.Unlock()
	if marks := m.position.marks; mark.rows > skipped || len(marks) > 0 && marks[len(marks)-1] == mark {
		m.lineage.own.endSource()
	}
}

func (r *learnRun) learnTable(t *Table, mark *bookmark, out *Prediction) error {
	m := r.model
	m.turn.Lock()
	defer m.turn.Unlock()
	l := lesson{strict: r.opts.Strict, first: r.progress.Rows == 0, checkSpec: m.rows == 0, found: &r.progress.Findings}
	if r.opts.OnRows != nil && !r.opts.NoPredictions {
		l.out = out
	}
	if err := m.learn(t, l); err != nil {
		return err
	}
	m.position.advance(mark, m.scratch.hashes)
	r.progress.Rows += int64(t.Len())
	return nil
}

func (r *learnRun) report(t *Table, out *Prediction) error {
	if r.opts.OnRows == nil {
		return nil
	}
	return r.opts.OnRows(t, out)
}

// eachCompleted calls use on every table of source, adding blanks to all but the
// input's first, which must have the target and task itself. The argument atStart
// says that nothing has been read from source yet.
func (s *Spec) eachCompleted(ctx context.Context, source Source, atStart bool, use func(*Table) error) error {
	return drain.Each(ctx, source, func(t *Table) error {
		if !atStart {
			t = s.withBlanks(t)
		}
		atStart = false
		return use(t)
	})
}

// withBlanks returns t with a blank target, task and sequence if it lacks them, as a later
// part of a source may when each row lists only the cells it has.
func (s *Spec) withBlanks(t *Table) *Table {
	for _, name := range []string{s.Target, s.Task, s.Sequence} {
		if name != "" && t.Column(name) == nil {
			wider := *t
			wider.Columns = append(t.Columns[:len(t.Columns):len(t.Columns)], Column{Name: name, Text: make([]string, t.Len())})
			t = &wider
		}
	}
	return t
}

// A lookahead is a source whose tables can be put back.
type lookahead struct {
	source Source
	ahead  []*Table
}

func (l *lookahead) Next(ctx context.Context) (*Table, error) {
	t, err := l.peek(ctx, 0)
	if err == nil {
		l.ahead[0], l.ahead = nil, l.ahead[1:]
	}
	return t, err
}

// peek returns the table that follows the next i, which must have been peeked at.
func (l *lookahead) peek(ctx context.Context, i int) (*Table, error) {
	if i == len(l.ahead) {
		t, err := l.source.Next(ctx)
		if err == nil {
			err = t.check()
		}
		if err != nil {
			return nil, err
		}
		l.ahead = append(l.ahead, t)
	}
	return l.ahead[i], nil
}
