package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/refusal"
)

// A Node is one process's part in the cluster. It is safe for concurrent use.
type Node struct {
	id     string
	config Config
	link   *jet.Link
	store  *store
	files  *jet.Files
	lease  *jet.Lease

	folders   *folders
	transfers chan struct{} // holds a value for each under way
	listed    atomic.Pointer[catalog]

	models atomic.Pointer[map[string]*Model] // by name; replaced, never changed

	answer   atomic.Pointer[Answerer]
	observer atomic.Pointer[Observer]

	// life ends when the node begins to close.
	life context.Context
	end  context.CancelFunc
	jobs sync.WaitGroup

	creating    sync.Mutex
	reconciling sync.Mutex   // held for a whole look at the shared state
	looked      atomic.Int64 // when the last complete look began, since started
	started     time.Time
	live        []string // the nodes at the last look, which reconciling guards with the next three
	membership  int      // counts the changes in them
	adopted     *catalog
	watchers    idleWatchers
	upkeeps     atomic.Int64      // under way
	mu          sync.Mutex        // guards shards
	shards      map[string]*shard // by shardKey
}

// An Observer is told how long each checkpoint and each merge took.
type Observer func(work string, took time.Duration)

// Open joins the cluster, and starts to learn this node's share of the models.
func Open(ctx context.Context, config Config) (*Node, error) {
	host, _ := os.Hostname() // the name is only shown
	config.Name = cmp.Or(config.Name, host, "accrete")
	n := &Node{id: jet.NewID(), config: config.WithDefaults(), shards: map[string]*shard{}, started: time.Now()}
	n.models.Store(new(map[string]*Model))
	n.life, n.end = context.WithCancel(context.Background())
	var err error
	if n.link, err = jet.Connect(ctx, n.config.server()); err != nil {
		return nil, err
	}
	n.folders, n.transfers = newFolders(&n.config), make(chan struct{}, mostTransfers)
	if err := n.join(ctx); err != nil {
		n.end()
		n.folders.close()
		n.link.Close()
		return nil, err
	}
	n.every(n.lease.Period(), "renew the lease", n.beat)
	n.every(jet.Tick, "read the shared state", n.reconcile)
	n.every(logsEvery, "look at the logs of idle models", n.checkIdleLogs)
	n.every(sweepEvery, "remove unused data", func(ctx context.Context) error { return n.sweep(ctx, sweepEvery) })
	n.every(2*jet.Tick, "look for purged records", n.store.Prune)
	n.every(jet.Tick, "take new data", n.link.Room.Watch)
	return n, nil
}

// storageFault returns the reason why no new data is taken, if there is one.
func (n *Node) storageFault() error { return n.link.Room.Full() }

// Health returns the reason why the node cannot take every request, if there is one.
// With [ErrFull] it still predicts.
func (n *Node) Health() error {
	if !n.isReconciled() {
		return errors.New("this node cannot reach NATS; use another, or try again shortly")
	}
	return n.storageFault()
}

func (n *Node) join(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if err := n.link.CheckJetStream(ctx); err != nil {
		return err
	}
	// A NATS cluster that is full answers nothing until something is deleted.
	silent := time.AfterFunc(2*jet.CallTimeout, func() { n.link.Room.Release(ctx) })
	n.store, err = openStore(ctx, n.link)
	if silent.Stop(); err != nil {
		return fmt.Errorf("cannot open the shared state: %w", err)
	}
	if n.files, err = jet.OpenFiles(ctx, n.link); err != nil {
		return fmt.Errorf("cannot open the object store: %w", err)
	}
	if n.lease, err = jet.OpenLease(ctx, n.link, n.id, n.config.Lease); err != nil {
		return fmt.Errorf("cannot open the leases: %w", err)
	}
	if err := errors.Join(n.link.OpenStream(ctx, deadLetters), n.listen()); err != nil {
		return err
	}
	_ = n.link.Room.Check(ctx) // a full node starts all the same
	if n.link.IsLone() {       // nobody else can be writing
		if err := n.sweep(ctx, 0); err != nil {
			n.config.Log.Warn("cannot remove unused data", "error", err)
		}
	}
	return jet.Retry(ctx, func() error {
		if err := n.beat(ctx); err != nil && !errors.Is(err, refusal.ErrFull) {
			return err
		}
		return n.reconcile(ctx)
	})
}

// every runs a job in the background until the node closes, and logs when it starts
// and stops failing.
func (n *Node) every(period time.Duration, what string, job func(context.Context) error) {
	n.jobs.Go(func() {
		for failing, pause := false, period; jet.Sleep(n.life, pause); {
			err := job(n.life)
			if pause = period; err != nil {
				pause = min(period, max(jet.Tick/2, period/8))
			}
			switch {
			case n.life.Err() != nil:
			case err != nil && !failing:
				n.config.Log.Warn("cannot "+what, "error", err)
			case err == nil && failing:
				n.config.Log.Info("can " + what + " again")
			}
			failing = err != nil
		}
	})
}

// Observe sets the node's observer.
func (n *Node) Observe(o Observer) { n.observer.Store(&o) }

func (n *Node) observe(work string, start time.Time) {
	if o := n.observer.Load(); o != nil {
		(*o)(work, time.Since(start))
	}
}

// isReconciled reports whether the node holds its lease, and has seen the shared state
// since it gained it. Until then, its shards may belong to another.
func (n *Node) isReconciled() bool {
	return n.lease.HeldBefore(n.started.Add(time.Duration(n.looked.Load())))
}

// Close stores a checkpoint of each shard, and leaves the cluster. If ctx is done
// first, it loses nothing, but the next owners have more to replay.
func (n *Node) Close(ctx context.Context) error {
	n.end()
	n.jobs.Wait()
	n.reconciling.Lock()
	defer n.reconciling.Unlock()
	defer n.link.Close()
	defer n.folders.close()
	shards := n.localShards()
	for _, s := range shards {
		s.stop(errHandover)
	}
	for _, s := range shards {
		select {
		case <-s.stopped:
		case <-ctx.Done():
			return fmt.Errorf("stopped before the last checkpoints were stored: %w", ctx.Err())
		}
	}
	return n.lease.GiveUp(ctx)
}
