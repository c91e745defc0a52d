package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/accrete/internal/cluster"
)

// A reader hands one topic to one model. Only show and stop are for other goroutines.
type reader struct {
	job
	service  *Service
	settings cluster.Topics
	topic    string
	log      *slog.Logger

	stop  context.CancelFunc
	views chan *view // holds the latest

	view    *view            // the latest that had any partitions
	offsets map[string]int64 // the next of each feed, where that is known
	dirty   int64            // cells that were taken as missing

	unseen, fault error     // of the last look, and of the last attempt to read
	failing       time.Time // since when there has been either
	backoff       time.Duration
	reported      cluster.Reading
	reportedAt    time.Time
	commitFails   bool
}

func (s *Service) startReader(ctx context.Context, j job, attached *cluster.Attachment) *reader {
	reading := attached.Readings[j.role]
	r := &reader{
		job: j, service: s, settings: attached.Topics, topic: attached.Topics.Inputs()[j.role], views: make(chan *view, 1),
		view: new(view), offsets: map[string]int64{}, dirty: reading.DirtyCells, reported: reading,
	}
	maps.Copy(r.offsets, reading.Offsets)
	r.log = s.config.Log.With("model", j.model.Name(), "topic", r.topic)
	ctx, r.stop = context.WithCancel(ctx)
	s.running.Go(func() { r.run(ctx) })
	return r
}

func (r *reader) show(v *view) {
	select {
	case <-r.views:
	default:
	}
	r.views <- v
}

func (r *reader) see(v *view) {
	if r.unseen = v.err; len(v.partitions) > 0 {
		r.view = v
	}
}

func (r *reader) periods(n int) time.Duration { return time.Duration(n) * r.service.config.Period }

// feedName has the topic's id, so that one that is made anew is read from its start.
func feedName(role cluster.Role, topic string, v *view, partition int32) string {
	return fmt.Sprintf("%s/%s/%x/%d", role, topic, v.id, partition)
}

func (r *reader) feed(partition int32) string { return feedName(r.role, r.topic, r.view, partition) }

// position returns the next offset to read in a partition.
func (r *reader) position(partition int32) int64 {
	if offset, known := r.offsets[r.feed(partition)]; known {
		return offset
	}
	return r.view.partitions[partition].start
}

func (r *reader) hasWork() bool {
	for p, b := range r.view.partitions {
		if r.position(p) != b.end {
			return true
		}
	}
	return false
}

func (r *reader) run(ctx context.Context) {
	for retryAt := time.Now(); ; r.report(ctx) {
		select {
		case <-ctx.Done():
			return
		case v := <-r.views:
			r.see(v)
		}
		switch {
		case !r.hasWork():
			r.fault = nil
		case time.Now().After(retryAt):
			if r.fault = r.read(ctx); r.fault != nil {
				r.log.Debug("will read the topic again", "error", r.fault)
				r.backoff = min(2*r.backoff+r.periods(1), r.periods(backoffPeriods))
				retryAt = time.Now().Add(r.backoff - r.periods(1))
			}
		}
	}
}

// read goes on from where the model is, until the topic falls idle or anything fails.
func (r *reader) read(ctx context.Context) error {
	if err := r.resume(ctx); err != nil || !r.hasWork() {
		return err
	}
	c, err := r.service.newConsumer(r.topic, r.view, r.position)
	if err != nil {
		return err
	}
	defer c.client.Close()
	var waiting []*record
	for active := time.Now(); err == nil && time.Since(active) < r.periods(idlePeriods); r.report(ctx) {
		var batch []*kgo.Record
		batch, err = c.next(ctx, r.periods(1))
		paused := len(batch) == 0 && len(waiting) > 0 && time.Since(active) >= r.periods(pausePeriods)
		if err == nil && (len(batch) > 0 || paused) {
			waiting, err = r.take(ctx, waiting, batch, paused)
			active = time.Now()
		}
		if err == nil {
			err = r.seeWhileReading(c)
		}
	}
	if loss, ok := errors.AsType[*kgo.ErrDataLoss](err); ok && loss.ResetTo < r.position(loss.Partition) {
		return r.jump(ctx, loss.Partition, loss.ResetTo)
	}
	return err
}

// seeWhileReading changes views only within one topic, as batches are named by the view.
func (r *reader) seeWhileReading(c *consumer) (err error) {
	select {
	case v := <-r.views:
		if err = c.see(v); err == nil {
			r.see(v)
		}
	default:
	}
	return err
}

// resume brings the offsets in line with the model's, and then with what the topic still has.
func (r *reader) resume(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	if home, err := r.model.Home(ctx); err != nil || home != "" {
		return cmp.Or(err, cluster.ErrNotHome)
	}
	stored, err := r.model.Cursors(ctx)
	if err != nil {
		return err
	}
	v := r.service.look(ctx, r.topic)[r.topic] // only now, or the model could be ahead of it
	if r.see(v); r.view != v {
		return v.err
	}
	for p, b := range v.partitions {
		feed := r.feed(p)
		if offset, known := stored[feed]; known && offset < r.offsets[feed] { // it is to start at the latest
			err = r.model.Skip(ctx, &cluster.Batch{Cursors: []cluster.Cursor{{Feed: feed, From: offset, To: r.offsets[feed]}}})
		} else if known {
			r.offsets[feed] = offset
		}
		at := r.position(p)
		if r.offsets[feed] = at; err == nil && (at < b.start || at > b.end) {
			err = r.jump(ctx, p, min(max(at, b.start), b.end))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// jump goes to another offset because the brokers have lost records, and says so in a dead letter.
func (r *reader) jump(ctx context.Context, partition int32, to int64) error {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	from := r.position(partition)
	notice := &record{Record: &kgo.Record{Topic: r.topic, Partition: partition, Offset: min(from, to)}}
	notice.fault = fmt.Errorf("offsets %d to %d were deleted before they were read; keep the topic's records for longer",
		from, to-1)
	if to < from {
		notice.fault = fmt.Errorf("the partition was cut back from offset %d to %d, and records written since then "+
			"may have been missed; turn off unclean leader election", from, to)
		r.offsets[r.feed(partition)] = to
		if err := r.save(ctx, r.reading()); err != nil { // or the offset there would be taken up again
			return err
		}
	}
	r.log.Warn("records are missing", "partition", partition, "reason", notice.fault)
	return r.skip(ctx, &cluster.Batch{
		Cursors: []cluster.Cursor{{Feed: r.feed(partition), From: from, To: to}}, Dead: 1,
		Publish: func(ctx context.Context) error { return r.sendDeadLetters(ctx, notice) },
	})
}

func (r *reader) skip(ctx context.Context, b *cluster.Batch) error {
	return r.advance(b, r.model.Skip(ctx, b))
}

// advance moves the offsets past a batch, unless storing it failed with the error that it returns.
func (r *reader) advance(b *cluster.Batch, err error) error {
	if err != nil {
		return err
	}
	for _, c := range b.Cursors {
		r.offsets[c.Feed] = c.To
	}
	r.fault, r.backoff = nil, 0
	return nil
}
