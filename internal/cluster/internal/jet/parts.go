package jet

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
)

// PartHeader is i/n, counting from 1, in the parts of what does not fit one message.
const PartHeader = "Accrete-Part"

// Split returns at least one part.
func Split(data []byte, size int) [][]byte {
	if len(data) == 0 {
		return [][]byte{nil}
	}
	return slices.Collect(slices.Chunk(data, size))
}

// SpellPart returns the [PartHeader] of part i, counting from 0.
func SpellPart(i, parts int) string { return strconv.Itoa(i+1) + "/" + strconv.Itoa(parts) }

// An Assembly joins the parts of one entry or message.
type Assembly struct {
	Data []byte
	have int
}

// Add takes the next message, and reports whether it completes the whole. A whole
// that lacks a part is dropped.
func (a *Assembly) Add(header nats.Header, data []byte) (complete bool) {
	var part, parts int
	_, _ = fmt.Sscanf(header.Get(PartHeader), "%d/%d", &part, &parts) // else part 0, which fits nowhere
	switch {
	case part == 1:
		*a = Assembly{slices.Clip(data), 1}
	case part > 1 && part == a.have+1:
		*a = Assembly{append(a.Data, data...), part}
	default:
		*a = Assembly{}
		return false
	}
	return part == parts
}

// Send publishes data in parts, each of which the server has before the next goes.
func (l *Link) Send(subject, reply string, data []byte) error {
	parts := Split(data, l.PartSize())
	for i, part := range parts {
		header := nats.Header{PartHeader: {SpellPart(i, len(parts))}}
		err := l.Conn.PublishMsg(&nats.Msg{Subject: subject, Reply: reply, Data: part, Header: header})
		if err == nil && len(parts) > 1 {
			err = l.Conn.FlushTimeout(CallTimeout)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
