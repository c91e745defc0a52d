package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cluster/refusal"
)

// ReadModel checks a model's file.
func (n *Node) ReadModel(file []byte) (*accrete.Model, error) {
	model, err := decodeModel(file, n.config.Kinds)
	if err != nil {
		return nil, refusal.Malformed("%v", err)
	}
	spec := model.Spec()
	return model, n.checkBudget(&spec)
}

// Upload has the model continue from a file. Unless forced, it refuses one that is not about the
// same thing. It needs the model's home.
func (m *Model) Upload(ctx context.Context, file []byte, force bool) error {
	uploaded, err := m.node.ReadModel(file)
	if err != nil {
		return err
	}
	_, live, err := m.home(ctx)
	if err != nil {
		return err
	}
	if why := whyUnrelated(live, uploaded); why != "" && !force {
		return refusal.Conflict("the file is not a version of model %q: %s; upload it under another name, "+
			"or add `replace` if it should take this one's place", m.def.Name, why)
	}
	return m.replace(ctx, m.newEntry(opRestore, "", file))
}

// whyUnrelated is empty if callers of the live model can go on with the other.
func whyUnrelated(live, other *accrete.Model) string {
	a, b := live.Summary(), other.Summary()
	inputs, others := inputNames(live), inputNames(other)
	switch {
	case a.Rows == 0:
	case !cell.SameName(a.Spec.Target, b.Spec.Target):
		return fmt.Sprintf("its target is %q, and not %q", b.Spec.Target, a.Spec.Target)
	case b.Rows == 0:
		return "it has learned no rows"
	case a.Goal != "" && b.Goal != a.Goal && (!a.Goal.Numeric() || !b.Goal.Numeric()):
		return fmt.Sprintf("its goal is to %s, and not to %s", b.Goal, a.Goal)
	case len(a.Classes) > 0 && countShared(a.Classes, b.Classes) == 0:
		return "it has none of the model's classes"
	case 2*countShared(inputs, others) < len(others):
		return fmt.Sprintf("the model has only %d of its %d columns", countShared(inputs, others), len(others))
	}
	return ""
}

func inputNames(model *accrete.Model) (names []string) {
	for _, c := range model.Columns() {
		if c.Type != "target" && c.Type != "ignored" {
			names = append(names, c.Name)
		}
	}
	return names
}

func countShared(a, b []string) int {
	known := map[string]bool{}
	for _, name := range a {
		known[cell.FoldName(name)] = true
	}
	return len(slices.DeleteFunc(slices.Clone(b), func(name string) bool { return !known[cell.FoldName(name)] }))
}

// RollBack has the model continue from a snapshot. It needs the model's home.
func (m *Model) RollBack(ctx context.Context, snapshot string) error {
	s, file, err := m.node.readSnapshot(ctx, &m.def, snapshot)
	if err != nil {
		return err
	}
	e := m.newEntry(opRestore, "", file)
	e.Forgot, e.Back = &s.Forgot, &s.origin
	return m.replace(ctx, e)
}

// replace submits an entry that restores, after taking a snapshot of what it replaces.
func (m *Model) replace(ctx context.Context, e *entry) error {
	if err := m.snapshotReplaced(ctx); err != nil {
		return err
	}
	if _, err := m.submitNow(ctx, e); err != nil {
		return err
	}
	return m.MergeNow(ctx)
}

func (m *Model) snapshotReplaced(ctx context.Context) error {
	s, _, err := m.home(ctx)
	if err == nil && s.currentProgress().hasRows() {
		_, err = m.takeSnapshot(ctx, Snapshot{Reason: "replaced"})
	}
	return err
}

// Promote has the model continue from a follower, with every row that either has acknowledged, and
// ends any pin of what it serves. It needs the model's home.
func (m *Model) Promote(ctx context.Context, follower *Model) error {
	if follower.def.Follows != m.def.Name {
		return refusal.Conflict("model %q does not follow %q; promote one that does, or upload its file",
			follower.def.Name, m.def.Name)
	}
	_, live, err := m.home(ctx)
	if err != nil {
		return err
	}
	copied, err := follower.copyNow(ctx)
	if err != nil {
		return err
	}
	if why := whyUnrelated(live, copied.Model); why != "" {
		return refusal.Conflict("model %q cannot take the place of %q: %s", follower.def.Name, m.def.Name, why)
	}
	if err := m.snapshotReplaced(ctx); err != nil {
		return err
	}
	if err := m.takeOver(ctx, follower); err != nil {
		return err
	}
	return errors.Join(m.MergeNow(ctx), m.Serve(ctx, ""))
}

// takeOver holds this node's writers back, since a row that came after the follower was copied would
// be lost. The shards refuse the copy if a producer's row does.
func (m *Model) takeOver(ctx context.Context, follower *Model) error {
	const attempts = 5
	m.promoting.Lock()
	defer m.promoting.Unlock()
	for range attempts {
		copied, err := follower.copyNow(ctx)
		if err != nil {
			return err
		}
		e := m.newEntry(opRestore, "", nil)
		if e.data, err = encodeModel(copied.Model); err != nil {
			return err
		}
		e.After = &copied.Position
		if _, err = m.submitNow(ctx, e); !errors.Is(err, errOvertaken) {
			return err
		}
	}
	return errOvertaken
}
