package cluster

import (
	"context"
	"encoding/json"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete/internal/cluster/internal/jet"
)

// This file is what a node lends to the services beside it, such as the audit log and alerts.

// Name returns what people call the node.
func (n *Node) Name() string { return n.config.Name }

// ID tells the node from every other, and from its own earlier runs.
func (n *Node) ID() string { return n.id }

// IsLive reports whether the node with an id holds its lease.
func (n *Node) IsLive(id string) bool { return n.isLive(id) }

// IsFirst reports whether this node should do the work that one does for all. For a moment
// after nodes come or go, two may think so, or none.
func (n *Node) IsFirst() bool {
	live := n.lease.LiveNodes()
	return n.link.IsLone() || n.isReconciled() && len(live) > 0 && live[0] == n.id
}

// Every runs a job in the background until the node closes, and logs that it cannot do what it should.
func (n *Node) Every(period time.Duration, what string, job func(context.Context) error) {
	n.every(period, what, job)
}

// AtClose runs a brief job when the node closes, while it can still reach NATS.
func (n *Node) AtClose(job func(context.Context)) {
	n.jobs.Go(func() {
		<-n.life.Done()
		ctx, cancel := context.WithTimeout(context.Background(), jet.CallTimeout)
		defer cancel()
		job(ctx)
	})
}

// OpenStream returns a stream, which it creates if need be.
func (n *Node) OpenStream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	if stream, err := n.link.JS.Stream(ctx, config.Name); err == nil {
		return stream, nil
	}
	if err := n.link.OpenStream(ctx, config); err != nil {
		return nil, err
	}
	return n.link.JS.Stream(ctx, config.Name)
}

// Publish stores a message in its stream, unless that has lately had one with this id. It is
// for small ones, which may use the room that is closed to new rows.
func (n *Node) Publish(ctx context.Context, subject, id string, data []byte) error {
	if err := n.link.Room.Fit(ctx, len(data)); err != nil {
		return err
	}
	_, err := n.link.Publish(ctx, &nats.Msg{Subject: subject, Data: data}, jetstream.WithMsgID(id))
	return err
}

// AlertRecords returns this node's copy of what all nodes keep about alerts, by key.
func (n *Node) AlertRecords() map[string]json.RawMessage { return n.store.alerts.All() }

// SetAlertRecord replaces one of those, or deletes it if the value is nil.
func (n *Node) SetAlertRecord(ctx context.Context, key string, value json.RawMessage) error {
	ctx, cancel := context.WithTimeout(ctx, jet.CallTimeout)
	defer cancel()
	if value == nil {
		return n.store.alerts.Delete(ctx, key, always)
	}
	return n.store.alerts.Update(ctx, key, func(old *json.RawMessage) error {
		*old = value
		return nil
	})
}

// Known returns the model with this name if the node has heard of it, and else nil. It asks nobody.
func (n *Node) Known(name string) *Model { return (*n.models.Load())[name] }

// ID tells the model from others that have had its name.
func (m *Model) ID() string { return m.def.ID }

// Family returns the names of the models that learn from the model's log, itself included.
func (m *Model) Family() (names []string) {
	for _, def := range m.node.readersOf(m.def.Log) {
		names = append(names, def.Name)
	}
	return names
}
