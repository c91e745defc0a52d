package tableio

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

const (
	readSize = 64 << 10

	// A sample has at least this many bytes and lines, if the input does.
	sampleBytes = 64 << 10
	sampleLines = 16
)

// An input is a buffered stream that can be sampled and that says when it is
// idle. The slices that it returns are valid until its next use.
type input struct {
	job    *job
	stream io.Reader
	buf    []byte
	err    error // what follows buf
	cursor

	holding bool // keep what has been consumed, to go back to it
	idle    bool
	onIdle  func() error // called before waiting on an idle stream
}

type cursor struct {
	pos     int
	dropped int64  // bytes that came before buf
	lines   int    // lines returned so far
	ending  string // of the last line; a CR may yet turn out to be CRLF
	before  string // the break before the last line
}

func (j *job) newInput(r io.Reader) *input {
	if j.live {
		r = &pipe{job: j, stream: r, buf: make([]byte, readSize)}
	}
	return &input{job: j, stream: r}
}

func (j *job) inputOf(text []byte) *input {
	return &input{job: j, buf: text, err: io.EOF}
}

func (in *input) rest() []byte  { return in.buf[in.pos:] }
func (in *input) offset() int64 { return in.dropped + int64(in.pos) }

// fill lengthens rest, or says why it cannot.
func (in *input) fill() error {
	for in.err == nil {
		if in.idle && in.onIdle != nil {
			if err := in.onIdle(); err != nil {
				return err
			}
		}
		if len(in.buf) > 3*maxRowBytes {
			return errLongRow
		}
		in.makeRoom()
		n, err := in.stream.Read(in.buf[len(in.buf):cap(in.buf)])
		in.buf = in.buf[:len(in.buf)+n]
		if in.idle = errors.Is(err, errIdle); !in.idle {
			in.err = err
		}
		if n > 0 {
			return nil
		}
	}
	return in.err
}

func (in *input) makeRoom() {
	if !in.holding && in.pos > 0 {
		in.dropped += int64(in.pos)
		in.buf, in.pos = in.buf[:copy(in.buf, in.rest())], 0
	}
	if cap(in.buf)-len(in.buf) < readSize/4 {
		in.buf = slices.Grow(in.buf, max(readSize, len(in.buf)))
	}
}

// need waits until rest has n bytes.
func (in *input) need(n int) error {
	for len(in.rest()) < n {
		if err := in.fill(); err != nil {
			return err
		}
	}
	return nil
}

// take returns the next n bytes.
func (in *input) take(n int) ([]byte, error) {
	if err := in.need(n); err != nil {
		return nil, err
	}
	in.pos += n
	return in.buf[in.pos-n : in.pos], nil
}

// line returns the next line as UTF-8, without its ending. It drops a byte-order
// mark from any line, since files get joined.
func (in *input) line() ([]byte, error) {
	text, err := in.rawLine()
	return in.job.mend(bytes.TrimPrefix(text, []byte(byteOrderMark)), in.lines), err
}

func (in *input) rawLine() ([]byte, error) {
	if in.ending == "\r" && in.need(1) == nil && in.buf[in.pos] == '\n' {
		in.pos++
		in.ending = "\r\n"
	}
	size, err := in.lineSize()
	if errors.Is(err, errLongRow) {
		err = atLine(in.lines+1, err)
	}
	if err != nil {
		return nil, err
	}
	text := in.rest()[:size]
	in.pos += size
	in.lines++
	in.before, in.ending = in.ending, "\n"
	if in.pos < len(in.buf) {
		if in.buf[in.pos] == '\r' {
			in.ending = "\r"
		}
		in.pos++
	}
	return text, nil
}

func (in *input) lineSize() (int, error) {
	for size := 0; ; {
		size += breakIndex(in.rest()[size:])
		if size > maxRowBytes {
			return 0, errLongRow
		}
		if size < len(in.rest()) {
			return size, nil
		}
		if err := in.fill(); errors.Is(err, io.EOF) && size > 0 {
			return size, nil
		} else if err != nil {
			return 0, err
		}
	}
}

// breakIndex returns the index of the first CR or LF, or len(b). It searches a
// window at a time, so that a file with no LF is not searched over and over.
func breakIndex(b []byte) int {
	const window = 512
	for start := 0; start < len(b); start += window {
		part := b[start:min(start+window, len(b))]
		lf := bytes.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			return start + cr
		}
		if lf >= 0 {
			return start + lf
		}
	}
	return len(b)
}

// mark returns a function that takes the input back to where it is now.
func (in *input) mark() (rewind func()) {
	saved := in.cursor
	in.holding = true
	return func() { in.cursor, in.holding, in.onIdle = saved, false, nil }
}

// sample returns the first lines, each ended by LF, without consuming them. If
// the stream is idle it settles for fewer, once they are enough.
func (in *input) sample(enough func(sample []byte) bool) ([]byte, error) {
	defer in.mark()()
	var sample []byte
	in.onIdle = func() error {
		if enough(sample) {
			return errIdle
		}
		return nil
	}
	for len(sample) < sampleBytes || in.lines < sampleLines && len(sample) < maxRowBytes {
		text, err := in.line()
		if errors.Is(err, io.EOF) || errors.Is(err, errIdle) {
			break
		}
		if err != nil {
			return nil, err
		}
		sample = append(append(sample, text...), '\n')
	}
	if looksBinary(in.buf[:in.pos]) {
		return nil, errBinary
	}
	return sample, nil
}
