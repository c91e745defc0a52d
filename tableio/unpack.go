package tableio

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"example.com/accrete/internal/fault"
)

// readerFunc makes a function an [io.Reader].
type readerFunc func(p []byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// unpack returns the input's bytes, decompressed if need be. There is at least one.
func (j *job) unpack() (*bufio.Reader, error) {
	j.stored = storedPart(j.stream)
	j.live = j.stored == nil && !j.whole
	if j.stored != nil {
		j.progress.start(j.stored.Size())
	}
	stream := bufio.NewReader(j.metered(j.stream))
	inner, err := decompressor(stream)
	if err != nil {
		return nil, fault.Damaged("the compressed data", err)
	}
	if inner != nil {
		j.stored, stream = nil, bufio.NewReader(sticky(blamingDamage(inner)))
	}
	if _, err = stream.Peek(1); errors.Is(err, io.EOF) {
		err = errEmpty
	}
	return stream, err
}

// storedPart returns the unread part of r if it is a regular file or is held in
// memory, and otherwise nil.
func storedPart(r io.Reader) *io.SectionReader {
	s, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil
	}
	var size int64
	switch r := r.(type) {
	case *os.File:
		if info, err := r.Stat(); err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
	case interface{ Size() int64 }:
		size = r.Size()
	}
	at, err := s.Seek(0, io.SeekCurrent)
	if err != nil || at >= size {
		return nil
	}
	return io.NewSectionReader(s, at, size-at)
}

// metered counts what is read from r as progress, and fails once the job is closed.
func (j *job) metered(r io.Reader) io.Reader {
	return sticky(readerFunc(func(p []byte) (int, error) {
		if err := j.ctx.Err(); err != nil {
			return 0, err
		}
		n, err := r.Read(p)
		j.progress.add(n)
		if err != io.EOF && errors.Is(err, io.EOF) {
			return n, io.ErrUnexpectedEOF // only a bare io.EOF is a clean end
		}
		return n, err
	}))
}

// sticky repeats r's first error, which a peek would otherwise swallow.
func sticky(r io.Reader) io.Reader {
	var err error
	return readerFunc(func(p []byte) (n int, _ error) {
		if err == nil {
			n, err = r.Read(p)
		}
		return n, err
	})
}

// decompressor returns nil if r is not compressed.
func decompressor(r *bufio.Reader) (io.Reader, error) {
	const (
		zstdFrame     = "\x28\xb5\x2f\xfd"
		zstdSkippable = "\x50\x2a\x4d\x18" // pzstd starts with one
	)
	switch {
	case startsWith(r, "\x1f\x8b"):
		return gzip.NewReader(r)
	case startsWith(r, zstdFrame), startsWith(r, zstdSkippable):
		// With a concurrency of one there is no goroutine, so nothing to close.
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	case startsWith(r, "BZh"):
		if head, _ := r.Peek(10); len(head) == 10 && string(head[4:]) == "1AY&SY" {
			return bzip2.NewReader(r), nil
		}
	}
	return nil, nil
}

func blamingDamage(r io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		switch {
		case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
			err = fmt.Errorf("the zstd window is over the limit of %d MiB; compress it without long mode", maxWindow>>20)
		case err != nil && !errors.Is(err, io.EOF):
			err = fault.Damaged("the compressed data", err)
		}
		return n, err
	})
}

// withStored gives read the rest of the stream in a form that can be read in
// any order: the input itself if possible, or else a temporary copy.
func (j *job) withStored(rest *bufio.Reader, read func(*io.SectionReader) error) error {
	if j.stored != nil {
		consumed, _ := j.progress.get()
		at := consumed - int64(rest.Buffered())
		return read(io.NewSectionReader(j.stored, at, j.stored.Size()-at))
	}
	file, err := os.CreateTemp("", "accrete-*")
	if err != nil {
		return fmt.Errorf("this format needs a temporary copy: %w; give it as a plain file", err)
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	removed := os.Remove(file.Name()) == nil
	defer func() {
		_ = file.Close() // nothing in it is wanted any more
		if !removed {
			_ = os.Remove(file.Name())
		}
	}()
	size, err := io.Copy(file, io.LimitReader(rest, maxSpoolBytes+1))
	if err != nil {
		return err
	}
	if size > maxSpoolBytes {
		return fmt.Errorf("this format is limited to %d GiB when piped or compressed; give it as a plain file", maxSpoolBytes>>30)
	}
	return read(io.NewSectionReader(file, 0, size))
}
