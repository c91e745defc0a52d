package accrete

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"example.com/accrete/internal/answer"
	"example.com/accrete/table"
)

const (
	// A stored source is read ahead by at least so many rows, or cells, before a row is answered.
	aheadRows, aheadCells = 1 << 15, 1 << 21

	// A live source is read one table ahead, unless it pauses for this long: its writer may be
	// waiting for answers.
	livePause = 50 * time.Millisecond
)

// A lookahead holds the tables of a source whose answers wait on later rows, as those of a
// [SequenceLearner] do.
type lookahead struct {
	use      func(*Table, *Prediction) error
	learner  Learner
	follower Follower
	held     []heldTable
}

type heldTable struct {
	table    *Table
	out      *Prediction
	follower Follower // that has yet to fill in out, if any
}

type predictor = func(Learner, *Batch, Query, *Prediction)

// follow readies out for memberships, and returns what takes the rows in place of l's Predict.
// Without a lookahead, they are answered at once.
func (a *lookahead) follow(l SequenceLearner, q Query, out *Prediction) predictor {
	f := l.Follow(q)
	if a != nil {
		if a.learner != l { // which a revision replaces
			a.learner, a.follower = l, f
		}
		f = a.follower
	}
	out.ComponentIDs = slices.Clone(f.ComponentIDs())
	out.Memberships = answer.Zeros(out.Len(), len(out.ComponentIDs))
	return func(_ Learner, b *Batch, _ Query, block *Prediction) {
		if f.Add(b); a == nil {
			f.Answer(block)
		}
	}
}

// run passes on each table of the source with its answers, which predict makes or leaves to a's follower.
func (a *lookahead) run(ctx context.Context, q Query, source Source, predict func(*Table) (*Prediction, error)) error {
	for ctx.Err() == nil {
		t, err := a.next(ctx, source)
		var out *Prediction
		if err == nil {
			out, err = predict(t)
		}
		if errors.Is(err, io.EOF) {
			return a.release(len(a.held))
		}
		if err != nil {
			return cmp.Or(a.release(len(a.held)), err)
		}
		a.held = append(a.held, heldTable{t, out, a.follower})
		if err := a.release(a.due(q, source)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (a *lookahead) next(ctx context.Context, source Source) (*Table, error) {
	if len(a.held) > 0 && !table.IsStored(source) {
		briefly, cancel := context.WithTimeout(ctx, livePause)
		defer cancel()
		if t, err := source.Next(briefly); !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return t, err
		}
		if err := a.release(len(a.held)); err != nil {
			return nil, err
		}
	}
	return source.Next(ctx)
}

// due returns how many of the held tables have enough rows after them. They go half at a time,
// since each release costs a pass over all.
func (a *lookahead) due(q Query, source Source) int {
	if a.follower == nil || q.Horizon == Next {
		return len(a.held)
	}
	rows, cells := 0, 0
	for _, h := range a.held {
		rows, cells = rows+h.table.Len(), cells+h.table.Len()*len(h.table.Columns)
	}
	if table.IsStored(source) && rows < 2*aheadRows && cells < 2*aheadCells {
		return 0
	}
	return len(a.held) / 2
}

// release answers for the first so many tables, and passes them on.
func (a *lookahead) release(tables int) error {
	due := slices.Clone(a.held[:tables])
	a.held = slices.Delete(a.held, 0, tables)
	outs := map[Follower][]*Prediction{}
	for _, h := range due {
		if h.follower != nil {
			outs[h.follower] = append(outs[h.follower], h.out)
		}
	}
	for f, its := range outs {
		f.Answer(its...)
	}
	for _, h := range due {
		if err := a.use(h.table, h.out); err != nil {
			a.held = nil
			return err
		}
	}
	return nil
}
