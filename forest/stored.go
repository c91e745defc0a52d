package forest

import (
	"iter"
	"maps"
	"math"
	"slices"

	"example.com/accrete/learner"
)

// StoredRows implements [learner.RowKeeper].
func (f *forest) StoredRows() iter.Seq2[[]float64, learner.Notes] {
	stored := map[int32]learner.Notes{}
	for _, t := range f.tasks {
		if t != nil {
			t.listStored(stored)
		}
	}
	// Stamps wrap around, but their differences do not.
	byAge := func(a, b int32) int { return int(f.store.At(a).Stamp - f.store.At(b).Stamp) }
	return func(yield func([]float64, learner.Notes) bool) {
		for _, at := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(stored))), byAge) {
			if !yield(f.features.Decode(f.store.At(at).X), stored[at]) {
				return
			}
		}
	}
}

// listStored adds the notes of the task's rows, by slot.
func (t *task) listStored(stored map[int32]learner.Notes) {
	m := &t.rows
	notesOf := func(at int32, standsFor int64) learner.Notes {
		row, origin := m.Store.At(at), m.Store.Origin(at)
		notes := learner.Notes{
			Label: row.Value, Weight: float64(row.Weight), Task: t.index, Terms: row.Terms,
			Origin: origin.Origin, Time: origin.Time,
			Stored: &learner.Stored{StandsFor: standsFor, Weight: float64(row.Weight), StandIn: row.StandIn},
		}
		if !m.Numeric && int(row.Output) < m.Outputs() {
			notes.Label = float64(m.Classes[row.Output])
		}
		return notes
	}
	for _, at := range m.Recent.All() {
		stored[at] = notesOf(at, 0)
	}
	for at, standsFor := range m.Sample.StandsFor(m.Store) {
		notes := notesOf(at, standsFor)
		if _, recent := stored[at]; !recent { // the sample favours rare classes
			notes.Weight *= min(1, float64(m.Sample.Weight(int(m.Store.At(at).Output))))
		}
		stored[at] = notes
	}
	for at, standsFor := range m.Unlabelled.StandsFor(m.Store) {
		notes := notesOf(at, standsFor)
		notes.Label = math.NaN()
		stored[at] = notes
	}
}
