package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/internal/cluster/refusal"
	"example.com/accrete/internal/paired"
)

// A Served is a model that answers. It must not be made to learn.
type Served struct {
	*accrete.Model

	// generation names the states that differ only in how many rows they have taken in.
	generation string
}

// Version names the exact state that made a prediction.
func (s Served) Version(p *accrete.Prediction) string { return s.version(p.Learned) }

func (s Served) version(rows int64) string { return s.generation + "." + strconv.FormatInt(rows, 10) }

// shortID is as much of an id as tells it from the others that one name has had.
func shortID(id string) string { return id[:min(len(id), 6)] }

func (d *definition) generation(p progress) string {
	return shortID(d.ID) + "." + strconv.FormatUint(max(p.Restored, p.Forgot, p.Corrected), 10)
}

// A storedModel is one that has been loaded from the object store.
type storedModel struct {
	Served
	file string
	size int64
}

func (d *definition) storedGeneration(file string) string {
	return shortID(d.ID) + ".f" + shortID(file)
}

func (d *definition) stored(file string, model *accrete.Model) *storedModel {
	return &storedModel{Served{model, d.storedGeneration(file)}, file, 1 + model.Summary().Bytes}
}

// An origin says which entries of its log a state of a model has.
type origin struct {
	Position uint64       `json:"position,omitempty"`
	Lacks    ledger.Spans `json:"lacks,omitempty"`
}

// A copied is a model that nobody else uses or changes.
type copied struct {
	Served
	origin
	lineage
}

// copyNow returns the model with every row acknowledged so far. It needs the model's home.
func (m *Model) copyNow(ctx context.Context) (now copied, err error) {
	if !m.IsMerged() {
		err = m.inspect(ctx, func(c *checkpointer) (err error) {
			now = copied{Served{nil, m.def.generation(c.progress())}, origin{c.position, c.ledger.Lacks}, c.lineage}
			now.Model, err = c.model.Clone()
			return err
		})
		return now, err
	}
	if err := m.def.checkTakesRows(); err != nil {
		return now, err
	}
	if err := m.MergeNow(ctx); err != nil {
		return now, err
	}
	err = jet.Retry(ctx, func() error {
		record := m.node.store.merges.Get(m.def.ID)
		merged, err := m.loadMerged(ctx)
		now = copied{merged.Served, record.origin, lineage{Forgot: record.Forgot}}
		if err == nil && merged.file != record.File {
			return errors.New("the model is being merged; try again")
		}
		return err
	})
	return now, err
}

// Answering returns the model that predicts: a snapshot if one is named or pinned, or else the
// model as it has learned so far.
func (m *Model) Answering(ctx context.Context, snapshot string) (Served, error) {
	s := m.pinned()
	if snapshot != "" {
		var err error
		if s, err = m.node.findSnapshot(ctx, &m.def, snapshot); err != nil {
			return Served{}, err
		}
	}
	if s.ID == "" {
		return m.serving(ctx)
	}
	m.use.touch()
	return m.snapshots.get(s.file(), func() (*storedModel, error) {
		s, file, err := m.node.readSnapshot(ctx, &m.def, s.ID)
		if err != nil {
			return nil, err
		}
		model, err := decodeModel(file, m.node.config.Kinds)
		if err != nil {
			return nil, refusal.Conflict("snapshot %s: %v", s.ID, err)
		}
		copied, version := m.def.stored(s.file(), model), s.listed(&m.def).Version
		copied.generation = version[:strings.LastIndex(version, ".")]
		return copied, nil
	})
}

// pinned returns the snapshot that answers in the model's place, if there is one.
func (m *Model) pinned() snapshotRecord {
	for _, s := range m.node.store.snapshots.Get(m.def.ID) {
		if s.Serving {
			return s
		}
	}
	return snapshotRecord{}
}

// Serve has a snapshot answer in the model's place, while that goes on learning. With none, the model answers again.
func (m *Model) Serve(ctx context.Context, snapshot string) error {
	if snapshot == "" && len(m.node.store.snapshots.Get(m.def.ID)) == 0 {
		return nil
	}
	err := m.node.store.snapshots.Update(ctx, m.def.ID, func(all *[]snapshotRecord) (err error) {
		at := -1
		if snapshot != "" {
			at, err = indexSnapshot(*all, &m.def, snapshot)
		}
		for i := range *all {
			(*all)[i].Serving = i == at
		}
		return err
	})
	if err == nil {
		m.node.tellAll(ctx, "")
	}
	return err
}

// A snapshotCache has the snapshots that were last predicted from.
type snapshotCache struct {
	loading sync.Mutex
	models  atomic.Pointer[[]*storedModel] // the latest first
}

func (c *snapshotCache) loaded() []*storedModel { return *cmp.Or(c.models.Load(), new([]*storedModel)) }

func (c *snapshotCache) find(file string) *storedModel {
	for _, model := range c.loaded() {
		if model.file == file {
			return model
		}
	}
	return nil
}

func (c *snapshotCache) get(file string, load func() (*storedModel, error)) (Served, error) {
	const most = 3
	if model := c.find(file); model != nil {
		return model.Served, nil
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	model := c.find(file)
	if model == nil {
		var err error
		if model, err = load(); err != nil {
			return Served{}, err
		}
		others := c.loaded()
		c.models.Store(new(slices.Concat([]*storedModel{model}, others[:min(len(others), most-1)])))
	}
	return model.Served, nil
}

func (c *snapshotCache) size() (bytes int64) {
	if models := c.models.Load(); models != nil {
		for _, model := range *models {
			bytes += model.size
		}
	}
	return bytes
}

func (c *snapshotCache) clear() { c.models.Store(nil) }

// Losses returns those of the latest rows that the model's first shard was scored on. It needs the model's home.
func (m *Model) Losses(ctx context.Context) (losses paired.Record, err error) {
	err = m.inspect(ctx, func(c *checkpointer) error {
		losses = c.losses
		return nil
	})
	return losses, err
}
