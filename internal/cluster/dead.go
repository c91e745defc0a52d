package cluster

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

var deadLetters = jetstream.StreamConfig{
	Name: deadStream, Subjects: []string{deadSubjects + ">"}, MaxMsgsPerSubject: 1000, MaxAge: 7 * 24 * time.Hour,
}

// sendDeadLetter publishes an entry that was refused, or else a gap, with the reason.
// Every shard sends it, and NATS keeps one.
func (s *shard) sendDeadLetter(ctx context.Context, e *entry, refusal error) error {
	reason := fmt.Sprintf("messages %d to %d are missing from the log", e.first, e.last)
	if refusal != nil {
		reason = refusal.Error()
		s.log.Warn("cannot learn a message", "sequence", e.first, "reason", reason)
	}
	link := s.node.link
	const headerRoom = 8 << 10
	m := &nats.Msg{
		Subject: deadSubjects + token(s.def.Name),
		Data:    e.data[:min(len(e.data), max(0, int(link.conn.MaxPayload())-headerRoom))],
		Header: nats.Header{
			"Accrete-Reason":   {fmt.Sprintf("%.1000s", strings.Join(strings.Fields(reason), " "))},
			"Accrete-Sequence": {strconv.FormatUint(e.first, 10)},
			"Accrete-Length":   {strconv.Itoa(len(e.data))},
		},
	}
	return retryCall(ctx, func(ctx context.Context) error {
		_, err := link.js.PublishMsg(ctx, m, jetstream.WithMsgID(fmt.Sprint(s.def.ID, ".", e.first)))
		return err
	})
}
