package accrete

import (
	"math"
	"slices"

	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/history"
	"example.com/accrete/internal/schema"
)

// Correct replaces the labels of rows that the model has learned. The table has the rows as they
// were learned, and labels has the right target of each. It returns the rows that the model surely
// never learned, and leaves them to the caller.
//
// As in [Model.Forget], the learner is made anew from the rows that it stores, and a learner that
// cannot forget gives an [ErrSpec]. The rows keep their places, and the scores stay as they were
// measured. Predictions wait meanwhile.
func (m *Model) Correct(learned *Table, labels Column) (unknown []int, err error) {
	corrected := learned.Slice(0, learned.Len())
	target := corrected.Column(m.spec.Target)
	if target == nil || labels.Len() != learned.Len() {
		return nil, fault.Spec("each row needs the label that it was learned with, and the right one; give both")
	}
	labels.Name = target.Name
	*target = labels

	m.turn.Lock()
	defer m.turn.Unlock()
	if err := m.checkCanForget(); err != nil {
		return nil, err
	}
	if err := m.admitLabels(corrected); err != nil {
		return nil, err
	}
	var was, is []schema.Row
	var prints history.Prints
	if err := m.encodeAgain(learned, &prints, func(r schema.Row) { was = append(was, r) }); err != nil {
		return nil, err
	}
	if err := m.encodeAgain(corrected, &prints, func(r schema.Row) { is = append(is, r) }); err != nil {
		return nil, err
	}
	isBlank := func(r schema.Row) bool { return math.IsNaN(r.Label) }
	if row := max(slices.IndexFunc(was, isBlank), slices.IndexFunc(is, isBlank)); row >= 0 {
		return nil, fault.Spec("row %d lacks a label that the model can read; give both the old and the right one", row+1)
	}
	return m.relabel(was, is)
}

// admitLabels adds any new classes of t to the schema.
func (m *Model) admitLabels(t *Table) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	var b schema.Binding
	if err := m.plan(&b, t, learnCall{TableOptions: TableOptions{Vetted: true, Predicted: new(Prediction)}}); err != nil {
		return err
	}
	if m.schema.Goal == "" || b.Goal != m.schema.Goal {
		return fault.Spec("the labels are not of the sort that the model has learned; forget the rows, and learn them anew")
	}
	if b.Labels(nil, new(Findings)); m.entities != nil {
		m.entities.Fit(m.schema)
	}
	return nil
}

func (m *Model) relabel(was, is []schema.Row) (unknown []int, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r, err := m.gatherRows()
	if err != nil {
		return nil, err
	}
	stored, prints := map[uint64][]int{}, map[uint64][]uint64{}
	for place := range r.rows {
		fingerprint := r.rows[place].Origin.Print
		stored[fingerprint] = append(stored[fingerprint], place)
	}
	for i := range was {
		prints[was[i].Origin.Print] = append(prints[was[i].Origin.Print], is[i].Origin.Print)
	}
	logged := m.history.Log.Replace(prints)
	logIsWhole := int64(m.history.Log.Len()) >= m.trainer.Rows-m.history.Forgotten.Gone
	var unstored []schema.Row
	for i, right := range is {
		wrong := &was[i]
		switch places := stored[wrong.Origin.Print]; {
		case len(places) > 0:
			row := &r.rows[places[len(places)-1]]
			row.Label, row.Origin.Print = right.Label, right.Origin.Print
			stored[wrong.Origin.Print] = places[:len(places)-1]
		case !r.all && (logged[right.Origin.Print] > 0 || !logIsWhole):
			unstored = append(unstored, right)
		default:
			unknown = append(unknown, i)
			continue
		}
		logged[right.Origin.Print]--
		m.trainer.Scores.Correct(wrong.Label, right.Label, right.Weight)
	}
	if len(unknown) == len(is) {
		return unknown, nil
	}
	r.rows, r.Reviser = append(unstored, r.rows...), new(schema.Reviser) // a row that is not stored is an old one
	for i := range r.places {
		r.places[i] += len(unstored)
	}
	m.noteUnseen(max(0, m.trainer.Rows-int64(len(r.rows))))
	return unknown, m.relearn(r)
}
