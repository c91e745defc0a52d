package kafka

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/accrete/internal/cluster"
)

// reading returns how the reader stands.
func (r *reader) reading() cluster.Reading {
	now := cluster.Reading{Offsets: maps.Clone(r.offsets), DirtyCells: r.dirty}
	for p, b := range r.view.partitions {
		now.Lag += max(0, b.end-max(b.start, r.position(p)))
	}
	switch err := cmp.Or(r.unseen, r.fault); {
	case err == nil:
		r.failing = time.Time{}
	case r.failing.IsZero():
		r.failing, now.Error = time.Now(), r.reported.Error
	case time.Since(r.failing) >= r.periods(gracePeriods) || r.reported.Error != "":
		now.Error = err.Error()
	}
	return now
}

// report tells the other nodes and the brokers how the reader stands, if that has changed.
func (r *reader) report(ctx context.Context) {
	if time.Since(r.reportedAt) < r.periods(reportPeriods) || ctx.Err() != nil {
		return
	}
	now, before := r.reading(), r.reported
	if reflect.DeepEqual(now, before) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if r.save(ctx, now) != nil { // the node logs what is wrong with its storage
		return
	}
	switch {
	case now.Error != "" && before.Error == "":
		r.log.Error("cannot read the topic", "error", now.Error)
	case now.Error == "" && before.Error != "":
		r.log.Info("can read the topic again")
	}
	if !maps.Equal(now.Offsets, before.Offsets) {
		err := r.commitToGroup(ctx)
		if err != nil && !r.commitFails {
			r.log.Warn("cannot commit offsets, which only lag monitors need", "error", err)
		}
		r.commitFails = err != nil
	}
}

func (r *reader) save(ctx context.Context, now cluster.Reading) error {
	err := r.model.Report(ctx, r.revision, r.role, now)
	if r.reportedAt = time.Now(); err == nil {
		r.reported = now
	}
	return err
}

// commitToGroup copies the offsets to a consumer group with no members. They are never read back.
func (r *reader) commitToGroup(ctx context.Context) error {
	topic := kmsg.OffsetCommitRequestTopic{Topic: r.topic, TopicID: r.view.id}
	for p := range r.view.partitions {
		partition := kmsg.NewOffsetCommitRequestTopicPartition()
		partition.Partition, partition.Offset = p, r.position(p)
		topic.Partitions = append(topic.Partitions, partition)
	}
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group, request.Topics = "accrete-"+r.model.Name(), []kmsg.OffsetCommitRequestTopic{topic}
	reply, err := request.RequestWith(ctx, r.service.client)
	for i := 0; err == nil && i < len(reply.Topics); i++ {
		for _, p := range reply.Topics[i].Partitions {
			err = cmp.Or(err, kerr.ErrorForCode(p.ErrorCode))
		}
	}
	return err
}
