package accrete

import (
	"cmp"
	"context"
	"slices"

	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/forget"
	"example.com/accrete/internal/history"
	"example.com/accrete/internal/schema"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// ForgetOptions names the rows that [Model.Forget] removes: those that meet all the conditions
// that are set.
type ForgetOptions struct {
	// From and To are the first and last row, by their numbers in the model's stream. Those
	// count from 1, and forgetting does not change them. Zero leaves an end open.
	From int64 `json:"from,omitempty"`
	To   int64 `json:"to,omitempty"`

	// Since and Until are the first and last time. A date stands for all of its day.
	Since string `json:"since,omitempty"`
	Until string `json:"until,omitempty"`

	// Where lists, for each of some columns, values of which a row must have one.
	Where map[string][]string `json:"where,omitempty"`

	// Shared says that the model has seen rows which other models learned, as with
	// [TableOptions.Rows]. It is then made anew whatever it finds, and counts only the rows that it stores.
	Shared bool `json:"-"`

	// Trace names the rows in place of any conditions, as [Model.Trace] found them in another model.
	Trace *Trace `json:"-"`

	// DryRun only counts the rows.
	DryRun bool `json:"dry_run,omitempty"`
}

func (o *ForgetOptions) conditions() forget.Conditions {
	return forget.Conditions{From: o.From, To: o.To, Since: o.Since, Until: o.Until, Where: o.Where}
}

// A Trace names some of a model's rows to others, which have learned them under other numbers.
type Trace = forget.Trace

// Trace returns the rows that opts describes, by their fingerprints. The model must not learn while
// the trace is in use.
func (m *Model) Trace(opts ForgetOptions) (*Trace, error) {
	m.turn.Lock()
	defer m.turn.Unlock()
	stock, err := m.stock()
	if err != nil {
		return nil, err
	}
	return stock.Trace(opts.conditions())
}

// Forgotten says what [Model.Forget] did, or would do.
type Forgotten struct {
	// Removed counts the rows that were named. If AtLeast, there may have been more among those
	// that the model no longer stored, and they are gone too.
	Removed int64 `json:"removed"`
	AtLeast bool  `json:"at_least"`

	// Rebuilt says that the model was made anew from the Kept rows, and knows no others. It
	// had learned Unstored more, which were not named.
	Rebuilt  bool  `json:"rebuilt"`
	Kept     int64 `json:"kept"`
	Unstored int64 `json:"unstored"`

	// Copies counts the kept rows that equal given ones, which the model had learned more often.
	Copies int64 `json:"copies"`

	// Unmatched counts the rows that were given but that the model does not know. It is 0 if AtLeast.
	Unmatched int64 `json:"unmatched"`
}

// Forget removes from the model all that it has learned from some rows: those in the sources or,
// if there are none, those that opts describes. It makes the model anew from the other rows that
// it stores. docs/forget.md says what that guarantees, and what it costs.
//
// Predictions go on meanwhile. After an error nothing has changed. If the model cannot tell which
// rows are meant, or its learner cannot forget, the error is an [ErrSpec].
func (m *Model) Forget(ctx context.Context, opts ForgetOptions, sources ...Source) (Forgotten, error) {
	conditions := opts.conditions()
	switch {
	case opts.Trace != nil:
		opts = ForgetOptions{Trace: opts.Trace, Shared: opts.Shared, DryRun: opts.DryRun}
	case conditions.IsZero() && len(sources) == 0:
		return Forgotten{}, fault.Spec("no rows are named; give the rows themselves, or `rows`, `since`, `until` or `where`")
	case !conditions.IsZero() && len(sources) > 0:
		return Forgotten{}, fault.Spec("both rows and conditions are given; forget by one, and then by the other")
	}
	m.turn.Lock()
	defer m.turn.Unlock()
	if opts.Trace != nil { // first, as even a model that cannot forget may know that it need not
		if err := opts.Trace.Check(m.stockOf(nil)); err != nil {
			return Forgotten{}, err
		}
	}
	stock, err := m.stock()
	if err != nil {
		return Forgotten{}, err
	}
	stock.Shared = opts.Shared
	var choice forget.Choice
	var list forget.List
	var telling bool
	if opts.Trace != nil {
		choice, err = stock.Traced(opts.Trace)
	} else if len(sources) == 0 {
		choice, err = stock.Meeting(conditions)
	} else if list, telling, err = m.list(ctx, sources); err == nil {
		choice, err = stock.Listed(list, telling)
	}
	if err != nil {
		return Forgotten{}, err
	}

	done := Forgotten{Removed: choice.Count, AtLeast: choice.AtLeast}
	done.Rebuilt = done.Removed > 0 || done.AtLeast || opts.Shared
	if !done.AtLeast {
		done.Unmatched = max(0, int64(len(list))-done.Removed)
	}
	if !done.Rebuilt {
		return done, nil
	}
	var kept []schema.Row
	for i, r := range stock.Rows {
		if !choice.Marked[i] {
			kept = append(kept, r)
		}
	}
	done.Kept, done.Copies = int64(len(kept)), choice.Copies
	if done.Unstored = max(0, stock.Known()-done.Kept-done.Removed); opts.DryRun {
		return done, nil
	}
	return done, m.rebuild(ctx, kept, done.Removed, m.entitiesIn(opts))
}

func (m *Model) checkCanForget() error {
	_, all := m.schema.EarlyRows()
	if _, keeps := m.trainer.Learner.(learner.RowKeeper); keeps || all && !m.history.Lineage.Imported {
		return nil
	}
	return fault.Spec("the %s learner has summed up its rows, and cannot take any back out; learn a new model "+
		"without them. It can forget only while it has them all: at most %d rows, and no merge",
		m.kind.Name, schema.EarlyRowCount)
}

func (m *Model) stock() (*forget.Stock, error) {
	if err := m.checkCanForget(); err != nil {
		return nil, err
	}
	rows, all := m.schema.EarlyRows()
	if !all {
		held, err := m.heldRows()
		if err != nil {
			return nil, err
		}
		rows = m.storedRows()
		for _, row := range held {
			rows = append(rows, m.schema.NewRow(row.X, row.Notes))
		}
		// Rows need not have been learned in their order.
		slices.SortStableFunc(rows, func(a, b schema.Row) int { return cmp.Compare(a.Origin.Row, b.Origin.Row) })
	}
	return m.stockOf(rows), nil
}

func (m *Model) stockOf(rows []schema.Row) *forget.Stock {
	return &forget.Stock{Rows: rows, Total: m.trainer.Rows, Schema: m.schema, History: &m.history}
}

func (m *Model) list(ctx context.Context, sources []Source) (list forget.List, telling bool, err error) {
	var prints history.Prints
	read := func(t *Table) error {
		err := m.encodeAgain(t, &prints, func(r schema.Row) { list.Add(m.schema, &r) })
		telling = telling || prints.Dated || prints.Measured
		return err
	}
	for _, source := range sources {
		if err := table.Each(ctx, m.spelledToAsk(source, Query{}), read); err != nil {
			return nil, false, err
		}
	}
	return list, telling, nil
}

// encodeAgain reads rows as learning did, but for the columns that the model has never met.
func (m *Model) encodeAgain(t *Table, prints *history.Prints, use func(schema.Row)) error {
	var b schema.Binding
	var block Batch
	t = m.schema.KnownColumns(t)
	if err := b.Bind(m.schema, t); err != nil {
		return err
	}
	if err := b.Spell(); err != nil {
		return err
	}
	m.readPrints(prints, t)
	labels, unit := m.schema.NewTestSet().Labels(&b, new(Prediction), new(Findings)), m.trainer.Unit
	for from := 0; from < b.Len(); from += block.Len() {
		b.Encode(&block, from, min(from+m.schema.BlockRows(), b.Len()), false, new(Findings))
		unit.Normalise(&block)
		for i := range block.Len() {
			r := m.schema.NewRow(block.Row(i), *block.Notes(i))
			r.Label, r.Origin.Print = labels[from+i], prints.Rows[from+i]
			use(r)
		}
	}
	return nil
}
