package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A view is what the brokers said of a topic at one time. It must not be changed.
type view struct {
	id         [16]byte // tells it from earlier topics of that name
	partitions map[int32]bounds
	err        error // if some or all partitions are left out
}

// bounds are a partition's first offset, and the first at which a transaction may be open.
type bounds struct{ start, end int64 }

// look returns a view of each topic. A topic that fails does not spoil the others.
func (s *Service) look(ctx context.Context, topics ...string) map[string]*view {
	views := map[string]*view{}
	if len(topics) == 0 {
		return views
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	described, err := s.describe(ctx, topics)
	for _, topic := range topics {
		views[topic] = &view{err: cmp.Or(err, errNoTopic)}
	}
	const earliest, latest = -2, -1
	listed := make(chan map[place]int64) // both at once, or a silent broker would leave no time for the second
	go func() { listed <- s.listOffsets(ctx, described, earliest) }()
	ends := s.listOffsets(ctx, described, latest)
	starts := <-listed
	for _, t := range described {
		v := &view{id: t.TopicID, partitions: map[int32]bounds{}, err: explain(kerr.ErrorForCode(t.ErrorCode))}
		for _, p := range t.Partitions {
			start, hasStart := starts[place{*t.Topic, p.Partition}]
			if end, hasEnd := ends[place{*t.Topic, p.Partition}]; hasStart && hasEnd {
				v.partitions[p.Partition] = bounds{start, end}
			} else {
				v.err = fmt.Errorf("the leader of partition %d does not answer; check the brokers' advertised addresses",
					p.Partition)
			}
		}
		views[*t.Topic] = v
	}
	return views
}

func (s *Service) describe(ctx context.Context, topics []string) ([]kmsg.MetadataResponseTopic, error) {
	if s.client == nil {
		return nil, errNoBrokers
	}
	request := kmsg.NewPtrMetadataRequest()
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	reply, err := request.RequestWith(ctx, s.client)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Kafka (%w); check the brokers, and the server's flags for TLS and SASL", err)
	}
	return reply.Topics, nil
}

type place struct {
	topic     string
	partition int32
}

// listOffsets leaves out the partitions that do not answer.
func (s *Service) listOffsets(ctx context.Context, topics []kmsg.MetadataResponseTopic, at int64) map[place]int64 {
	const readCommitted = 1
	request := kmsg.NewPtrListOffsetsRequest()
	request.IsolationLevel = readCommitted
	for _, t := range topics {
		asked := kmsg.ListOffsetsRequestTopic{Topic: *t.Topic}
		for _, p := range t.Partitions { // the epoch keeps a deposed leader from answering
			asked.Partitions = append(asked.Partitions, kmsg.ListOffsetsRequestTopicPartition{
				Partition: p.Partition, CurrentLeaderEpoch: p.LeaderEpoch, Timestamp: at,
			})
		}
		if asked.Partitions != nil {
			request.Topics = append(request.Topics, asked)
		}
	}
	if request.Topics == nil {
		return nil
	}
	offsets := map[place]int64{}
	reply, _ := request.RequestWith(ctx, s.client) // it has the answers of the brokers that gave any
	for i := 0; reply != nil && i < len(reply.Topics); i++ {
		for _, p := range reply.Topics[i].Partitions {
			if p.ErrorCode == 0 {
				offsets[place{reply.Topics[i].Topic, p.Partition}] = p.Offset
			}
		}
	}
	return offsets
}

var errNoTopic = errors.New("there is no such topic; create it, or correct its name")

// explain adds the remedy to the brokers' commonest errors.
func explain(err error) error {
	switch {
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		return errNoTopic
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		return errors.New("the brokers deny the server access to it; grant that in their ACLs")
	}
	return err
}
