package accrete

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"example.com/accrete/internal/history"
	"example.com/accrete/internal/intake"
	"example.com/accrete/internal/schema"
	"example.com/accrete/table"
)

// LearnOptions says how [Model.LearnFrom] treats its sources.
type LearnOptions struct {
	// Resume carries on with each source from where the model left it, and fails if
	// the rows before that have changed. Sources are known by their content.
	Resume bool

	// Again learns the rows that the model has learned before, without scoring them.
	// By default they are skipped.
	Again bool

	// KeepOrder learns the rows as they come, even if they are sorted by their target
	// or come newest first.
	KeepOrder bool

	// Strict fails at a cell that cannot be read, rather than count it as missing.
	Strict bool

	// Accept names columns to take as they are, though they are unlike the model's. "*" is all.
	Accept []string

	// Decimal and DateOrder are as in a [Table], and hold for all those of the call.
	Decimal, DateOrder string

	// OnRows, if set, is given every row in the input's order once it is learned, with
	// the prediction made for it beforehand. That is nil for rows that Resume passed
	// over, and has no answer for other skipped rows, or for blank ones of weight 0.
	// Rows that were reordered come when all of them are learned. It may use the model.
	// An error from it ends the learning.
	OnRows func(*Table, *Prediction) error

	// NoPredictions gives OnRows an empty prediction in place of each that it would
	// get, which saves a model without a target the work of making them.
	NoPredictions bool

	// OnPiece, if set, is given each table as it was learned: in that order, and with its
	// ambiguous cells settled. An error from it ends the learning.
	OnPiece func(*Table, *Piece) error

	// OnProgress, if set, is called after each table, and after any calls of OnRows for
	// it. It may use the model. An error from it ends the learning.
	OnProgress func(Progress) error
}

// LearnFrom learns all the rows of each source in turn, as [Model.Learn] does for
// one table. While it suspects that a source is out of order or has been learned, it
// reads ahead, into a temporary file if need be. It stops between tables when ctx is
// done. After an error, what was learned stays learned.
//
// The model may be saved meanwhile. Such a checkpoint, resumed on the same
// sources, ends exactly as the uninterrupted call would.
func (m *Model) LearnFrom(ctx context.Context, opts LearnOptions, sources ...Source) (Progress, error) {
	run := learnRun{model: m, opts: opts, taken: map[*history.Bookmark]bool{}}
	for _, source := range sources {
		if err := run.learnSource(ctx, source); err != nil {
			return run.progress, err
		}
	}
	m.turn.Lock()
	defer m.turn.Unlock()
	return run.progress, m.trainer.Flush()
}

// A learnRun is one call of LearnFrom.
type learnRun struct {
	model    *Model
	opts     LearnOptions
	progress Progress
	gaps     intake.Gaps                // of the source in hand
	taken    map[*history.Bookmark]bool // by this run's sources, so that no two resume from one

	firstInput bool // the model was new when the current source began
}

// learnSource takes an input through three stages: its rows are put in order, those before the
// model's bookmark are passed over, and the repeats among the rest are marked.
func (r *learnRun) learnSource(ctx context.Context, source Source) error {
	m, live := r.model, !table.IsStored(source)
	r.firstInput = m.Rows() == 0
	r.gaps = intake.Gaps{Source: m.spelledToLearn(source, r.opts), Report: r.opts.OnRows}
	arranged, err := r.arrange(ctx, &r.gaps, live)
	if err != nil {
		return err
	}
	defer arranged.Close()
	input := history.NewReader(arranged)
	sieve := &intake.Sieve{Source: input, Live: live, Budget: m.spec.intakeBudget(), Lock: &m.turn, Read: m.readPrints}
	defer sieve.Close()
	m.turn.Lock()
	if sieve.Matcher = m.history.NewMatcher(); r.opts.Resume {
		input.Consider(&m.history.Position, r.taken)
	}
	m.turn.Unlock()

	atStart := true
	err = input.Skip(ctx, func(t *Table) error {
		sieve.Show(t)
		atStart, r.progress.Skipped = false, r.progress.Skipped+int64(t.Len())
		return r.report(arranged, t, nil)
	})
	if err != nil {
		return err
	}
	sieve.Matcher.Resume()
	r.taken[input.Mark] = true
	before := r.progress.Rows
	err = m.schema.Declared.Each(ctx, sieve, atStart, func(t *Table) error {
		out, err := r.learnTable(sifted{t, sieve.Prints, sieve.Repeats}, input.Mark)
		if err == nil && r.opts.OnPiece != nil {
			err = r.opts.OnPiece(t, &Piece{Repeats: slices.Clone(sieve.Repeats), Bookmark: input.Mark.String()})
		}
		if err != nil {
			return err
		}
		return r.report(arranged, t, cmp.Or(out, new(Prediction)))
	})
	if r.progress.Rows > before {
		r.progress.noteOrder(arranged.Source, arranged.Rows, arranged.Plan)
	}
	if err == nil {
		err = r.gaps.Finish(func() (*Prediction, error) { return m.Predict(new(Table)) })
	}
	if err != nil {
		return err
	}
	m.turn.Lock()
	defer m.turn.Unlock()
	m.history.End(input.Mark, r.progress.Rows > before)
	return nil
}

func (m *Model) spelledToLearn(source Source, opts LearnOptions) Source {
	ambiguous := func(t *Table) bool {
		_, err := m.CheckWith(t, TableOptions{Accept: []string{schema.AllColumns}})
		return errors.Is(err, ErrAmbiguous)
	}
	return &schema.Speller{Source: source, Decimal: opts.Decimal, DateOrder: opts.DateOrder, Ambiguous: ambiguous}
}

func (r *learnRun) arrange(ctx context.Context, source Source, live bool) (*intake.Arranged, error) {
	m := r.model
	var asItIs history.Prefix
	return intake.Arrange(ctx, source, intake.Options{
		Options: m.orderOptions(live), Budget: m.spec.intakeBudget(), Keep: r.opts.KeepOrder, Restore: r.opts.OnRows != nil,
		Known: func(t *Table) bool {
			m.turn.Lock()
			defer m.turn.Unlock()
			asItIs.Add(&m.history.Position, t)
			return asItIs.Rows >= history.LeastRepeat
		},
	})
}

func (r *learnRun) learnTable(in sifted, mark *history.Bookmark) (*Prediction, error) {
	m := r.model
	m.turn.Lock()
	defer m.turn.Unlock()
	before := r.progress.Rows
	out, err := m.learnSifted(in, learnCall{
		TableOptions: TableOptions{Again: r.opts.Again, Accept: r.opts.Accept}, firstInput: r.firstInput,
		strict: r.opts.Strict, noteAbsent: before == 0, checkSpec: m.trainer.Rows == 0,
		predict: r.opts.OnRows != nil && !r.opts.NoPredictions,
	}, &r.progress)
	if err != nil {
		return nil, err
	}
	hashes := m.scratch.hashes
	if len(hashes) != in.table.Len() {
		hashes = schema.HashRows(in.table)
	}
	m.history.Position.Advance(mark, hashes, r.progress.Rows > before)
	return out, nil
}

func (r *learnRun) report(arranged *intake.Arranged, t *Table, out *Prediction) error {
	if r.opts.OnRows != nil {
		if err := arranged.Answer(t, out, r.gaps.Answer); err != nil {
			return err
		}
	}
	if r.progress.Unreported = arranged.Unreported(); r.opts.OnProgress == nil {
		return nil
	}
	return r.opts.OnProgress(r.progress)
}
