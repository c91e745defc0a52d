package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// A batch costs one sync of the log, which these make small beside the learning.
	batchRecords = 1000
	batchBytes   = 1 << 20

	// A partition with this many bytes waiting is not fetched while another catches up.
	queueBytes = 256 << 10
	fetchBytes = 8 << 20 // from one broker at once

	// A partition that has records but sends none holds up the others for this long.
	patience = 2 * time.Second
)

var errTopicChanged = errors.New("the topic has new partitions, or has been made anew")

// A consumer fetches one topic, and merges its partitions by their records' timestamps. A backlog
// would otherwise be learned a partition at a time, as if its keys took turns in the world.
type consumer struct {
	client *kgo.Client
	topic  string
	id     [16]byte
	queues map[int32]*queue
}

// A queue is the records of one partition that have been fetched and not yet taken.
type queue struct {
	records      []*kgo.Record
	bytes        int
	fetched, end int64 // the next offset to come, and the last known end
	late         bool  // patience with it has run out
}

// isAwaited reports whether the queue's next record exists, but has yet to come.
func (q *queue) isAwaited() bool { return len(q.records) == 0 && q.fetched < q.end && !q.late }

func sizeOf(r *kgo.Record) int { return len(r.Key) + len(r.Value) + 64 }

func (s *Service) newConsumer(topic string, v *view, from func(partition int32) int64) (c *consumer, err error) {
	c = &consumer{topic: topic, id: v.id, queues: map[int32]*queue{}}
	offsets := map[int32]kgo.Offset{}
	for p, b := range v.partitions {
		c.queues[p], offsets[p] = &queue{fetched: from(p), end: b.end}, kgo.NoResetOffset().At(from(p))
	}
	c.client, err = s.newClient(
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{topic: offsets}), kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), // so that the offsets reach the end after a transaction
		kgo.FetchMaxWait(s.config.Period), kgo.FetchMaxBytes(fetchBytes), kgo.FetchMaxPartitionBytes(queueBytes))
	return c, err
}

// see takes note of the partitions' ends, or finds that the consumer is out of date.
func (c *consumer) see(v *view) error {
	for p, b := range v.partitions {
		q := c.queues[p]
		if q == nil || v.id != c.id {
			return errTopicChanged
		}
		q.end = max(q.end, b.end)
	}
	return nil
}

// next returns a batch, which is empty if nothing came within the wait.
func (c *consumer) next(ctx context.Context, wait time.Duration) ([]*kgo.Record, error) {
	if c.earliest() == nil {
		if err := c.poll(ctx, time.Now().Add(wait)); err != nil {
			return nil, err
		}
	}
	for deadline := time.Now().Add(patience); c.earliest() != nil && c.isAwaiting(); {
		if err := c.poll(ctx, deadline); err != nil {
			return nil, err
		}
		for _, q := range c.queues {
			q.late = q.late || q.isAwaited() && !time.Now().Before(deadline)
		}
	}
	var batch []*kgo.Record
	for bytes := 0; len(batch) < batchRecords && bytes < batchBytes; {
		q := c.earliest()
		if q == nil {
			break
		}
		r := q.records[0]
		batch, bytes = append(batch, r), bytes+sizeOf(r)
		q.records[0] = nil
		if q.records, q.bytes = q.records[1:], q.bytes-sizeOf(r); q.isAwaited() {
			break
		}
	}
	return batch, nil
}

func (c *consumer) isAwaiting() bool {
	for _, q := range c.queues {
		if q.isAwaited() {
			return true
		}
	}
	return false
}

// earliest returns the queue whose record is next, or nil if all are empty.
func (c *consumer) earliest() (best *queue) {
	for _, q := range c.queues {
		if len(q.records) > 0 && (best == nil || comesBefore(q.records[0], best.records[0])) {
			best = q
		}
	}
	return best
}

// comesBefore has the partitions take turns among records of the same millisecond.
func comesBefore(a, b *kgo.Record) bool {
	switch {
	case !a.Timestamp.Equal(b.Timestamp):
		return a.Timestamp.Before(b.Timestamp)
	case a.Offset != b.Offset:
		return a.Offset < b.Offset
	}
	return a.Partition < b.Partition
}

func (c *consumer) poll(ctx context.Context, deadline time.Time) error {
	full := map[string][]int32{}
	for p, q := range c.queues {
		if q.bytes >= queueBytes {
			full[c.topic] = append(full[c.topic], p)
		}
	}
	if len(full) > 0 {
		c.client.PauseFetchPartitions(full)
		defer c.client.ResumeFetchPartitions(full)
	}
	waiting, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	for _, fetch := range c.client.PollFetches(waiting) {
		for _, t := range fetch.Topics {
			if t.TopicID != [16]byte{} && t.TopicID != c.id {
				return errTopicChanged
			}
			for i := range t.Partitions {
				if err := c.add(&t.Partitions[i]); err != nil {
					return err
				}
			}
		}
	}
	return ctx.Err()
}

func (c *consumer) add(p *kgo.FetchPartition) error {
	if p.Err != nil && !errors.Is(p.Err, context.DeadlineExceeded) {
		return explain(p.Err)
	}
	for _, r := range p.Records {
		q := c.queues[p.Partition]
		q.records, q.bytes = append(q.records, r), q.bytes+sizeOf(r)
		q.fetched, q.end, q.late = r.Offset+1, max(q.end, p.LastStableOffset), false
	}
	return nil
}
