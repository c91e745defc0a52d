package metrics

import (
	"cmp"
	"slices"
)

// A Pairing counts the rows of one class that got one prediction, which is -1 for none.
type Pairing struct{ Class, Predicted, Rows int }

// Confusion returns the pairings among the last [Window] rows, in order of class
// and prediction. It is therefore small however many classes there are.
func (t *Tracker) Confusion() []Pairing {
	counts := map[[2]int]int{}
	for i := range t.recent {
		counts[[2]int{int(t.recent[i].Label), Likeliest(t.recent[i].Probabilities)}]++
	}
	var pairings []Pairing
	for pair, rows := range counts {
		pairings = append(pairings, Pairing{pair[0], pair[1], rows})
	}
	slices.SortFunc(pairings, func(a, b Pairing) int { return cmp.Or(a.Class-b.Class, a.Predicted-b.Predicted) })
	return pairings
}
