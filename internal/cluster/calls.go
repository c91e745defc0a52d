package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"example.com/accrete/internal/cluster/internal/jet"
)

// An Answerer handles a request that another node has passed to this one.
type Answerer func(ctx context.Context, request []byte) []byte

// Answer sets the node's answerer.
func (n *Node) Answer(a Answerer) { n.answer.Store(&a) }

// The last tokens of a node's subjects.
const (
	askToken  = ".ask"
	tellToken = ".tell"
)

func (n *Node) listen() error {
	type unfinished struct {
		jet.Assembly
		began time.Time
	}
	requests := map[string]*unfinished{} // by reply subject; one goroutine calls the handler
	asked, err := n.link.Conn.Subscribe(nodeSubjects+n.id+askToken, func(m *nats.Msg) {
		r := requests[m.Reply]
		if r == nil {
			r = &unfinished{began: time.Now()}
			requests[m.Reply] = r
		}
		if r.Add(m.Header, m.Data) {
			delete(requests, m.Reply)
			go n.reply(m.Reply, r.Data)
		}
		for subject, r := range requests {
			if time.Since(r.began) > jet.TransferTimeout {
				delete(requests, subject)
			}
		}
	})
	if err != nil {
		return err
	}
	_, err = n.link.Conn.Subscribe(nodeSubjects+n.id+tellToken, func(m *nats.Msg) {
		go func() {
			n.refresh(n.life, string(m.Data))
			_ = m.Respond(nil) // the sender does not depend on it
		}()
	})
	return errors.Join(err, asked.SetPendingLimits(-1, -1))
}

func (n *Node) reply(subject string, request []byte) {
	var reply []byte // empty says that the request was not taken
	if answer := n.answer.Load(); answer != nil && n.life.Err() == nil {
		reply = (*answer)(n.life, request)
	}
	_ = n.link.Send(subject, "", reply) // the asker times out
}

// sendAgain is the remedy for a request whose fate is unknown.
const sendAgain = "send it again with the same Idempotency-Key"

var errSilent = errors.New("the model's node did not answer, so the request may or may not be applied; " + sendAgain)

// Ask passes a request to another node's [Answerer]. It gives [ErrNotHome] if the
// request surely did not reach one, or if the answer is empty.
func (n *Node) Ask(ctx context.Context, node string, request []byte) ([]byte, error) {
	inbox, err := n.link.Conn.SubscribeSync(n.link.Conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = inbox.Unsubscribe() }() // a closed connection has dropped it
	unlimited := inbox.SetPendingLimits(-1, -1)
	if unlimited != nil || n.link.Send(nodeSubjects+node+askToken, inbox.Subject, request) != nil {
		return nil, errSilent
	}
	var reply jet.Assembly
	for ctx.Err() == nil && n.isLive(node) {
		switch m, err := inbox.NextMsg(jet.Tick); {
		case errors.Is(err, nats.ErrTimeout):
		case errors.Is(err, nats.ErrNoResponders):
			return nil, ErrNotHome
		case err != nil:
			return nil, errSilent
		case !reply.Add(m.Header, m.Data):
		case len(reply.Data) == 0:
			return nil, ErrNotHome
		default:
			return reply.Data, nil
		}
	}
	return nil, errSilent
}

func (n *Node) isLive(node string) bool { return slices.Contains(n.lease.LiveNodes(), node) }

// tellAll has every node look at the shared state now, and load a model's latest
// merge if one is named. A node that misses it does so within a tick anyway.
func (n *Node) tellAll(ctx context.Context, model string) {
	var told sync.WaitGroup
	for _, node := range n.lease.LiveNodes() {
		if node != n.id {
			told.Go(func() {
				_ = jet.Call(ctx, func(ctx context.Context) error {
					_, err := n.link.Conn.RequestWithContext(ctx, nodeSubjects+node+tellToken, []byte(model))
					return err
				})
			})
		}
	}
	told.Wait()
	n.refresh(ctx, model) // last, so that it sees which shards the others took
}

func (n *Node) refresh(ctx context.Context, model string) {
	ctx, cancel := context.WithTimeout(ctx, jet.TransferTimeout)
	defer cancel()
	_ = n.reconcile(ctx) // the timer tries again, and logs
	if m := (*n.models.Load())[model]; m != nil && m.merged.Load() != nil {
		_, _ = m.loadMerged(ctx) // as does upkeep
	}
}
