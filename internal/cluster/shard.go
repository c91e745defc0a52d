package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/internal/cluster/refusal"
)

// A shardRecord says who learns a shard, and where its checkpoint is.
type shardRecord struct {
	Owner string `json:"owner"` // a node's id, or empty
	Epoch int    `json:"epoch"` // rises with each new owner, and fences off the old

	// Unloaded says that its last owner found it idle, and had learned all of its log.
	Unloaded bool `json:"unloaded,omitempty"`

	File    string   `json:"file"`
	Learner string   `json:"learner"`
	Target  string   `json:"target"`
	Ignore  []string `json:"ignore,omitempty"`
	progress
	Scores
	Symptoms   Symptoms     `json:"symptoms,omitzero"`
	Forgetting forgetReport `json:"forgetting,omitzero"` // the latest

	Journal journalRecord `json:"journal,omitzero"`
	Lacks   ledger.Spans  `json:"lacks,omitempty"` // as in its ledger
}

func (r *shardRecord) describe(model *accrete.Model) {
	s := model.Summary()
	r.Learner, r.Target = s.Learner, s.Spec.Target
	r.update(model, &s)
	r.Ignore, r.Symptoms = s.Spec.Ignore, symptomsOf(model)
}

// A progress is how far a shard has got.
type progress struct {
	Position uint64 `json:"position"`
	lineage
	Corrected uint64 `json:"corrected,omitempty"` // as in its state, as is Taken
	Rows      int64  `json:"rows"`
	Taken     int64  `json:"taken,omitempty"`
	Counts    Counts `json:"counts"`
	Error     string `json:"error,omitempty"`
	Activity

	Due ledger.Time `json:"due,omitempty"` // when it has work to do even if no entry comes
}

func (p progress) hasRows() bool { return p.Rows > 0 || p.Taken > 0 }

func shardKey(model string, shard int) string { return model + "." + strconv.Itoa(shard) }

// A shard is the learning of one shard by this node, during one epoch.
type shard struct {
	node  *Node
	def   *definition
	index int
	epoch int
	log   *slog.Logger

	stop    context.CancelCauseFunc
	stopped chan struct{}

	// Set once the shard has caught up with what the log held when it started.
	serving atomic.Pointer[Served]

	// turn holds a value while somebody uses current, which is nil unless it is loaded.
	turn    chan struct{}
	current *checkpointer

	use     *use         // of its model
	leaving atomic.Bool  // it is being unloaded
	size    atomic.Int64 // in memory, at its last checkpoint

	mu       sync.Mutex
	progress progress
	arrivals []Arrival
	waiters  map[string]waiter // by request

	standby  standby
	poisoned map[uint64]error // the entries at which learning panicked, by sequence
}

// A waiter is a request that this node has put in the log.
type waiter struct {
	entry *entry
	model *accrete.Model // for which its rows were parsed
	done  chan<- result
}

type result struct {
	Outcome
	err error
}

// The reasons for stopping a shard.
var (
	errHandover = errors.New("the shard is moving to another node; try again")
	errFenced   = refusal.Conflict("the shard has passed to another node")
)

func (s *shard) key() string { return shardKey(s.def.ID, s.index) }

// run learns until the shard is stopped, going back to the checkpoint after a fault.
func (s *shard) run(ctx context.Context) {
	defer close(s.stopped)
	for ctx.Err() == nil {
		err := s.follow(ctx)
		switch {
		case errors.Is(err, errFenced):
			s.log.Warn("another node has taken the shard")
			s.stop(err)
		case err != nil && ctx.Err() == nil:
			s.report(func(p *progress) { p.Error = err.Error() })
			s.log.Error("cannot learn the shard", "error", err)
			jet.Sleep(ctx, 2*jet.Tick)
		}
	}
}

// follow loads the checkpoint and applies the log from there.
func (s *shard) follow(ctx context.Context) error {
	log := s.node.logOf(s.def)
	c, err := s.load(ctx)
	if err != nil {
		return err
	}
	s.holding(func() { s.current = c })
	defer s.holding(func() {
		c.ledger.Close()
		s.current = nil
	})
	s.publish(c)
	end, err := log.end(ctx)
	if err != nil {
		return err
	}
	r := reader{log: log, position: c.position}
	defer r.close()
	defer s.serving.Store(nil)
	for ctx.Err() == nil {
		if r.position >= end {
			s.serve(c, c.model)
		}
		e, err := r.next(ctx)
		if err != nil {
			s.report(func(p *progress) { p.Error = err.Error() })
			jet.Sleep(ctx, jet.Tick/2)
			continue
		}
		if s.holding(func() { err = s.step(ctx, c, e) }); err != nil {
			return err
		}
	}
	s.serving.Store(nil)
	if errors.Is(context.Cause(ctx), errHandover) {
		s.holding(func() { c.handOver(context.WithoutCancel(ctx)) })
	}
	return nil
}

func (s *shard) holding(do func()) {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	do()
}

// serve has the state's model answer, or a copy of it.
func (s *shard) serve(c *checkpointer, model *accrete.Model) {
	if now := s.serving.Load(); now == nil || now.Model != model {
		s.serving.Store(&Served{model, s.def.generation(c.state.progress())})
	}
}

// publish shows a state that has just been loaded or stored.
func (s *shard) publish(c *checkpointer) {
	s.size.Store(1 + c.model.Summary().Bytes)
	s.report(func(p *progress) { *p, s.arrivals = c.progress(), c.activity.arrivals })
}

// step takes the next entry, or nil if the log is idle.
func (s *shard) step(ctx context.Context, c *checkpointer, e *entry) error {
	if e == nil {
		s.report(func(p *progress) { p.Error = c.progress().Error })
		return c.saveIfDue(ctx, nil)
	}
	defer s.use.touch()
	if err := s.apply(ctx, c, e); err != nil {
		return err
	}
	return c.saveIfDue(ctx, e)
}

func (s *shard) apply(ctx context.Context, c *checkpointer, e *entry) error {
	if e.Operation == opGap {
		if missing, err := c.confirmGap(ctx, e); err != nil || !missing {
			s.report(func(p *progress) { p.Position = c.position })
			return err
		}
	}
	s.report(func(*progress) {
		if w := s.waiters[e.Request]; w.model == c.model {
			e.parsed, e.ids = w.entry.parsed, w.entry.ids
		}
	})
	if s.serving.Load() != nil {
		s.serve(c, cmp.Or(s.standby.copyFor(c.model, e), c.model))
	}
	start := time.Now()
	outcome, err := s.applySafely(c, e)
	s.standby.learned(e, time.Since(start))
	switch {
	case err != nil && !refusal.Is(err):
		return err
	case c.forgetting != nil:
		if err := c.finishForgetting(ctx); err != nil {
			return err
		}
	case e.Operation == opRestore, e.Operation == opForget: // these have what must not be kept
	case errors.Is(err, ErrStaleCursor), e.Batch != nil && e.Model == s.def.ID: // the feed sees to these
	case err != nil && (e.Request == "" || !errors.Is(err, errReusedKey)), e.Operation == opGap:
		if err != nil {
			c.countDead(1)
		}
		if err := s.sendDeadLetter(ctx, c.model, e, err); err != nil {
			return err
		}
	}
	if s.serving.Load() != nil {
		s.serve(c, c.model) // before the outcome is told
	}
	outcome.Rows, outcome.Goal = c.model.Rows(), c.model.Spec().Goal
	s.report(func(p *progress) {
		*p, s.arrivals = c.progress(), c.activity.arrivals
		if w, ok := s.waiters[e.Request]; ok {
			delete(s.waiters, e.Request)
			w.done <- result{outcome, err}
		}
	})
	return nil
}

// applySafely turns a panic into a fault. The state is then in doubt, but after the
// replay the same entry is refused, and no longer blocks the log.
func (s *shard) applySafely(c *checkpointer, e *entry) (_ Outcome, err error) {
	if err := s.poisoned[e.last]; err != nil {
		c.position = e.last
		return Outcome{}, refusal.Unfit("%v", err)
	}
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("learning panicked", "sequence", e.last, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("the learner failed on these rows (%v); please report it", cause)
			s.poisoned[e.last] = err
		}
	}()
	return c.apply(e)
}

func (s *shard) report(change func(*progress)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.progress)
}

func (s *shard) currentProgress() progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.progress
}

// submit appends an entry to the log, and waits until this shard has applied it.
func (s *shard) submit(ctx context.Context, e *entry) (Outcome, error) {
	done := make(chan result, 1)
	e.Request = jet.NewID()
	w := waiter{entry: e, done: done}
	if served := s.serving.Load(); served != nil {
		w.model = served.Model
	}
	s.report(func(*progress) { s.waiters[e.Request] = w })
	defer s.report(func(*progress) { delete(s.waiters, e.Request) })
	if err := s.node.logOf(s.def).append(ctx, e); err != nil {
		return Outcome{}, err
	}
	select {
	case r := <-done:
		return r.Outcome, r.err
	case <-s.stopped:
	case <-ctx.Done():
	}
	select {
	case r := <-done:
		return r.Outcome, r.err
	default:
		return Outcome{}, errors.New("the request is stored, but not yet applied; to learn its outcome, " + sendAgain)
	}
}

func (n *Node) startShard(m *Model, index, epoch int) *shard {
	def := &m.def
	ctx, stop := context.WithCancelCause(context.Background())
	s := &shard{
		node: n, def: def, index: index, epoch: epoch, log: n.config.Log.With("model", def.Name, "shard", index),
		stop: stop, stopped: make(chan struct{}), waiters: map[string]waiter{}, poisoned: map[uint64]error{},
		turn: make(chan struct{}, 1), use: &m.use,
		progress: n.store.shards.Get(shardKey(def.ID, index)).progress,
	}
	s.progress.Position = max(s.progress.Position, def.From) // a follower has nothing to read before that
	m.use.touch()
	go s.run(ctx)
	return s
}

func (s *shard) hasStopped() bool {
	select {
	case <-s.stopped:
		return true
	default:
		return false
	}
}
