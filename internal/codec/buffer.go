package codec

import (
	"errors"
	"io"
	"sync"
)

// A model is millions of numbers of a few bytes each. A Coder buffers them itself, as a call
// of package bufio for each would take most of the time.
const bufferBytes = 1 << 16

// Some callers encode millions of small values, one at a time.
var buffers = sync.Pool{New: func() any { return new([bufferBytes]byte) }}

// Room for any one number.
const wordBytes = 16

// room returns the free part of the buffer, which can take a number.
func (c *Coder) room() []byte {
	if len(c.buffer)-c.at < wordBytes {
		c.flush()
	}
	return c.buffer[c.at:]
}

func (c *Coder) flush() {
	if c.at > 0 && c.writeErr == nil {
		_, c.writeErr = c.w.Write(c.buffer[:c.at])
	}
	c.at = 0
}

func (c *Coder) write(p []byte) {
	for len(p) > 0 {
		n := copy(c.room(), p)
		c.at, p = c.at+n, p[n:]
	}
}

// ahead returns the coming bytes: a whole number's, unless the data ends first.
func (c *Coder) ahead() []byte {
	if len(c.buffer)-c.at < wordBytes {
		c.fill()
	}
	return c.buffer[c.at:]
}

func (c *Coder) fill() {
	if c.err != nil {
		return
	}
	whole := c.buffer[:cap(c.buffer)]
	kept := copy(whole, c.buffer[c.at:])
	free := whole[kept:][:min(int64(len(whole)-kept), c.unread)]
	n, err := io.ReadFull(c.r, free)
	c.buffer, c.at, c.unread = whole[:kept+n], 0, c.unread-int64(n)
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) { // whoever lacks the bytes reports those
		c.err = err
	}
}

// read fills p, and reports whether it could.
func (c *Coder) read(p []byte) bool {
	for len(p) > 0 && c.err == nil {
		n := copy(p, c.ahead())
		c.Check(n > 0, "length")
		c.at, p = c.at+n, p[n:]
	}
	return c.err == nil
}

// left returns the most bytes that are still to be decoded.
func (c *Coder) left() int64 { return c.unread + int64(len(c.buffer)-c.at) }
