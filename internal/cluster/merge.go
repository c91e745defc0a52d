package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
)

// A mergeRecord says where the merge of a model's shards or sites is.
type mergeRecord struct {
	File     string    `json:"file"`
	Time     time.Time `json:"time"`
	Notes    []string  `json:"notes,omitempty"`
	Inputs   uint64    `json:"inputs"`          // a hash of the files last tried
	Revision uint64    `json:"revision"`        // of the shared state that listed them
	Error    string    `json:"error,omitempty"` // why some sites are left out, or why the shards do not merge and File is older
}

type mergedModel struct {
	file  string
	model *accrete.Model
}

// A mergeInput is always a whole shard or site, never an earlier merge, so no
// history can count twice.
type mergeInput struct {
	name, file string
	time       time.Time
	model      []byte // once fetched
}

// inputs also reports whether some shards have yet to see that the model was replaced.
func (m *Model) inputs() (all []mergeInput, mixed bool) {
	store := m.node.store
	for _, site := range store.sites.get(m.def.ID) {
		all = append(all, mergeInput{name: site.Name, file: site.File, time: site.Pushed})
	}
	for shard := range m.def.Shards {
		record := store.shards.get(shardKey(m.def.ID, shard))
		mixed = mixed || record.Restored != store.shards.get(shardKey(m.def.ID, 0)).Restored
		if record.Rows > 0 || record.Restored > 0 {
			all = append(all, mergeInput{name: fmt.Sprint("shard ", shard), file: record.File})
		}
	}
	return all, mixed
}

func hashInputs(all []mergeInput) (hash uint64) {
	for _, in := range all {
		hash = cell.Mix(hash + cell.Hash(in.file))
	}
	return hash
}

func (m *Model) needsMerge() bool {
	all, mixed := m.inputs()
	return !mixed && hashInputs(all) != m.node.store.merges.get(m.def.ID).Inputs
}

// MergeNow merges all that was acknowledged before the call, and returns once every
// node that answers serves the result.
func (m *Model) MergeNow(ctx context.Context) error {
	if !m.IsMerged() {
		return nil
	}
	if !m.def.isFederated() {
		if err := m.whileExists(ctx, m.checkpointAll); err != nil {
			return err
		}
	}
	if err := m.merge(ctx); err != nil {
		return err
	}
	m.node.tellAll(ctx, m.def.Name)
	_, err := m.loadMerged(ctx)
	return err
}

func (m *Model) checkpointAll(ctx context.Context) error {
	e := m.newEntry(opCheckpoint, "", nil)
	if err := m.node.logOf(&m.def).append(ctx, e); err != nil {
		return err
	}
	for shard := range m.def.Shards {
		for m.node.store.shards.get(shardKey(m.def.ID, shard)).Position < e.last {
			if !sleep(ctx, tick/20) {
				return fmt.Errorf("shard %d has not caught up with the log; try again once its lag is small", shard)
			}
			_ = m.node.store.sync(ctx) // the next turn tries again
		}
	}
	return nil
}

// merge brings the stored merge up to date with the stored shards or sites.
func (m *Model) merge(ctx context.Context) error {
	select {
	case m.merging <- struct{}{}:
		defer func() { <-m.merging }()
	case <-ctx.Done():
		return errors.New("the model is still being merged; try again")
	}
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	err := retry(ctx, func() error {
		if err := m.node.store.sync(ctx); err != nil || !m.needsMerge() {
			return err
		}
		return m.mergeOnce(ctx)
	})
	if failure := m.node.store.merges.get(m.def.ID).Error; err == nil && failure != "" && !m.def.isFederated() {
		return refuse(ErrConflict, "%s", failure)
	}
	return err
}

func (m *Model) mergeOnce(ctx context.Context) error {
	n, start := m.node, time.Now()
	next := mergeRecord{Revision: n.store.synced(), Time: start.UTC()}
	inputs, mixed := m.inputs()
	if mixed {
		return errors.New("the shards are being replaced")
	}
	next.Inputs = hashInputs(inputs)
	if err := m.fetch(ctx, inputs); err != nil {
		return err
	}
	merged, notes, faults := m.mergeInputs(inputs)
	const most = 10
	next.Notes, next.Error = notes[:min(len(notes), most)], strings.Join(faults[:min(len(faults), most)], "; ")
	var err error
	if merged != nil {
		next.File, err = n.putModel(ctx, merged)
	}
	if err != nil {
		return err
	}
	unused, err := m.publishMerge(ctx, next)
	if err != nil {
		return err
	}
	if n.files.discard(ctx, unused); merged != nil && unused != next.File {
		m.loading.Lock()
		defer m.loading.Unlock()
		m.merged.Store(&mergedModel{next.File, merged})
	}
	n.observe("merge", start)
	return nil
}

// publishMerge keeps whichever merge had the later inputs, and returns the other's file.
func (m *Model) publishMerge(ctx context.Context, next mergeRecord) (unused string, err error) {
	err = m.node.store.merges.update(ctx, m.def.ID, func(r *mergeRecord) error {
		switch {
		case r.Revision > next.Revision || r.Inputs == next.Inputs && r.File != next.File:
			unused = next.File
		case next.Error != "" && !m.def.isFederated():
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

func (m *Model) fetch(ctx context.Context, inputs []mergeInput) (err error) {
	for i := 0; i < len(inputs) && err == nil; i++ {
		in := &inputs[i]
		if in.model, err = m.node.files.get(ctx, in.file); err == nil && !m.def.isFederated() {
			in.model, _, err = splitCheckpoint(in.model)
		}
	}
	return err
}

// mergeInputs returns no model if there is nothing that merges.
func (m *Model) mergeInputs(inputs []mergeInput) (merged *accrete.Model, notes, faults []string) {
	if m.def.isFederated() || len(inputs) == 0 {
		return mergeSites(inputs, m.node.config.Kinds)
	}
	merged, notes, err := mergeAll(inputs, m.node.config.Kinds, true)
	if err != nil {
		faults = []string{err.Error()}
	}
	return merged, notes, faults
}

func mergeAll(inputs []mergeInput, kinds []accrete.Kind, disjoint bool) (*accrete.Model, []string, error) {
	opts := accrete.MergeOptions{Disjoint: disjoint, Consume: true}
	var models []*accrete.Model
	for _, in := range inputs {
		model, err := decodeModel(in.model, kinds)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", in.name, err)
		}
		models, opts.Names = append(models, model), append(opts.Names, in.name)
	}
	return mergeSafely(models, opts)
}

// mergeSafely keeps one model's fault from ending the process that serves the rest.
func mergeSafely(models []*accrete.Model, opts accrete.MergeOptions) (merged *accrete.Model, notes []string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			merged, err = nil, refuse(ErrConflict, "the merge failed (%v); please report it", cause)
		}
	}()
	if merged, notes, err = accrete.Merge(models, opts); err != nil {
		return nil, nil, refuse(ErrConflict, "%v", err)
	}
	return merged, notes, nil
}

// loadMerged makes the stored merge the one that this node serves, and returns it.
// Before the first, that is an untrained model.
func (m *Model) loadMerged(ctx context.Context) (model *accrete.Model, err error) {
	m.loading.Lock()
	defer m.loading.Unlock()
	n := m.node
	err = retry(ctx, func() (err error) {
		file := n.store.merges.get(m.def.ID).File
		switch loaded := m.merged.Load(); {
		case loaded != nil && loaded.file == file:
			model = loaded.model
		case file == "":
			model, err = n.newModel(&m.def, 0)
		default:
			model, err = n.getModel(ctx, file)
		}
		if err != nil {
			return errors.Join(err, n.store.sync(ctx)) // a later merge may have replaced it
		}
		m.merged.Store(&mergedModel{file, model})
		return nil
	})
	return model, err
}

func (n *Node) putModel(ctx context.Context, model *accrete.Model) (string, error) {
	file, err := encodeModel(model)
	if err != nil {
		return "", err
	}
	return n.files.put(ctx, file)
}

func (n *Node) getModel(ctx context.Context, name string) (*accrete.Model, error) {
	file, err := n.files.get(ctx, name)
	if err != nil {
		return nil, err
	}
	model, err := decodeModel(file, n.config.Kinds)
	if err != nil {
		return nil, refuse(ErrConflict, "stored file %s: %v", name, err)
	}
	return model, nil
}
