// Package codec writes and reads the binary state of models.
//
// One function describes a type's layout and serves both directions, so the two
// cannot drift apart:
//
//	func (t *tally) code(c *codec.Coder) {
//		c.Int(&t.rows)
//		c.Float64s(&t.sums)
//		c.Check(t.rows >= 0, "row count")
//	}
//
// Integers are zig-zag varints, floats are little-endian IEEE 754, and a slice
// or string is its length followed by its elements. Encoding only reads its
// arguments. Decoding allocates in proportion to the bytes present, whatever
// lengths they claim. After the first error every call does nothing.
package codec

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"unsafe"
)

// The ways in which decoding fails, apart from the reader's own errors.
var (
	ErrInvalid = errors.New("invalid")
	ErrNewer   = errors.New("newer version")
)

// A Coder either encodes or decodes.
type Coder struct {
	w io.Writer
	r io.Reader

	buffer   []byte
	at       int   // in the buffer
	unread   int64 // bytes that r has yet to give, at most
	err      error
	writeErr error // stays apart, as it is no fault of the values
}

// Encode writes to w whatever layout describes.
func Encode(w io.Writer, layout func(*Coder)) error {
	buffer := buffers.Get().(*[bufferBytes]byte)
	defer buffers.Put(buffer)
	c := Coder{w: w, buffer: buffer[:]}
	layout(&c)
	c.flush()
	return cmp.Or(c.writeErr, c.err)
}

// Decode reads whatever layout describes, which must take exactly size bytes.
func Decode(r io.Reader, size int64, layout func(*Coder)) error {
	c := newDecoder(r, size)
	layout(c)
	c.Check(c.left() == 0, "length")
	return c.err
}

func newDecoder(r io.Reader, size int64) *Coder {
	return &Coder{r: r, buffer: make([]byte, 0, min(size, bufferBytes)), unread: size}
}

// Copy decodes by one layout what another encodes.
func Copy(from, to func(*Coder)) error {
	var saved bytes.Buffer
	if err := Encode(&saved, from); err != nil {
		return err
	}
	return Decode(&saved, int64(saved.Len()), to)
}

// Decoded reports whether c is decoding and all is well so far. It guards code
// that checks or rebuilds state from the values just read.
func (c *Coder) Decoded() bool { return c.r != nil && c.err == nil }

// Failed reports whether decoding has failed.
func (c *Coder) Failed() bool { return c.err != nil }

// Check fails the decoding unless ok. It has no effect on encoding.
func (c *Coder) Check(ok bool, what string) {
	if !ok {
		c.reject(what)
	}
}

func (c *Coder) reject(what string) {
	if c.Decoded() {
		c.err = fmt.Errorf("%w %s", ErrInvalid, what)
	}
}

// Abort fails the encoding or decoding with err, unless that is nil.
func (c *Coder) Abort(err error) { c.err = cmp.Or(c.err, err) }

// Version writes current, or reads a version no later than it, and returns it.
func (c *Coder) Version(current int) int {
	version := current
	c.Int(&version)
	c.Check(version >= 1, "version")
	if c.Decoded() && version > current {
		c.err = ErrNewer
	}
	return version
}

func integer[T int | int32 | int64](c *Coder, v *T) {
	if c.w != nil {
		n := binary.PutVarint(c.room(), int64(*v))
		c.at += n
		return
	}
	value, n := binary.Varint(c.ahead())
	if c.Check(n > 0 && int64(T(value)) == value, "integer"); c.err == nil {
		*v, c.at = T(value), c.at+n
	}
}

// Int64 codes *v.
func (c *Coder) Int64(v *int64) { integer(c, v) }

// Int codes *v.
func (c *Coder) Int(v *int) { integer(c, v) }

// Int32 codes *v.
func (c *Coder) Int32(v *int32) { integer(c, v) }

// Count codes a tally, which is never negative nor near enough to overflow.
func (c *Coder) Count(v *int64) {
	c.Int64(v)
	c.Check(*v >= 0 && *v < 1<<56, "count")
}

// Index codes *v, which must lie in [from, to).
func (c *Coder) Index(v *int, from, to int) {
	c.Int(v)
	c.Check(*v >= from && *v < to, "index")
	if c.err != nil {
		*v = from
	}
}

// Index32 is Index for an int32.
func (c *Coder) Index32(v *int32, from, to int) {
	c.Int32(v)
	c.Check(int(*v) >= from && int(*v) < to, "index")
}

// Bool codes *v.
func (c *Coder) Bool(v *bool) {
	bit := 0
	if *v {
		bit = 1
	}
	if c.Index(&bit, 0, 2); c.Decoded() {
		*v = bit == 1
	}
}

// Uint64 codes *v in eight bytes, which suits hashes and bit sets.
func (c *Coder) Uint64(v *uint64) {
	if c.w != nil {
		binary.LittleEndian.PutUint64(c.room(), *v)
		c.at += 8
		return
	}
	ahead := c.ahead()
	if c.Check(len(ahead) >= 8, "length"); c.err == nil {
		*v, c.at = binary.LittleEndian.Uint64(ahead), c.at+8
	}
}

// Uint32 codes *v in four bytes.
func (c *Coder) Uint32(v *uint32) {
	if c.w != nil {
		binary.LittleEndian.PutUint32(c.room(), *v)
		c.at += 4
		return
	}
	ahead := c.ahead()
	if c.Check(len(ahead) >= 4, "length"); c.err == nil {
		*v, c.at = binary.LittleEndian.Uint32(ahead), c.at+4
	}
}

// Float64 codes *v.
func (c *Coder) Float64(v *float64) {
	bits := math.Float64bits(*v)
	if c.Uint64(&bits); c.r != nil {
		*v = math.Float64frombits(bits)
	}
}

// Float32 codes *v.
func (c *Coder) Float32(v *float32) {
	bits := math.Float32bits(*v)
	if c.Uint32(&bits); c.r != nil {
		*v = math.Float32frombits(bits)
	}
}

// Between codes some numbers that lie in [least, most], and so are not NaN.
func (c *Coder) Between(least, most float64, values ...*float64) {
	for _, v := range values {
		c.Float64(v)
		c.Check(*v >= least && *v <= most, "number")
	}
}

// Finite codes some numbers that are never NaN or infinite.
func (c *Coder) Finite(values ...*float64) { c.Between(-math.MaxFloat64, math.MaxFloat64, values...) }

// Vector codes *v, which has the given length and numbers in [least, most].
func (c *Coder) Vector(v *[]float64, length int, least, most float64) {
	Slice(c, v, func(x *float64) { c.Between(least, most, x) })
	c.Check(len(*v) == length, "length of a vector")
}

// Finites codes *v, whose numbers are never NaN or infinite.
func (c *Coder) Finites(v *[]float64) { Slice(c, v, func(x *float64) { c.Finite(x) }) }

// Float64s codes *v.
func (c *Coder) Float64s(v *[]float64) { Slice(c, v, c.Float64) }

// Float32s codes *v.
func (c *Coder) Float32s(v *[]float32) {
	if c.w == nil {
		Slice(c, v, c.Float32)
		return
	}
	c.length(len(*v))
	for _, x := range *v { // stored rows are much of a model, and this spares each cell three calls
		binary.LittleEndian.PutUint32(c.room(), math.Float32bits(x))
		c.at += 4
	}
}

// Float32sBetween codes *v, whose numbers lie in [least, most].
func (c *Coder) Float32sBetween(v *[]float32, least, most float32) {
	Slice(c, v, func(x *float32) {
		c.Float32(x)
		c.Check(*x >= least && *x <= most, "number")
	})
}

// Int32s codes *v.
func (c *Coder) Int32s(v *[]int32) { Slice(c, v, c.Int32) }

// String codes *v, which need not be UTF-8.
func (c *Coder) String(v *string) {
	n := c.length(len(*v))
	if c.w != nil {
		c.write([]byte(*v))
	} else if p := make([]byte, n); c.read(p) {
		*v = string(p)
	}
}

// length codes the length of something whose elements take a byte or more each.
func (c *Coder) length(n int) int {
	c.Int(&n)
	c.Check(n >= 0 && int64(n) <= c.left(), "length")
	if c.err != nil {
		return 0
	}
	return n
}

// Slice codes *s, calling element on each member in turn.
func Slice[T any](c *Coder, s *[]T, element func(*T)) {
	n := c.length(len(*s))
	if c.w != nil {
		for i := range *s {
			element(&(*s)[i])
		}
		return
	}
	// Varints make elements smaller on disk than in memory, but seldom eight times.
	var zero T
	decoded := make([]T, 0, min(int64(n), 8*c.left()/max(1, int64(unsafe.Sizeof(zero)))))
	for len(decoded) < n && c.err == nil {
		decoded = append(decoded, zero)
		element(&decoded[len(decoded)-1])
	}
	*s = decoded
}

// Optional codes *p, which may be nil.
func Optional[T any](c *Coder, p **T, value func(*T)) {
	present := *p != nil
	if c.Bool(&present); present {
		Pointer(c, p, value)
	} else if c.r != nil {
		*p = nil
	}
}

// Pointer codes **p, allocating it when decoding.
func Pointer[T any](c *Coder, p **T, value func(*T)) {
	if c.r != nil {
		*p = new(T)
	}
	value(*p)
}
