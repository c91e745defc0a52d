package cluster

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cluster/internal/stored"
	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/internal/cluster/refusal"
	"example.com/accrete/internal/order"
	"example.com/accrete/internal/phrase"
)

// rowIDs returns the hashes of the rows' ids, which are empty for rows without. It returns nil if the
// column names something else than rows, such as the sensor that gave them.
func rowIDs(model *accrete.Model, t *accrete.Table, column string) []string {
	c := t.Column(column)
	if c == nil || column == "" {
		return nil
	}
	spec := model.Spec()
	roles := append([]string{spec.Target, spec.Task, spec.Sequence}, spec.Categorical...)
	if slices.ContainsFunc(roles, func(name string) bool { return cell.SameName(name, column) }) {
		return nil
	}
	ids, distinct, filled := make([]string, t.Len()), map[string]bool{}, 0
	for row := range ids {
		if id := cell.Trim(c.Cell(row)); id != "" {
			ids[row], distinct[id], filled = stored.Hash(id), true, filled+1
		}
	}
	const mostDeliveries = 3 // of the average row, within one request
	if filled == 0 || filled >= order.LeastRows && filled > mostDeliveries*len(distinct) {
		return nil
	}
	return ids
}

// parse sets e.parsed and e.ids, for an entry of rows.
func (e *entry) parse(model *accrete.Model) (err error) {
	switch {
	case e.parsed != nil:
	case e.Operation == opTable:
		e.parsed, e.ids, err = stored.DecodeTable(e.data)
	default:
		if e.parsed, err = parseLogged(e, model); err == nil && e.Model == "" {
			e.ids = rowIDs(model, e.parsed, stored.UsualID)
		}
	}
	return err
}

func (a *applier) learnRows(e *entry, o *Outcome) error {
	if err := e.parse(a.model); err != nil {
		return err
	}
	if len(e.ids) == 0 || e.Again {
		_, err := a.learn(e, lesson{Table: e.parsed}, o)
		return err
	}
	if err := a.openLedger(); err != nil {
		return err
	}
	change := a.ledger.Begin(e.last)
	fresh, err := a.deliver(e, change)
	if err != nil {
		return err
	}
	labelled, err := change.Ready()
	if err != nil {
		return err
	}
	keyOf := func(row int) uint64 { return uint64(fresh[row]) }
	numbers, err := a.learn(e, lesson{Table: e.parsed.Pick(fresh), keyOf: keyOf}, o)
	if err != nil {
		return err
	}
	byID := map[string]int64{}
	for i := 0; len(labelled) > 0 && i < len(fresh); i++ {
		byID[e.ids[fresh[i]]] = numbers[i]
	}
	for _, k := range labelled {
		k.Latest().Number = byID[k.ID]
	}
	change.Commit()
	if o.Labels = change.Counts; len(fresh) < len(e.ids) {
		repeats := int64(len(e.ids) - len(fresh))
		o.Skipped += repeats
		o.Notes = append(o.Notes, "skipped "+phrase.Counted(repeats, "row")+" that came before with the same id and cells")
	}
	return nil
}

// deliver returns the rows of an entry that the model has not had under their ids.
func (a *applier) deliver(e *entry, change *ledger.Change) (fresh []int, err error) {
	t, spec := stored.SpelledOut(a.model, e.parsed), a.model.Spec()
	labels := make([]*ledger.Label, t.Len())
	if target := t.Column(spec.Target); target != nil && spec.Target != "" {
		named := *target
		named.Name = spec.Target
		values, err := stored.JSONRows(t.Len(), named)
		if err != nil {
			return nil, refusal.Unfit("%v", err)
		}
		for row, fingerprint := range stored.LabelPrints(spec.Target, target) {
			if fingerprint != 0 {
				labels[row] = &ledger.Label{Value: string(bytes.TrimSpace(values[row])), Print: fingerprint, Time: a.ledger.Now}
			}
		}
	}
	for row, inputs := range stored.RowPrints(t, &spec, cmp.Or(e.ID, stored.UsualID)) {
		if e.ids[row] == "" || !change.AddRow(e.ids[row], inputs, labels[row]) {
			fresh = append(fresh, row)
		}
	}
	return fresh, nil
}

// A lesson is some rows to learn.
type lesson struct {
	*accrete.Table
	predicted *accrete.Prediction  // if that was done earlier
	keyOf     func(row int) uint64 // tells a row from the entry's others, alike in every model; nil for its place
}

func (l *lesson) isAnswered(row int) bool {
	switch p := l.predicted; {
	case p == nil:
		return true
	case p.Mean != nil:
		return !math.IsNaN(p.Mean[row])
	default:
		return p.Labels[row] != ""
	}
}

// learn teaches the model its share of the rows, and returns their numbers there, as near as the
// order in which they were given tells. Those of other shards have 0.
func (a *applier) learn(e *entry, l lesson, o *Outcome) (numbers []int64, err error) {
	if l.Len() == 0 {
		return nil, nil
	}
	rows, err := a.def.partition(l.Table, a.index, e.first)
	if err != nil {
		return nil, err
	}
	for row := 0; e.Batch != nil && a.def.Shards == 1 && row < l.Len(); row++ {
		rows = append(rows, row) // as listed rows are learned as they are
	}
	var done accrete.Progress
	before := a.model.Rows()
	err = a.model.LearnWith(stored.WithoutMasks(a.model, l.Table), accrete.TableOptions{
		Rows: rows, Shared: e.Batch == nil, Predicted: l.predicted, Again: e.Again, KeepOrder: e.KeepOrder, Progress: &done,
		Piece: e.Piece, Vetted: true, Scored: func(row int, loss, weight float64) {
			if !l.isAnswered(row) { // as by a follower that had yet to learn; its loss would say nothing
				return
			}
			key := uint64(row)
			if l.keyOf != nil {
				key = l.keyOf(row)
			}
			a.losses.Add(cell.Mix(e.last)+key, e.time, loss, weight)
		},
	})
	if err != nil {
		return nil, refusal.Unfit("%v", err)
	}
	if e.Batch != nil {
		done.Rows = int64(l.Len()) // by all shards
	}
	o.Learned, o.Skipped, o.Notes = o.Learned+done.Rows, o.Skipped+done.Skipped, append(o.Notes, done.Notes()...)
	a.taken, a.changed = a.taken+done.Rows, e.last
	if e.Piece == nil || e.Piece.Last { // or the moments between pieces would pass for a feed's usual pauses
		a.activity.add(a.ledger.Now, a.model.Rows())
	}

	numbers = make([]int64, l.Len())
	for i := 0; rows == nil && i < len(numbers); i++ {
		numbers[i] = before + int64(i) + 1
	}
	for i, row := range rows {
		numbers[row] = before + int64(i) + 1
	}
	return numbers, nil
}
