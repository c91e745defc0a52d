package cluster

import (
	"cmp"
	"errors"
	"slices"

	"example.com/accrete/internal/cluster/refusal"
	"example.com/accrete/internal/forget"
)

// Rows have their numbers only in the model that was asked, and in its snapshots since it was last
// replaced. So the trial traces them there, and every other model looks for their fingerprints.

// traceNumbers readies a selection by number for the others, if def is the model that was asked.
func (t *trial) traceNumbers(def *definition, s *state) (err error) {
	if q := t.selection; q.ByNumber() && def.ID == t.asked.ID {
		q.NumberedBy = def.ID
		if q.Traced, err = s.model.Trace(q.ForgetOptions); err != nil {
			return refusal.Unfit("model %q: %v", def.Name, err)
		}
	}
	return nil
}

// refuse says why a model cannot forget.
func (t *trial) refuse(def *definition, err error) error {
	if errors.Is(err, forget.ErrUntraceable) {
		return refusal.Conflict("model %q learns the same rows as %q, but cannot tell which of its own have those numbers; "+
			"delete the challenger, or name the rows by time, by a value or by their file", def.Name, t.asked.Name)
	}
	return refusal.Unfit("model %q: %v", def.Name, err)
}

// sparePinned refuses to delete a snapshot that somebody relies on for the sake of rows' numbers,
// as there are surer ways to name them. It notes the others, which are lost.
func (t *trial) sparePinned(def *definition, deleted []string) error {
	if !t.selection.ByNumber() {
		return nil
	}
	for _, s := range t.node.store.snapshots.Get(def.ID) {
		if (s.Pinned || s.Serving) && slices.Contains(deleted, s.ID) {
			return refusal.Conflict("snapshot %q of model %q is pinned or serving, and would be deleted, as it may have "+
				"these rows and cannot forget them by number; unpin or delete it, or name the rows by time, by a value "+
				"or by their file", cmp.Or(s.Name, s.ID), def.Name)
		}
	}
	t.selection.Lost = append(t.selection.Lost, deleted...)
	return nil
}
