package server

import (
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
)

// A load counts what the requests under way hold. Reading and writing are counted
// apart, so that a flood of rows does not turn predictions away.
type load struct{ reads, writes lane }

type lane struct {
	requests, bytes         atomic.Int64
	mostRequests, mostBytes int64
}

func newLoad(config *Config) *load {
	l := new(load)
	l.reads.mostRequests, l.reads.mostBytes = int64(config.MaxRequests), 8*config.MaxBody
	l.writes.mostRequests, l.writes.mostBytes = int64(config.MaxRequests), 8*config.MaxBody+config.MaxFile
	return l
}

// A ticket is one request's share of a lane.
type ticket struct {
	lane  *lane
	bytes int64
}

func (l *load) admit(access Access) (ticket, error) {
	t := ticket{lane: &l.writes}
	if access == Read {
		t.lane = &l.reads
	}
	if t.lane.requests.Add(1) > t.lane.mostRequests {
		t.release()
		return ticket{}, newProblem(http.StatusTooManyRequests, "%d requests are under way, which is the limit; try again shortly", t.lane.mostRequests)
	}
	return t, nil
}

func (t *ticket) release() {
	t.lane.requests.Add(-1)
	t.lane.bytes.Add(-t.bytes)
}

// readBody returns a request's body, unpacked. Its memory grows, and counts against
// the lane, only as bytes arrive.
func (t *ticket) readBody(r *http.Request, limit int64) ([]byte, error) {
	tooLarge := func() error {
		return newProblem(http.StatusRequestEntityTooLarge, "the body is larger than this route's limit of %d bytes; send it in parts, or raise --max-body or --max-file", limit)
	}
	if r.ContentLength > limit {
		return nil, tooLarge()
	}
	stream, err := unpack(r)
	var body []byte
	for err == nil {
		if len(body) == cap(body) {
			body = slices.Grow(body, nextRoom(len(body), r.ContentLength))
		}
		var n int
		n, err = stream.Read(body[len(body):cap(body)])
		body, t.bytes = body[:len(body)+n], t.bytes+int64(n)
		switch held := t.lane.bytes.Add(int64(n)); {
		case t.bytes > limit:
			return nil, tooLarge()
		case held > t.lane.mostBytes:
			return nil, newProblem(http.StatusTooManyRequests, "the requests under way hold too many bytes; try again shortly")
		}
	}
	switch _, refused := errors.AsType[*problem](err); {
	case errors.Is(err, io.EOF):
		return body, nil
	case refused:
		return nil, err
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, newProblem(http.StatusRequestTimeout, "the body did not arrive in time; send less at once, or raise --timeout")
	}
	return nil, newProblem(http.StatusBadRequest, "the body is damaged or cut short (%v); send it again", err)
}

func nextRoom(have int, declared int64) int {
	const trusted = 1 << 20
	if have == 0 && declared > 0 {
		return int(min(declared+1, trusted))
	}
	return max(have, 512)
}

func unpack(r *http.Request) (io.Reader, error) {
	switch encoding := strings.ToLower(r.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
		return r.Body, nil
	case "gzip":
		return gzip.NewReader(r.Body)
	case "deflate":
		return zlib.NewReader(r.Body)
	default:
		return nil, newProblem(http.StatusUnsupportedMediaType, "the Content-Encoding is %.40q; use gzip, deflate or none", encoding)
	}
}
