package codec

import "io"

// Section codes what layout describes, framed so that a reader which does not know it
// can skip it by passing nil. The frame is a series of strings, ending with an empty
// one, so that neither side holds the whole in memory.
func (c *Coder) Section(layout func(*Coder)) {
	f := &frame{outer: c}
	if c.w != nil {
		_ = Encode(f, layout) // the outer coder has any error
		c.length(0)
		return
	}
	most := c.left()
	inner := newDecoder(f, most)
	if inner.err = c.err; layout != nil {
		layout(inner)
	}
	c.Abort(inner.err)
	_, _ = io.Copy(io.Discard, f) // the outer coder has any error
	c.Check(layout == nil || most-inner.left() == f.total, "length of a section")
}

type frame struct {
	outer *Coder
	left  int // in the present string
	total int64
	ended bool
}

func (f *frame) Write(p []byte) (int, error) {
	f.outer.length(len(p))
	f.outer.write(p)
	return len(p), nil
}

func (f *frame) Read(p []byte) (int, error) {
	if f.left == 0 && !f.ended {
		f.left = f.outer.length(0)
		f.ended = f.left == 0
	}
	if f.ended {
		return 0, io.EOF
	}
	p = p[:min(len(p), f.left)]
	if !f.outer.read(p) {
		return 0, io.ErrUnexpectedEOF
	}
	f.left, f.total = f.left-len(p), f.total+int64(len(p))
	return len(p), nil
}
