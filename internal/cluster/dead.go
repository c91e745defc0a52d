package cluster

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/internal/stored"
	"example.com/accrete/internal/cluster/refusal"
)

var deadLetters = jetstream.StreamConfig{
	Name: deadStream, Subjects: []string{deadSubjects + ">"}, MaxMsgsPerSubject: 1000, MaxAge: 7 * 24 * time.Hour,
}

const (
	sequenceHeader = "Accrete-Sequence"
	deadPadding    = deadSubjects + "=" // which is no name's token
)

// sendDeadLetter publishes an entry that was refused, or else a gap, with the reason.
// Every shard sends it, and NATS keeps one.
func (s *shard) sendDeadLetter(ctx context.Context, model *accrete.Model, e *entry, cause error) error {
	reason := fmt.Sprintf("messages %d to %d are missing from the log", e.first, e.last)
	if cause != nil {
		reason = cause.Error()
		s.log.Warn("cannot learn a message", "sequence", e.first, "reason", reason)
	}
	link, body := s.node.link, s.letterOf(model, e)
	const headerRoom = 8 << 10
	m := &nats.Msg{
		Subject: deadSubjects + token(s.def.Name),
		Data:    body[:min(len(body), max(0, int(link.Conn.MaxPayload())-headerRoom))],
		Header: nats.Header{
			"Accrete-Reason": {fmt.Sprintf("%.1000s", strings.Join(strings.Fields(reason), " "))},
			sequenceHeader:   {strconv.FormatUint(e.first, 10)},
			"Accrete-Length": {strconv.Itoa(len(body))},
		},
	}
	err := jet.Retry(ctx, func() error {
		return link.Room.Insist(ctx, len(m.Data), func(ctx context.Context) error {
			_, err := link.JS.PublishMsg(ctx, m, jetstream.WithMsgID(fmt.Sprint(s.def.ID, ".", e.first)))
			return err
		})
	})
	if errors.Is(err, refusal.ErrFull) { // to wait would keep the log from being trimmed, and the model from loading
		s.log.Error("cannot store a dead letter", "sequence", e.first, "error", err)
		return nil
	}
	return err
}

// letterOf returns an entry's data as a person can read it, without the cells that the model ignores.
func (s *shard) letterOf(model *accrete.Model, e *entry) []byte {
	k := stored.Masker{Ignored: model.Spec().Ignore, ShardKeys: []string{s.def.ShardKey}}
	switch {
	case e.Operation != opTable && (e.Operation != opRows || len(k.Ignored) == 0):
		return e.data
	case e.parse(model) != nil: // so those cells cannot be found
		return nil
	}
	body, _ := stored.JSONLines(k.Mask(model, e.parsed)) // the reason is sent all the same
	return body
}

// eraseDeadLetters deletes those of deleted models, and those from before their model last forgot,
// as a message that could not be learned cannot be searched either. The flag says that some
// may have expired, and so be in the blocks alone.
func (n *Node) eraseDeadLetters(ctx context.Context, expired bool) error {
	stream, err := n.link.JS.Stream(ctx, deadStream)
	if err != nil {
		return err
	}
	subjects, err := n.link.LastWrites(ctx, deadStream)
	if err != nil {
		return err
	}
	isOld := func(m *jetstream.RawStreamMsg) bool {
		def := n.store.models.Get(strings.TrimPrefix(m.Subject, deadSubjects))
		sequence, _ := strconv.ParseUint(m.Header.Get(sequenceHeader), 10, 64)
		return def.ID == "" || m.Time.Before(def.Created) || sequence <= n.store.shards.Get(shardKey(def.ID, 0)).Forgot
	}
	due := expired
	for subject := range subjects {
		first, err := jet.NextMessage(ctx, stream, 1, subject)
		if err != nil {
			return err
		}
		due = due || isOld(first)
	}
	if !due {
		return nil
	}
	end, err := n.link.Pad(ctx, deadPadding)
	for next := uint64(1); err == nil && next <= end; {
		var m *jetstream.RawStreamMsg
		if m, err = jet.NextMessage(ctx, stream, next, ">"); err != nil {
			break
		}
		if next = m.Sequence + 1; m.Sequence < end && !isOld(m) {
			again := &nats.Msg{Subject: m.Subject, Header: m.Header, Data: m.Data}
			_, err = n.link.Publish(ctx, again, jetstream.WithMsgID(fmt.Sprint("copy.", m.Sequence)))
		}
	}
	if err != nil {
		return err
	}
	return n.link.Purge(ctx, deadStream, jetstream.WithPurgeSequence(end+1))
}
