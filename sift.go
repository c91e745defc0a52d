package accrete

import (
	"slices"

	"example.com/accrete/internal/answer"
	"example.com/accrete/internal/history"
	"example.com/accrete/internal/intake"
	"example.com/accrete/internal/order"
	"example.com/accrete/internal/schema"
)

// A table of so many rows gets a bookmark, by which it is known even once the log has dropped them.
const bookmarkedRows = 1024

// A sifted is a table with its rows' fingerprints and, unless there are none, its repeats marked.
type sifted struct {
	table   *Table
	prints  []uint64
	repeats []bool
}

// readPrints reads ambiguous cells as learning will, so that a row is known again in
// another country's spelling. The caller has the turn.
func (m *Model) readPrints(p *history.Prints, t *Table) {
	b, bound := &m.scratch.binding, false
	defer b.Release()
	p.Read(t, func(column int) (comma, dayFirst bool) {
		if !bound {
			b.BindToSpell(m.schema, t, m.kind.Goals)
			bound = true
		}
		return b.Spelling(column)
	})
}

func (m *Model) orderOptions(live bool) order.Options {
	opts := order.Options{DateOrder: m.spec.DateOrder, Live: live, InRuns: m.labelsComeInRuns}
	if !m.kind.Sequences && m.spec.Sequence == "" {
		opts.Target = m.spec.Target
	}
	opts.Time, opts.Times = m.spec.Time, m.timesToLearn
	return opts
}

// labelsComeInRuns reports whether repeating the last label has been clearly better than ignoring it.
func (m *Model) labelsComeInRuns() bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	const clearly = 0.75
	scores := m.trainer.Scores.Overall()
	return scores["repeat_mae"] < clearly*scores["mean_mae"] ||
		1-scores["repeat_accuracy"] < clearly*(1-scores["majority_accuracy"])
}

// learnWhole learns a table that is a whole input, as LearnFrom would.
func (m *Model) learnWhole(t *Table, call learnCall, progress *Progress) (out *Prediction, err error) {
	if err := t.Check(); err != nil {
		return nil, err
	}
	m.turn.Lock()
	defer m.turn.Unlock()
	if call.Piece != nil {
		return nil, m.learnPiece(t, call, progress)
	}
	few := t.Len() < order.LeastRows && (m.spec.Time == "" || t.Len() < 2)
	if few || call.Predicted != nil || call.Rows != nil && !call.Shared {
		out, err = m.learnAsGiven(t, call, progress)
	} else {
		out, err = m.learnJudged(t, call, progress)
	}
	if err != nil {
		return nil, err
	}
	m.history.EndTable()
	return out, m.trainer.Flush()
}

func (m *Model) learnAsGiven(t *Table, call learnCall, progress *Progress) (*Prediction, error) {
	prints := &m.scratch.prints
	if call.Rows != nil && !call.Shared {
		m.readPrints(prints, t.Pick(call.Rows))
	} else {
		m.readPrints(prints, t)
	}
	return m.learnSifted(sifted{table: t, prints: prints.Rows}, call, progress)
}

func (m *Model) learnJudged(t *Table, call learnCall, progress *Progress) (*Prediction, error) {
	plan, in, before := m.planOrder(t, call.KeepOrder), sifted{table: t}, progress.Rows
	var moved []int
	if plan.Method != "" {
		moved = plan.Rows(t)
		in.table, call.Rows = intake.Pick(t, moved), renumber(call.Rows, moved)
		call.Scored = call.scoredAt(moved)
	}
	prints, matcher := &m.scratch.prints, m.history.NewMatcher()
	m.readPrints(prints, in.table)
	matcher.Add(in.table, prints)
	in.prints, in.repeats = prints.Rows, matcher.Decide(true).Repeats(prints.Rows)

	out, err := m.learnSifted(in, call, progress)
	if err != nil {
		return nil, err
	}
	if progress.Rows > before {
		progress.noteOrder(t.Source, int64(t.Len()), plan)
		if t.Len() >= bookmarkedRows {
			m.history.Position.Advance(new(history.Bookmark), schema.HashRows(in.table), true)
		}
	}
	if out != nil && moved != nil {
		out = answer.Spread(out, moved, t.Len())
	}
	return out, nil
}

func (m *Model) planOrder(t *Table, keep bool) order.Plan {
	if keep {
		return order.Plan{}
	}
	survey := order.Survey{Options: m.orderOptions(false)}
	survey.Add(t)
	plan := survey.Plan()
	if plan.Method != "" {
		var asItIs history.Prefix
		if asItIs.Add(&m.history.Position, t); asItIs.Rows >= history.LeastRepeat {
			return order.Plan{} // so that the rows that were learned in this order are recognised
		}
	}
	return plan
}

// learnSifted skips the repeats or learns them unscored, and remembers the other rows.
func (m *Model) learnSifted(in sifted, call learnCall, progress *Progress) (*Prediction, error) {
	var fresh []int
	for row, repeat := range in.repeats {
		if !repeat {
			fresh = append(fresh, row)
		}
	}
	t, skips := in.table, in.repeats != nil && !call.Again
	picked := call.Rows != nil && !call.Shared // in.prints are then only of those rows
	if call.prints = in.prints; skips {
		t, call.Rows, call.prints = intake.Pick(t, fresh), renumber(call.Rows, fresh), pick(in.prints, fresh)
		call.Scored = call.scoredAt(fresh)
	} else {
		call.unscored = in.repeats
	}
	if call.Rows != nil && !picked {
		call.prints = pick(call.prints, call.Rows)
	}
	out, err := m.learn(t, call, &progress.Findings)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	m.history.Remember(in.prints, in.repeats)
	m.mu.Unlock()

	repeats := int64(len(in.repeats) - len(fresh))
	if progress.Rows += int64(len(in.prints)); !skips {
		progress.Relearned += repeats
		return out, nil
	}
	progress.Rows, progress.Skipped = progress.Rows-repeats, progress.Skipped+repeats
	if out != nil {
		out = answer.Spread(out, fresh, in.table.Len())
	}
	return out, nil
}

func pick(prints []uint64, rows []int) []uint64 {
	picked := make([]uint64, len(rows))
	for i, row := range rows {
		picked[i] = prints[row]
	}
	return picked
}

// renumber returns where the listed rows are among those picked. Nil stands for all.
func renumber(rows, picked []int) []int {
	if rows == nil {
		return nil
	}
	listed, places := slices.Sorted(slices.Values(rows)), []int{}
	for place, row := range picked {
		if _, ok := slices.BinarySearch(listed, row); ok {
			places = append(places, place)
		}
	}
	return places
}
