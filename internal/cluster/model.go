package cluster

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"example.com/accrete"
)

// A Model is a node's handle on one model. It is safe for concurrent use.
//
// A model of one shard is served as it is learned, and so only by its home: the
// node that learns its first shard. Any other is served by every node, as last merged.
type Model struct {
	node *Node
	def  definition

	life context.Context // ends when the model is deleted
	end  context.CancelFunc

	merged  atomic.Pointer[mergedModel]
	loading sync.Mutex
	merging chan struct{} // holds a value while this node merges

	erasing      chan struct{} // holds a value while this node has the log's models forget
	snapshotting sync.Mutex

	busy      atomic.Bool // with upkeep
	lastMerge time.Time   // when upkeep last merged; it belongs to whoever set busy

	backlog atomic.Pointer[backlog]

	// Watcher sees the rows that this node predicts for the model.
	Watcher accrete.Watcher
}

// Name returns the model's name.
func (m *Model) Name() string { return m.def.Name }

// Plan returns what the model was created from, with the defaults filled in.
func (m *Model) Plan() Plan { return m.def.Plan }

// IsMerged reports whether the model is served by every node, as last merged.
func (m *Model) IsMerged() bool { return m.def.Shards != 1 }

var errNoOwner = errors.New("the model is loading or moving between nodes; try again")

// Home returns the id of the node that learns the model's first shard, or "" if
// that is this node or the model has no shards. It waits until there is one.
func (m *Model) Home(ctx context.Context) (string, error) {
	for pause := time.Millisecond; ; pause = min(2*pause, tick/10) {
		if m.def.isFederated() || m.firstShard() != nil {
			return "", nil
		}
		if node := m.remoteHome(); node != "" {
			return node, nil
		}
		if err := m.checkExists(); err != nil {
			return "", err
		}
		if !sleep(ctx, pause) {
			return "", errNoOwner
		}
	}
}

func (m *Model) remoteHome() string {
	owner := m.node.store.shards.get(shardKey(m.def.ID, 0)).Owner
	if owner == m.node.id || !m.node.isLive(owner) {
		return ""
	}
	return owner
}

func (m *Model) checkExists() error {
	if m.life.Err() != nil {
		return refuse(ErrNotFound, "model %q has been deleted", m.def.Name)
	}
	return nil
}

// whileExists cuts some work short if the model is deleted, and names the deeper
// cause of a failure if there is one.
func (m *Model) whileExists(ctx context.Context, do func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.life, cancel)()
	if err := do(ctx); err != nil {
		return cmp.Or(m.checkExists(), m.node.storageFault(), err)
	}
	return nil
}

// firstShard returns nil unless this node is the model's home, and ready to serve.
func (m *Model) firstShard() *shard {
	s := m.node.localShard(shardKey(m.def.ID, 0))
	if s == nil || s.serving.Load() == nil || !m.node.isReconciled() {
		return nil
	}
	return s
}

// ErrNotHome means that nothing was done, and that the request should go to the
// node that [Model.Home] now returns.
var ErrNotHome = errors.New("the model has moved to another node; try again")

// home returns the first shard and its model, if this node is the home.
func (m *Model) home() (*shard, *accrete.Model, error) {
	if err := m.def.checkTakesRows(); err != nil {
		return nil, nil, err
	}
	if s := m.firstShard(); s != nil {
		if model := s.serving.Load(); model != nil {
			return s, model, nil
		}
	}
	return nil, nil, cmp.Or(m.checkExists(), ErrNotHome)
}

// Serving returns the model that answers now. It must not be made to learn.
func (m *Model) Serving(ctx context.Context) (*accrete.Model, error) {
	if !m.IsMerged() {
		_, model, err := m.home()
		return model, err
	}
	if m.parts().lag() == 0 {
		m.awaitMerge(ctx)
	}
	if merged := m.merged.Load(); merged != nil {
		return merged.model, nil
	}
	return m.loadMerged(ctx)
}

// Latest is Serving, but with the merge of every site that has pushed so far.
func (m *Model) Latest(ctx context.Context) (*accrete.Model, error) {
	if m.parts().lag() > 0 {
		return m.Serving(ctx)
	}
	if err := m.merge(ctx); err != nil {
		return nil, err
	}
	return m.loadMerged(ctx)
}

// CatchUp waits until the model has applied all that is in its log now. It needs
// the model's home, if it has one shard.
func (m *Model) CatchUp(ctx context.Context) error {
	if m.IsMerged() {
		return nil
	}
	s, _, err := m.home()
	if err != nil {
		return err
	}
	end, err := m.node.logOf(&m.def).end(ctx)
	for err == nil && s.currentProgress().Position < end {
		if !sleep(ctx, tick/50) || s.hasStopped() {
			return errors.New("the model has not caught up with its log; try again")
		}
	}
	return err
}

// startUpkeep does in the background whatever is due, unless that is under way.
// The node that leads the model also merges it, takes its snapshots and erases what it forgot.
func (m *Model) startUpkeep(leading bool) {
	if !m.busy.CompareAndSwap(false, true) {
		return
	}
	n := m.node
	go func() {
		defer m.busy.Store(false)
		if err := m.upkeep(n.life, leading); err != nil && n.life.Err() == nil && m.checkExists() == nil {
			n.config.Log.Warn("cannot keep the model up to date", "model", m.def.Name, "error", err)
			sleep(n.life, 10*tick)
		}
	}()
}

func (m *Model) upkeep(ctx context.Context, leading bool) (err error) {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	if m.IsMerged() {
		if leading && time.Since(m.lastMerge) >= m.parts().lag() && m.needsMerge() {
			err, m.lastMerge = m.merge(ctx), time.Now()
		}
		_, loadErr := m.loadMerged(ctx)
		err = errors.Join(err, loadErr)
	}
	if leading && err == nil {
		err = m.snapshotIfDue(ctx)
	}
	if leading {
		err = errors.Join(err, m.eraseIfDue(ctx))
	}
	return err
}
