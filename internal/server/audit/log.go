// Package audit keeps a record of which token did what, in a NATS stream that all nodes share.
// docs/access.md is its manual.
package audit

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete/internal/cluster"
)

// A message is a JSON array of events. A model's changes have a subject of their own, and stay
// for good. The sums of all models share a message, so that a period costs one disk sync.
const (
	streamName     = "accrete-audit"
	changeSubjects = "accrete.audit.change." // and the model's name in hexadecimal, after an x
	sumsSubject    = "accrete.audit.sums"
	deniedSubject  = "accrete.audit.denied"
)

func changeSubject(model string) string {
	return changeSubjects + "x" + hex.EncodeToString([]byte(model))
}

const (
	period = time.Minute // over which requests are summed

	// In a period, so many denials are recorded singly for each token, and for all unknown ones
	// together. The rest are summed, so that a flood can neither fill the disk nor keep it syncing.
	singleDenials = 20

	mostSums   = 20_000 // in a period, past which they lose their models, whose names a caller can make up
	sumsAtOnce = 500    // in a message, which must stay under NATS's 1 MiB
	mostUnsent = 10_000 // events that wait in memory for the store

	patience = 2 * time.Second // for the store, while a request waits
)

// A Log is one node's handle on the audit log. It is safe for concurrent use.
type Log struct {
	node *cluster.Node
	log  *slog.Logger
	size int64

	opened   atomic.Bool // the stream is known to exist
	flushing sync.Mutex

	mu      sync.Mutex
	sums    map[Event]*Event // by what their requests have in common
	denials map[string]int   // in this period, by token
	unsent  []message
	waiting int // events in unsent, or being sent from there
	dropped int64
}

type message struct {
	id, subject string // NATS drops a repeat of the id
	events      []Event
}

// Open returns the log, which it serves until the node closes. Once the stream is past
// size bytes, its oldest sums and denials go.
func Open(node *cluster.Node, size int64, log *slog.Logger) *Log {
	l := &Log{node: node, log: log, size: size, sums: map[Event]*Event{}, denials: map[string]int{}}
	node.Every(period, "write the audit log", l.endPeriod)
	node.AtClose(func(ctx context.Context) {
		if err := l.flush(ctx); err != nil {
			log.Error("the audit log has lost events", "error", err)
		}
	})
	return l
}

// Record stores an event before it returns. If the store is full or away, the event goes to the
// server's own log and waits in memory, so that no request fails for that.
func (l *Log) Record(ctx context.Context, e Event) {
	subject := changeSubject(e.Model)
	if e.Outcome == Denied {
		if subject = deniedSubject; !l.takeDenial(e.Token) {
			l.Add(Event{Token: e.Token, From: e.From, Action: e.Action, Outcome: Denied, Status: e.Status})
			return
		}
	}
	e.Time, e.Node = time.Now().UTC(), l.node.Name()
	m := message{rand.Text(), subject, []Event{e}}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	if err := l.send(ctx, m); err != nil {
		text, _ := json.Marshal(e) // it holds only text, numbers and times
		l.log.Warn("cannot store an audit event yet", "event", string(text), "error", err)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.queue(m)
	}
}

func (l *Log) takeDenial(token string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.denials[token]++
	return l.denials[token] <= singleDenials
}

// Add counts a request in the sum of those like it, which is stored when the period ends.
func (l *Log) Add(e Event) {
	now := time.Now().UTC()
	key := Event{Token: e.Token, Action: e.Action, Outcome: e.Outcome, Status: e.Status, Model: e.Model}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.sums[key] == nil && len(l.sums) >= mostSums {
		key.Model = ""
	}
	sum := l.sums[key]
	if sum == nil {
		sum = new(key)
		sum.Time, sum.From, sum.Node, l.sums[key] = now, e.From, l.node.Name(), sum
	}
	if sum.From != e.From {
		sum.From = ""
	}
	sum.Until, sum.Requests, sum.Rows = &now, sum.Requests+1, sum.Rows+e.Rows
}

// queue needs the lock. Sums and denials get half of the room, so that they cannot crowd out a change.
func (l *Log) queue(m message) {
	room := mostUnsent
	if m.subject == sumsSubject || m.subject == deniedSubject {
		room /= 2
	}
	if l.waiting+len(m.events) > room {
		l.dropped += int64(len(m.events))
		return
	}
	l.unsent, l.waiting = append(l.unsent, m), l.waiting+len(m.events)
}

// Backlog returns how many events wait for the store, and how many were lost as too many did.
func (l *Log) Backlog() (waiting int, dropped int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.waiting, l.dropped
}

func (l *Log) endPeriod(ctx context.Context) error {
	l.mu.Lock()
	clear(l.denials)
	l.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, period/2)
	defer cancel()
	return errors.Join(l.flush(ctx), l.trim(ctx))
}

// flush stores the events that have waited, and the sums so far.
func (l *Log) flush(ctx context.Context) (err error) {
	l.flushing.Lock()
	defer l.flushing.Unlock()
	l.mu.Lock()
	due, sums := l.unsent, slices.Collect(maps.Values(l.sums))
	l.unsent, l.sums = nil, map[Event]*Event{}
	l.mu.Unlock()

	old := len(due)
	slices.SortFunc(sums, func(a, b *Event) int { return a.Time.Compare(b.Time) })
	for chunk := range slices.Chunk(sums, sumsAtOnce) {
		m := message{id: rand.Text(), subject: sumsSubject}
		for _, sum := range chunk {
			m.events = append(m.events, *sum)
		}
		due = append(due, m)
	}
	for i, m := range due {
		if err == nil {
			err = l.send(ctx, m)
		}
		l.mu.Lock()
		if i < old {
			l.waiting -= len(m.events)
		}
		if err != nil {
			l.queue(m)
		}
		l.mu.Unlock()
	}
	return err
}

func (l *Log) send(ctx context.Context, m message) error {
	data, err := json.Marshal(m.events)
	if err == nil && !l.opened.Load() {
		_, err = l.open(ctx)
	}
	if err == nil {
		err = l.node.Publish(ctx, m.subject, m.id, data)
	}
	l.opened.Store(err == nil)
	return err
}

// open is put off until the stream is needed, so that a full store cannot keep a node from starting.
func (l *Log) open(ctx context.Context) (jetstream.Stream, error) {
	return l.node.OpenStream(ctx, jetstream.StreamConfig{Name: streamName, Subjects: []string{"accrete.audit.>"}})
}

// trim drops the oldest tenth of the sums and denials if the stream is too large. NATS's own
// limit would drop changes too, and sets its bytes aside from the start.
func (l *Log) trim(ctx context.Context) error {
	if !l.node.IsFirst() {
		return nil
	}
	stream, err := l.open(ctx)
	if err != nil || int64(stream.CachedInfo().State.Bytes) <= l.size {
		return err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter("accrete.audit.*"))
	if err != nil {
		return err
	}
	for subject, messages := range info.State.Subjects {
		keep := jetstream.WithPurgeKeep(max(1, messages*9/10))
		err = errors.Join(err, stream.Purge(ctx, jetstream.WithPurgeSubject(subject), keep))
	}
	return err
}
