package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/refusal"
)

// A mergeRecord says where the merge of a model's shards or sites is.
type mergeRecord struct {
	File     string    `json:"file"`
	Time     time.Time `json:"time"`
	Notes    []string  `json:"notes,omitempty"`
	LeftOut  []string  `json:"left_out,omitempty"` // why each of some sites is not in File
	Inputs   uint64    `json:"inputs"`             // a hash of the files last tried
	Revision uint64    `json:"revision"`           // of the shared state that listed them
	Error    string    `json:"error,omitempty"`    // why those do not merge, so that File is older
	Forgot   uint64    `json:"forgot,omitempty"`   // as in the inputs' lineage
	Rows     int64     `json:"rows,omitempty"`
	origin             // of the shard that had read least
}

// The parts of a merged model are its shards, or else its sites.
type parts interface {
	// flush returns once the inputs hold all that has been acknowledged.
	flush(ctx context.Context) error

	// inputs also reports whether they may be merged now.
	inputs() (all []mergeInput, ready bool)

	merge(inputs []mergeInput) (mergeResult, error)
	// lag is how long a change may wait to be merged. If it is 0, reads wait for the merge.
	lag() time.Duration
}

func (m *Model) parts() parts {
	if m.def.isFederated() {
		return siteParts{m}
	}
	return shardParts{m}
}

func hashInputs(all []mergeInput) (hash uint64) {
	for _, in := range all {
		hash = cell.Mix(hash + cell.Hash(in.file))
	}
	return hash
}

func (m *Model) needsMerge() bool {
	all, ready := m.parts().inputs()
	return ready && hashInputs(all) != m.node.store.merges.Get(m.def.ID).Inputs
}

// hasOutgrownMerge reports whether the shards have twice the rows of their merge. Merging then, and
// not only on the timer, keeps a young model from answering with little of what it has acknowledged.
func (m *Model) hasOutgrownMerge() bool {
	s, merge := m.firstShard(), m.node.store.merges.Get(m.def.ID)
	return s != nil && m.IsMerged() && merge.Error == "" && s.currentProgress().Taken > max(0, 2*merge.Rows-1)
}

// MergeNow merges all that was acknowledged before the call, and returns once every
// node that answers serves the result.
func (m *Model) MergeNow(ctx context.Context) error {
	if !m.IsMerged() {
		return nil
	}
	if err := m.whileExists(ctx, m.parts().flush); err != nil {
		return err
	}
	if err := m.merge(ctx); err != nil {
		return err
	}
	m.node.tellAll(ctx, m.def.Name)
	_, err := m.loadMerged(ctx)
	return err
}

// merge brings the stored merge up to date with the stored parts.
func (m *Model) merge(ctx context.Context) error {
	select {
	case m.merging <- struct{}{}:
		defer func() { <-m.merging }()
	case <-ctx.Done():
		return errors.New("the model is still being merged; try again")
	}
	ctx, cancel := context.WithTimeout(ctx, jet.TransferTimeout)
	defer cancel()
	err := jet.Retry(ctx, func() error {
		if err := m.node.store.Sync(ctx); err != nil || !m.needsMerge() {
			return err
		}
		return m.mergeOnce(ctx)
	})
	if failure := m.node.store.merges.Get(m.def.ID).Error; err == nil && failure != "" {
		return refusal.Conflict("%s", failure)
	}
	return err
}

func (m *Model) mergeOnce(ctx context.Context) error {
	n, start := m.node, time.Now()
	next := mergeRecord{Revision: n.store.Synced(), Time: start.UTC()}
	inputs, err := m.fetchInputs(ctx)
	if err != nil {
		return err
	}
	result, failure := m.parts().merge(inputs)
	const most = 10
	if next.Inputs = hashInputs(inputs); len(inputs) > 0 {
		next.Forgot = inputs[0].forgot
		next.origin = slices.MinFunc(inputs, func(a, b mergeInput) int { return cmp.Compare(a.Position, b.Position) }).origin
	}
	next.Notes, next.LeftOut = result.notes[:min(len(result.notes), most)], result.leftOut[:min(len(result.leftOut), most)]
	if failure != nil {
		next.Error = failure.Error()
	} else if result.model != nil {
		next.Rows = result.model.Rows()
		if next.File, err = n.putModel(ctx, result.model); err != nil {
			return err
		}
	}
	unused, err := m.publishMerge(ctx, next)
	if err != nil {
		return err
	}
	if n.files.Discard(ctx, unused); next.File != "" && unused != next.File {
		m.loading.Lock()
		defer m.loading.Unlock()
		m.merged.Store(m.def.stored(next.File, result.model))
	}
	n.observe("merge", start)
	return nil
}

func (m *Model) fetchInputs(ctx context.Context) (inputs []mergeInput, err error) {
	inputs, ready := m.parts().inputs()
	if !ready {
		return nil, errors.New("the model is being replaced; try again")
	}
	for i := 0; i < len(inputs) && err == nil; i++ {
		inputs[i].data, err = m.node.files.Get(ctx, inputs[i].file)
	}
	return inputs, err
}

// publishMerge keeps whichever merge had the later inputs, and returns the other's file.
func (m *Model) publishMerge(ctx context.Context, next mergeRecord) (unused string, err error) {
	err = m.node.store.merges.Update(ctx, m.def.ID, func(r *mergeRecord) error {
		switch {
		case r.Revision > next.Revision || r.Inputs == next.Inputs && r.File != next.File:
			unused = next.File
		case next.Error != "" && next.Forgot == r.Forgot:
			r.Inputs, r.Revision, r.Error = next.Inputs, next.Revision, next.Error
		case r.File != next.File:
			unused, *r = r.File, next
		default:
			*r = next
		}
		return nil
	})
	return unused, err
}

// loadMerged makes the stored merge the one that this node serves, and returns it.
// Before the first, that is an untrained model.
func (m *Model) loadMerged(ctx context.Context) (merged storedModel, err error) {
	m.loading.Lock()
	defer m.loading.Unlock()
	n := m.node
	err = jet.Retry(ctx, func() (err error) {
		var model *accrete.Model
		file := n.store.merges.Get(m.def.ID).File
		switch loaded := m.merged.Load(); {
		case loaded != nil && loaded.file == file:
			model = loaded.Model
		case file == "":
			model, err = n.newModel(&m.def, 0)
		default:
			model, err = n.getModel(ctx, file)
		}
		if err != nil {
			return errors.Join(err, n.store.Sync(ctx)) // a later merge may have replaced it
		}
		merged = *m.def.stored(file, model)
		m.merged.Store(new(merged))
		return nil
	})
	return merged, err
}

func (n *Node) putModel(ctx context.Context, model *accrete.Model) (string, error) {
	file, err := encodeModel(model)
	if err != nil {
		return "", err
	}
	return n.files.Put(ctx, file)
}

func (n *Node) getModel(ctx context.Context, name string) (*accrete.Model, error) {
	file, err := n.files.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	model, err := decodeModel(file, n.config.Kinds)
	if err != nil {
		return nil, refusal.Conflict("stored file %s: %v", name, err)
	}
	return model, nil
}
