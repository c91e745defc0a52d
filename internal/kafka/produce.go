package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const headerPrefix = "accrete-"

func header(name, value string) kgo.RecordHeader {
	return kgo.RecordHeader{Key: headerPrefix + name, Value: []byte(value)}
}

// replyTo returns a record with the key and headers of another, and headers that say where that is.
func (r *reader) replyTo(origin *kgo.Record, value []byte, more ...kgo.RecordHeader) *kgo.Record {
	headers := slices.DeleteFunc(slices.Clone(origin.Headers), func(h kgo.RecordHeader) bool {
		return strings.HasPrefix(h.Key, headerPrefix)
	})
	headers = append(headers, header("model", r.model.Name()), header("topic", origin.Topic),
		header("partition", strconv.Itoa(int(origin.Partition))), header("offset", strconv.FormatInt(origin.Offset, 10)))
	return &kgo.Record{Key: origin.Key, Value: value, Headers: append(headers, more...)}
}

// describesValue finds the headers that would have a prediction decoded as its request was.
func describesValue(h kgo.RecordHeader) bool {
	return slices.Contains([]string{"__value_schema_id", "__typeid__", "content-type"}, strings.ToLower(h.Key))
}

// produce returns once all replicas in sync have the records, or they have failed.
func (s *Service) produce(ctx context.Context, topic string, records ...*kgo.Record) kgo.ProduceResults {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for _, r := range records {
		r.Topic = topic
	}
	results := s.client.ProduceSync(ctx, records...)
	if errors.Is(results.FirstErr(), kerr.UnknownTopicID) { // it may have been made anew
		s.client.PurgeTopicsFromProducing(topic)
	}
	return results
}

func deadLetterTopic(named, input string) string { return cmp.Or(named, input+".dead-letters") }

// sendDeadLetters sends those of the records that have a fault, unless they have been sent.
func (r *reader) sendDeadLetters(ctx context.Context, records ...*record) error {
	topic := deadLetterTopic(r.settings.DeadLetters, r.topic)
	err := r.sendLetters(ctx, topic, records)
	if errors.Is(err, kerr.UnknownTopicOrPartition) || errors.Is(err, kerr.UnknownTopicID) {
		if err = r.service.create(ctx, topic); err == nil {
			err = r.sendLetters(ctx, topic, records)
		}
	}
	if isTooLarge(err) {
		err = r.sendSingly(ctx, topic, records)
	}
	if err != nil {
		return fmt.Errorf("cannot write dead letters to %q: %w", topic, explain(err))
	}
	return nil
}

// sendSingly leaves all but the reason and the origin out of a letter that is too large.
func (r *reader) sendSingly(ctx context.Context, topic string, records []*record) (err error) {
	for i := 0; i < len(records) && err == nil; i++ {
		if err = r.sendLetters(ctx, topic, records[i:i+1]); isTooLarge(err) {
			records[i].Key, records[i].Value, records[i].Headers = nil, nil, nil
			err = r.sendLetters(ctx, topic, records[i:i+1])
		}
	}
	return err
}

func isTooLarge(err error) bool {
	return errors.Is(err, kerr.MessageTooLarge) || errors.Is(err, kerr.RecordListTooLarge)
}

func (r *reader) sendLetters(ctx context.Context, topic string, records []*record) error {
	var letters []*kgo.Record
	origins := map[*kgo.Record]*record{}
	for _, dead := range records {
		if dead.fault != nil && !dead.sent {
			letter := r.replyTo(dead.Record, dead.Value, header("reason", fmt.Sprintf("%.1000s", dead.fault)))
			letters, origins[letter] = append(letters, letter), dead
		}
	}
	results := r.service.produce(ctx, topic, letters...)
	for _, result := range results {
		origins[result.Record].sent = result.Err == nil
	}
	return results.FirstErr()
}

// create makes a topic with the brokers' defaults.
func (s *Service) create(ctx context.Context, topic string) error {
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: topic, NumPartitions: -1, ReplicationFactor: -1}}
	reply, err := request.RequestWith(ctx, s.client)
	for i := 0; err == nil && i < len(reply.Topics); i++ {
		err = kerr.ErrorForCode(reply.Topics[i].ErrorCode)
	}
	if err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
		return fmt.Errorf("there is no such topic, and the server cannot make it (%s); create it", err.Error())
	}
	return nil
}
