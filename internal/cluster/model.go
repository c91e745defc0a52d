package cluster

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/refusal"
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

	merged  atomic.Pointer[storedModel]
	loading sync.Mutex
	merging chan struct{} // holds a value while this node merges

	erasing      chan struct{} // holds a value while this node has the log's models forget
	snapshotting sync.Mutex

	busy      atomic.Bool               // with upkeep
	lastMerge atomic.Pointer[time.Time] // when upkeep last merged

	backlog atomic.Pointer[backlog]

	promoting sync.RWMutex // a leader's is held to read by whoever submits to its log
	snapshots snapshotCache
	use       use
	placement placement // belongs to whoever reconciles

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
// that is this node or the model has no shards. It loads the model, or waits until it has a home.
func (m *Model) Home(ctx context.Context) (string, error) {
	for pause := time.Millisecond; ; pause = min(2*pause, jet.Tick/10) {
		if m.use.touch(); m.def.isFederated() || m.firstShard() != nil {
			return "", nil
		}
		if node := m.remoteHome(); node != "" {
			return node, nil
		}
		if err := m.checkExists(); err != nil {
			return "", err
		}
		if m.node.load(ctx, m); !jet.Sleep(ctx, pause) {
			return "", m.whyNotLoaded()
		}
	}
}

func (m *Model) whyNotLoaded() error {
	if s := m.node.localShard(shardKey(m.def.ID, 0)); s != nil && s.currentProgress().Error != "" {
		return errors.New("the model cannot be loaded: " + s.currentProgress().Error)
	}
	return errNoOwner
}

// remoteHome returns the other node that has the first shard or, if none has, that should load it.
func (m *Model) remoteHome() string {
	home := m.node.store.shards.Get(shardKey(m.def.ID, 0)).Owner
	if !m.node.isLive(home) {
		home = assign(m.def.Log, 1, m.node.lease.LiveNodes())[0]
	}
	if home == m.node.id {
		return ""
	}
	return home
}

// IsLeading reports whether this node should do what only one must do for the model.
func (m *Model) IsLeading() bool {
	return m.node.isReconciled() && assign(m.def.Log, 1, m.node.lease.LiveNodes())[0] == m.node.id
}

// leader returns the model whose log this one learns from, which may be itself.
func (m *Model) leader() *Model { return cmp.Or((*m.node.models.Load())[m.def.Follows], m) }

func (m *Model) checkExists() error {
	if m.life.Err() != nil {
		return refusal.NotFound("model %q has been deleted", m.def.Name)
	}
	return nil
}

// whileExists cuts some work short if the model is deleted, and then gives that as the cause.
func (m *Model) whileExists(ctx context.Context, do func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.life, cancel)()
	if err := do(ctx); err != nil {
		return cmp.Or(m.checkExists(), err)
	}
	return nil
}

// firstShard returns nil unless this node is the model's home, and ready to serve.
func (m *Model) firstShard() *shard {
	s := m.node.localShard(shardKey(m.def.ID, 0))
	if s == nil || s.leaving.Load() || s.serving.Load() == nil || !m.node.isReconciled() {
		return nil
	}
	return s
}

// ErrNotHome means that nothing was done, and that the request should go to the
// node that [Model.Home] now returns.
var ErrNotHome = errors.New("the model has moved to another node; try again")

// home returns the first shard and its model, if this node is the home.
func (m *Model) home(ctx context.Context) (*shard, *accrete.Model, error) {
	if err := m.def.checkTakesRows(); err != nil {
		return nil, nil, err
	}
	if _, err := m.Home(ctx); err != nil { // it may have been unloaded during a slow request
		return nil, nil, err
	}
	if s := m.firstShard(); s != nil {
		if served := s.serving.Load(); served != nil {
			return s, served.Model, nil
		}
	}
	return nil, nil, cmp.Or(m.checkExists(), ErrNotHome)
}

// inspect shows the first shard's state, between two entries, once it has all that is in the log
// now. It needs the model's home.
func (m *Model) inspect(ctx context.Context, look func(*checkpointer) error) error {
	s, err := m.catchUp(ctx)
	if err != nil {
		return err
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return errors.New("the model is still busy with earlier requests; try again")
	}
	if s.current == nil {
		return errNoOwner
	}
	return look(s.current)
}

// Serving returns the model as it has learned so far, which answers unless another version is
// pinned. It must not be made to learn.
func (m *Model) Serving(ctx context.Context) (*accrete.Model, error) {
	served, err := m.serving(ctx)
	return served.Model, err
}

func (m *Model) serving(ctx context.Context) (Served, error) {
	if !m.IsMerged() {
		s, _, err := m.home(ctx)
		if err != nil {
			return Served{}, err
		}
		if served := s.serving.Load(); served != nil {
			return *served, nil
		}
		return Served{}, ErrNotHome
	}
	if m.use.touch(); m.parts().lag() == 0 {
		m.awaitMerge(ctx)
	}
	if merged := m.merged.Load(); merged != nil {
		return merged.Served, nil
	}
	merged, err := m.loadMerged(ctx)
	return merged.Served, err
}

// Latest is Serving, but with the merge of every site that has pushed so far.
func (m *Model) Latest(ctx context.Context) (*accrete.Model, error) {
	if m.parts().lag() > 0 {
		return m.Serving(ctx)
	}
	if err := m.merge(ctx); err != nil {
		return nil, err
	}
	merged, err := m.loadMerged(ctx)
	return merged.Model, err
}

// catchUp returns the first shard once it has applied all that is in its log now.
func (m *Model) catchUp(ctx context.Context) (*shard, error) {
	s, _, err := m.home(ctx)
	if err != nil {
		return nil, err
	}
	end, err := m.node.logOf(&m.def).end(ctx)
	for pause := time.Millisecond; err == nil && s.currentProgress().Position < end; pause = min(2*pause, jet.Tick/20) {
		if !jet.Sleep(ctx, pause) || s.hasStopped() {
			return nil, errors.New("the model has not caught up with its log; try again")
		}
	}
	return s, err
}
