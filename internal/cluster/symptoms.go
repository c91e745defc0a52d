package cluster

import (
	"fmt"
	"slices"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/drift"
	"example.com/accrete/internal/metrics"
)

// Symptoms are what alerts need to know of a model that may not be loaded. They quote no cell,
// as forgetting does not reach the records in which they are kept.
type Symptoms struct {
	Drifts    []Drift            `json:"drifts,omitempty"`
	Shortfall *accrete.Shortfall `json:"shortfall,omitempty"`

	// Position is how far into the log they are from, summed over the shards. A checkpoint's lags behind.
	Position uint64 `json:"-"`
}

// A Drift is a change that has yet to end.
type Drift struct {
	Kind   drift.Kind `json:"kind"`
	Column string     `json:"column"`
	Row    int64      `json:"row"` // at which it began
}

// These keep a record small.
const (
	mostDrifts    = 16
	longestColumn = 200
)

func symptomsOf(model *accrete.Model) Symptoms {
	changes, rows := model.Changes(), model.Rows()
	for i, c := range changes { // a flip has no end, so it counts while it is among the recent rows
		changes[i].Ongoing = c.Ongoing || c.Kind == drift.LabelsFlipped && c.Row <= rows && rows-c.Row < metrics.Window
	}
	return Symptoms{Drifts: Drifts(changes), Shortfall: model.Shortfall()}
}

// Drifts returns the largest of the changes that are ongoing. It reorders the slice.
func Drifts(changes []accrete.Change) (drifts []Drift) {
	changes = slices.DeleteFunc(changes, func(c accrete.Change) bool { return !c.Ongoing })
	slices.SortStableFunc(changes, drift.Compare)
	for _, c := range changes[:min(len(changes), mostDrifts)] {
		column := fmt.Sprintf("%.*s", longestColumn, strings.ToValidUTF8(c.Column, "\uFFFD"))
		drifts = append(drifts, Drift{c.Kind, column, c.Since})
	}
	return drifts
}

// add takes those of another shard.
func (s *Symptoms) add(shard Symptoms) {
	s.Drifts, s.Position = append(s.Drifts, shard.Drifts...), s.Position+shard.Position
	if s.Shortfall == nil || shard.Shortfall != nil && shard.Shortfall.Significant {
		s.Shortfall = shard.Shortfall
	}
}
