package accrete

import (
	"cmp"
	"context"
	"slices"

	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// The types of forecasting, which package learner documents.
type (
	// A Forecast has a row for each series and step ahead.
	Forecast = learner.Forecast

	// A Forecaster is a [Learner] that forecasts.
	Forecaster = learner.Forecaster
)

const maxSteps = 10_000

func (s *Spec) checkAhead(kind *Kind) error {
	switch {
	case !kind.Forecasts && s.Ahead != 0:
		return fault.Spec("the %s learner does not forecast; leave out `ahead`, or use the forecast learner", kind.Name)
	case !kind.Forecasts:
		return nil
	case s.Ahead < 1 || s.Ahead > maxSteps:
		return fault.Spec("say how many steps to forecast, from 1 to %d (`ahead`)", maxSteps)
	case s.Time == "":
		return fault.Spec("forecasting needs the column that says when each row happened (`time`)")
	case s.Task != "":
		return fault.Spec("a forecast has series and no tasks; name column %s as the `sequence`", fault.Quote(s.Task))
	case s.Delay != 0 || s.TimeDelay != "" || s.LabelTime != "" || s.Batch != 1 || s.RowWeight != "":
		return fault.Spec("a forecast learns each value as it comes, and all alike; " +
			"leave out `delay`, `label_time`, `batch` and `row_weight`")
	}
	return nil
}

// Forecast answers for the next steps of every series, each from its own last value. The model
// must have [Spec.Ahead]. Of the query it reads Steps, Level, Quantiles, and what concerns the rows.
//
// Those rows give the inputs that are known in advance, such as a planned price, and may be nil.
// They need the column of times. Without the sequence column, they hold for every series. The
// forecast's notes say which inputs were lacking.
func (m *Model) Forecast(known *Table, q Query) (*Forecast, error) {
	var tables []*Table
	if known != nil {
		tables = append(tables, known)
	}
	return m.forecast(tables, q)
}

// ForecastFrom is [Model.Forecast] with the inputs in any number of sources.
func (m *Model) ForecastFrom(ctx context.Context, q Query, known ...Source) (*Forecast, error) {
	var tables []*Table
	for _, source := range known {
		err := table.Each(ctx, m.spelledToAsk(source, q), func(t *Table) error {
			tables = append(tables, t)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return m.forecast(tables, q)
}

func (m *Model) forecast(tables []*Table, q Query) (out *Forecast, err error) {
	m.mu.RLockSlow()
	defer m.mu.RUnlockSlow()
	q.Horizon, q.Level, q.Steps = Far, cmp.Or(q.Level, m.spec.Level), cmp.Or(q.Steps, m.spec.Ahead)
	q.Quantiles = slices.Clone(q.Quantiles)
	switch {
	case !m.kind.Forecasts:
		return nil, fault.Spec("this model of the %s learner does not forecast; learn one with `time` and `ahead`",
			m.kind.Name)
	case q.Steps < 1 || q.Steps > maxSteps:
		return nil, fault.Spec("`steps` is %d; ask for 1 to %d", q.Steps, maxSteps)
	}
	if err := m.checkQuery(q); err != nil {
		return nil, err
	}
	var known Batch
	var found Findings
	if err := m.encodeKnown(&known, tables, q, &found); err != nil {
		return nil, err
	}
	namesSeries := func(t *Table) bool { return m.spec.Sequence != "" && t.Column(m.spec.Sequence) != nil }
	shared := !slices.ContainsFunc(tables, namesSeries)
	err = m.trainer.Informed(func(l Learner) (err error) {
		out, err = l.(Forecaster).Forecast(&known, shared, q)
		return err
	})
	if err != nil {
		return nil, err
	}
	out.SequenceColumn, out.TimeColumn, out.Findings = m.spec.Sequence, m.spec.Time, found
	out.Learned = m.trainer.Rows
	return out, nil
}

// forecastDoubts covers the rows of the latest time too, which the trainer's own learner has yet to see.
func (m *Model) forecastDoubts() (doubts []string) {
	ask := func(l Learner) error {
		doubts = l.(Forecaster).Doubts()
		return nil
	}
	if m.trainer.Informed(ask) != nil { // forecasting reports why
		_ = ask(m.trainer.Learner)
	}
	return doubts
}

// encodeKnown puts the rows of some tables in one batch.
func (m *Model) encodeKnown(known *Batch, tables []*Table, q Query, found *Findings) error {
	rows := 0
	for _, t := range tables {
		rows += t.Len()
	}
	known.Reset(&m.schema.View, rows)
	at := 0
	for _, t := range tables {
		if t.Len() > 0 && t.Column(m.spec.Time) == nil {
			return t.Errorf("no column is named %s; give each row of inputs the time that it is for", fault.Quote(m.spec.Time))
		}
		var b schema.Binding
		if err := b.Bind(m.schema, schema.Spelled(t, q.Decimal, q.DateOrder)); err != nil {
			return err
		}
		b.IgnoreTarget()
		if err := cmp.Or(b.Spell(), b.Compare(q.Accept, false), b.CheckCells(q.Strict)); err != nil {
			return err
		}
		b.NoteAccepted(found)
		part := known.Slice(at, at+t.Len())
		b.Encode(&part, 0, t.Len(), false, found)
		at += t.Len()
	}
	return nil
}
