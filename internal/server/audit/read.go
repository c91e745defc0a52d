package audit

import (
	"context"
	"encoding/json"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A Query picks a page of the log.
type Query struct {
	Model string // or empty for all
	Since time.Time
	After Position
	Limit int

	// Keep, if set, says whether the reader may see an event, and may change it.
	Keep func(*Event) bool
}

// A Page is some events, in the order in which they were stored.
type Page struct {
	Events []Event `json:"events"`
	Next   string  `json:"next" doc:"Give it as after, for the next page or to follow the log"`
	More   bool    `json:"more" doc:"The log goes on, even if this page is short"`
}

const (
	mostScanned   = 32 << 20 // bytes for one page, as one model's sums lie among all the others
	fetchedAtOnce = 64
)

// Read returns a page. It has this node's latest sums, and those of others up to their last period.
func (l *Log) Read(ctx context.Context, q Query) (Page, error) {
	brief, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_ = l.flush(brief) // what is stored can be read all the same
	stream, err := l.open(ctx)
	if err != nil {
		return Page{}, err
	}
	consumer, err := stream.CreateConsumer(ctx, q.consumer())
	if err != nil {
		return Page{}, err
	}
	defer func() { _ = stream.DeleteConsumer(ctx, consumer.CachedInfo().Name) }() // or it expires

	page := Page{Events: []Event{}, Next: q.After.String(), More: consumer.CachedInfo().NumPending > 0}
	for scanned := 0; page.More && scanned < mostScanned; {
		batch, err := consumer.FetchNoWait(fetchedAtOnce)
		if err != nil {
			return Page{}, err
		}
		before := scanned
		for m := range batch.Messages() {
			if full, err := page.add(m, &q); full || err != nil {
				return page, err
			}
			scanned += len(m.Data())
		}
		if scanned == before { // the rest was trimmed, or is slow to come
			return page, batch.Error()
		}
	}
	return page, nil
}

func (q *Query) consumer() jetstream.ConsumerConfig {
	c := jetstream.ConsumerConfig{
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: time.Minute,
	}
	if q.Model != "" {
		c.FilterSubjects = []string{changeSubject(q.Model), sumsSubject, deniedSubject}
	}
	if q.After.sequence > 0 {
		c.DeliverPolicy, c.OptStartSeq = jetstream.DeliverByStartSequencePolicy, q.After.sequence
	} else if q.Since.Unix() > 0 {
		const skew = time.Minute // between a node's clock and that of NATS
		c.DeliverPolicy, c.OptStartTime = jetstream.DeliverByStartTimePolicy, new(q.Since.Add(-skew))
	}
	return c
}

// add takes the wanted events of a message, and reports whether one did not fit.
func (p *Page) add(m jetstream.Msg, q *Query) (full bool, err error) {
	var events []Event
	meta, err := m.Metadata()
	if err == nil {
		err = json.Unmarshal(m.Data(), &events)
	}
	if err != nil {
		return false, err
	}
	for i, e := range events {
		at := Position{meta.Sequence.Stream, i}
		if at.sequence == q.After.sequence && i <= q.After.index {
			continue
		}
		if e.ID = at.String(); q.wants(&e) {
			if len(p.Events) == q.Limit {
				return true, nil
			}
			p.Events = append(p.Events, e)
		}
		p.Next = e.ID
	}
	p.More = meta.NumPending > 0
	return false, nil
}

func (q *Query) wants(e *Event) bool {
	last := e.Time
	if e.Until != nil {
		last = *e.Until
	}
	return (q.Model == "" || e.Model == q.Model) && !last.Before(q.Since) && (q.Keep == nil || q.Keep(e))
}
