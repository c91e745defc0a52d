package server

import (
	"bytes"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
)

// A load counts what the requests under way hold. Reading and writing are counted
// apart, so that a flood of rows does not turn predictions away.
type load struct{ reads, writes limiter }

type limiter struct {
	requests, bytes         atomic.Int64
	mostRequests, mostBytes int64
}

func newLoad(config *Config) *load {
	l := new(load)
	l.reads.mostRequests, l.reads.mostBytes = int64(config.MaxRequests), 8*config.MaxBody
	l.writes.mostRequests, l.writes.mostBytes = int64(config.MaxRequests), 8*config.MaxBody+config.MaxFile
	return l
}

// A permit is one request's share of a limiter.
type permit struct {
	limiter *limiter
	bytes   int64
}

func (l *load) admit(access Access) (permit, error) {
	t := permit{limiter: &l.writes}
	if access != Write && access != Site {
		t.limiter = &l.reads
	}
	if t.limiter.requests.Add(1) > t.limiter.mostRequests {
		t.release()
		return permit{}, newProblem(http.StatusTooManyRequests,
			"%d requests are under way, which is the limit; try again shortly", t.limiter.mostRequests)
	}
	return t, nil
}

func (t *permit) release() {
	t.limiter.requests.Add(-1)
	t.limiter.bytes.Add(-t.bytes)
}

// Write counts bytes of the request's body against the limiter.
func (t *permit) Write(p []byte) (int, error) {
	t.bytes += int64(len(p))
	if t.limiter.bytes.Add(int64(len(p))) > t.limiter.mostBytes {
		return 0, newProblem(http.StatusTooManyRequests, "the requests under way hold too many bytes; try again shortly")
	}
	return len(p), nil
}

// readBody returns a request's body, unpacked. Its memory grows, and counts against
// the limiter, only as bytes arrive.
func (t *permit) readBody(r *http.Request, limit int64) ([]byte, error) {
	const trusted = 1 << 20 // of a declared length
	var body bytes.Buffer
	var stream io.Reader
	var err error
	if r.ContentLength <= limit {
		stream, err = unpack(r)
	}
	if err == nil && stream != nil {
		body.Grow(int(min(max(r.ContentLength, 0), trusted)) + bytes.MinRead)
		_, err = body.ReadFrom(io.TeeReader(io.LimitReader(stream, limit+1), t))
	}
	switch _, refused := errors.AsType[*problem](err); {
	case max(r.ContentLength, t.bytes) > limit:
		return nil, newProblem(http.StatusRequestEntityTooLarge,
			"the body is larger than this route's limit of %d bytes; send it in parts, or raise --max-body or --max-file",
			limit)
	case err == nil || refused:
		return body.Bytes(), err
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, newProblem(http.StatusRequestTimeout,
			"the body did not arrive in time; send less at once, or raise --timeout")
	}
	return nil, malformed("the body is damaged or cut short (%v); send it again", err)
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
		return nil, newProblem(http.StatusUnsupportedMediaType, "the Content-Encoding is %.40q; use gzip, deflate or none",
			encoding)
	}
}
