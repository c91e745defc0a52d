package accrete

import (
	"cmp"
	"math"
	"slices"

	"example.com/accrete/internal/history"
	"example.com/accrete/internal/schema"
	"example.com/accrete/internal/train"
	"example.com/accrete/internal/waiting"
	"example.com/accrete/learner"
)

// A Revision says that later rows overturned what a model had inferred: its goal, or the
// type of a column. Row is the first row that was read the new way, From and To are the
// goals or types, and Relearned counts the earlier rows that were learned again.
type Revision = schema.Revision

// Revisions is the part of [Model.Summary] by that name, and much quicker.
func (m *Model) Revisions() []Revision {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.Clone(m.schema.Revisions.Latest)
}

// A revising is the work that follows when a table overturns a verdict.
type revising struct {
	*schema.Reviser
	rows    []schema.Row // in their order, ending with those that wait
	stored  int          // of those, how many have reached the learner
	waiting int
	held    []*waiting.Row // those that wait for their time
	places  []int          // theirs among rows
	all     bool           // no row is lacking
	relearn bool           // or else the learner stays, and meets the revised columns as new ones
}

// startRevising gathers the rows to learn again, before b is committed. It returns nil if
// no verdict changes.
func (m *Model) startRevising(b *schema.Binding) (*revising, error) {
	reviser := b.Reviser()
	if reviser == nil {
		return nil, nil
	}
	r, err := m.gatherRows()
	if err != nil {
		return nil, err
	}
	r.Reviser = reviser
	useful := r.Read(r.rows)

	// Input that overturned a verdict with every table must not make learning quadratic.
	const mostPasses, freeRows = 10, 1000
	affordable := m.schema.Revisions.Relearned <= mostPasses*m.trainer.Rows+freeRows
	// A sample is a poor exchange for all that was learned, if it says little of the column.
	worthwhile := r.all || r.stored > 0 && 2*useful >= len(r.rows) && !m.history.Lineage.Imported
	r.relearn = r.Goal || affordable && worthwhile
	if r.Goal {
		m.schema.DropClasses()
	}
	return r, nil
}

// gatherRows returns all that a new learner can be taught.
func (m *Model) gatherRows() (r *revising, err error) {
	r = &revising{waiting: m.trainer.Pending.Len()}
	rows, all := m.schema.EarlyRows()
	if all = all && len(rows) >= m.trainer.Waiting(); !all {
		rows = m.storedRows()
	}
	r.stored = len(rows) - r.waiting
	if r.held, err = m.heldRows(); err != nil {
		return nil, err
	}
	for _, row := range r.held {
		place, found := slices.BinarySearchFunc(rows, row.Number, func(r schema.Row, number int64) int {
			return cmp.Compare(r.Origin.Row, number)
		})
		if !all || !found {
			place, rows = len(rows), append(rows, m.schema.NewRow(row.X, row.Notes))
		}
		r.places = append(r.places, place)
	}
	r.rows, r.all = rows, all
	return r, nil
}

// storedRows returns the rows that the learner stores, and then those that wait.
func (m *Model) storedRows() (rows []schema.Row) {
	if keeper, ok := m.trainer.Learner.(learner.RowKeeper); ok {
		for x, notes := range keeper.StoredRows() {
			rows = append(rows, m.schema.NewRow(x, notes))
		}
	}
	for _, r := range m.trainer.Quarantine.Rows() {
		rows = append(rows, r.Clone())
	}
	for x, notes := range m.trainer.Pending.All() {
		rows = append(rows, m.schema.NewRow(x, notes))
	}
	return rows
}

// finishRevising teaches a new learner the rows, without scoring them, and records what changed.
func (m *Model) finishRevising(r *revising) error {
	if r.relearn || r.all { // the early rows may be needed yet
		if err := r.Recode(r.rows); err != nil {
			return err
		}
	}
	record, relearned := &m.schema.Revisions, int64(0)
	if r.relearn {
		if err := m.relearn(r); err != nil {
			return err
		}
		relearned = int64(len(r.rows))
		record.Relearned += relearned
		m.noteUnseen(max(0, m.trainer.Rows-relearned))
	}
	for i := range r.Revisions {
		r.Revisions[i].Row, r.Revisions[i].Relearned = m.trainer.Rows+1, relearned
	}
	record.Add(r.Revisions)
	return nil
}

// noteUnseen records how many rows a new learner has missed, by which its events are renumbered.
func (m *Model) noteUnseen(rows int64) {
	if _, numbersEvents := m.trainer.Learner.(learner.RowKeeper); !numbersEvents {
		m.schema.Revisions.Lost = rows
	}
}

func (m *Model) relearn(r *revising) error {
	t := &m.trainer
	fresh, err := m.kind.New(m.config(t.Goal))
	if err != nil {
		return err
	}
	t.Learner = fresh
	m.resetQuarantine()
	var batch Batch
	rows, err := m.holdAgain(r)
	if err != nil {
		return err
	}
	learned := max(0, len(rows)-r.waiting)
	if r.waiting > 0 {
		t.Pending.Pop(&batch, t.Schema, r.waiting)
		m.schema.Fill(&batch, rows[learned:])
		for i := range batch.Len() {
			var row history.Row // the old ones may be shared
			row.Set(&batch, i)
			t.Pending.Add(&row)
		}
	}
	for rows := range slices.Chunk(rows[:learned], m.spec.Batch) {
		m.schema.Fill(&batch, rows)
		for i := 0; r.Goal && i < len(rows); i++ {
			if !math.IsNaN(rows[i].Label) {
				t.Scores.Reveal(rows[i].Label, rows[i].Weight) // the baselines know what the learner does
			}
		}
		if err := train.Screened(fresh, t.Quarantine, &batch); err != nil {
			return err
		}
	}
	return nil
}

// holdAgain replaces the rows that wait for their time by their revised forms, and returns the others.
func (m *Model) holdAgain(r *revising) (others []schema.Row, err error) {
	clock := m.trainer.Clock
	if clock == nil {
		return r.rows, nil
	}
	clock.DropAhead()
	clock.Held.Clear()
	var batch Batch
	held := make([]bool, len(r.rows))
	for i, place := range r.places {
		row := &waiting.Row{Key: r.held[i].Key}
		m.schema.Fill(&batch, r.rows[place:place+1])
		row.Set(&batch, 0)
		held[place], err = true, cmp.Or(clock.Held.Push(row, nil), err)
	}
	for i := range r.rows {
		if !held[i] {
			others = append(others, r.rows[i])
		}
	}
	return others, err
}

// reviseGoal gives a model that nobody else uses the goal that other rows have shown.
func (m *Model) reviseGoal(goal Goal) error {
	var b schema.Binding
	if err := b.Bind(m.schema, NewTable(m.spec.Target)); err != nil {
		return err
	}
	b.Goal = goal
	return m.commit(&b, new(Findings))
}

// withRevisions returns a learner's events, which may be nil, with the model's own among them.
func (m *Model) withRevisions(events *Table) *Table {
	record := &m.schema.Revisions
	if len(record.Latest) == 0 && (events == nil || record.Lost == 0) {
		return events
	}
	all := NewEvents()
	for _, r := range record.Latest {
		kind := "type revised"
		if r.OfGoal() {
			kind = "goal revised"
		}
		all.AddRow(r.Row, kind, r.String())
	}
	return joinEvents(all, events, record.Lost)
}
