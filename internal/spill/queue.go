// Package spill holds and sorts more rows than fit in memory, with the help of temporary files.
package spill

import (
	"encoding/gob"
	"fmt"
	"io"
	"os"

	"example.com/accrete/table"
)

// A Queue gives values back in the order they came. Those past its budget wait in a
// temporary file, until Close.
type Queue[T any] struct {
	Budget int64 // in bytes

	memory []sized[T]
	size   int64

	file    *tempFile
	encoder *gob.Encoder
	decoder *gob.Decoder
	spilled int
}

type sized[T any] struct {
	value T
	size  int64
}

// Len returns the number of values that wait.
func (q *Queue[T]) Len() int { return len(q.memory) + q.spilled }

// Push adds a value that takes about size bytes.
func (q *Queue[T]) Push(value T, size int64) error {
	if q.Len() == 0 || q.spilled == 0 && q.size+size <= q.Budget {
		q.memory, q.size = append(q.memory, sized[T]{value, size}), q.size+size
		return nil
	}
	if q.file == nil {
		file, err := newTempFile()
		if err != nil {
			return err
		}
		q.file, q.encoder, q.decoder = file, gob.NewEncoder(file), gob.NewDecoder(file)
	}
	q.spilled++
	return explain(q.encoder.Encode(value))
}

// Pop removes the oldest value. It returns io.EOF if there is none.
func (q *Queue[T]) Pop() (value T, err error) {
	switch {
	case len(q.memory) > 0:
		value, q.size = q.memory[0].value, q.size-q.memory[0].size
		q.memory[0], q.memory = sized[T]{}, q.memory[1:]
		return value, nil
	case q.spilled == 0:
		return value, io.EOF
	}
	q.spilled--
	err = q.decoder.Decode(&value)
	return value, explain(err)
}

// Close empties the queue.
func (q *Queue[T]) Close() {
	if q.file != nil {
		q.file.discard()
	}
	*q = Queue[T]{Budget: q.Budget}
}

// A tempFile is read from its start while it is written at its end.
type tempFile struct {
	*os.File
	read    int64
	removed bool
}

func newTempFile() (*tempFile, error) {
	file, err := os.CreateTemp("", "accrete-rows-")
	if err != nil {
		return nil, explain(err)
	}
	// Where the system allows this, not even a killed process leaves rows behind.
	return &tempFile{File: file, removed: os.Remove(file.Name()) == nil}, nil
}

// Scratch returns a temporary file for any bytes, and a function that discards it.
func Scratch() (file *os.File, discard func(), err error) {
	f, err := newTempFile()
	if err != nil {
		return nil, nil, err
	}
	return f.File, f.discard, nil
}

func (f *tempFile) discard() {
	_ = f.Close() // its content is no longer wanted
	if !f.removed {
		_ = os.Remove(f.Name())
	}
}

func (f *tempFile) Read(p []byte) (int, error) {
	n, err := f.ReadAt(p, f.read)
	if f.read += int64(n); n > 0 {
		return n, nil
	}
	return 0, err
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep rows in a temporary file (%v); make room in %s, or name another folder in TMPDIR",
		err, os.TempDir())
}

// Size returns roughly how many bytes t takes.
func Size(t *table.Table) int64 {
	size := 8 * (len(t.Lines) + len(t.Weights))
	for i := range t.Columns {
		c := &t.Columns[i]
		size += 96 + 8*len(c.Numbers) + 24*len(c.Times) + 16*len(c.Text)
		for _, text := range c.Text {
			size += len(text)
		}
	}
	for _, entries := range t.Entries {
		size += 24 + 32*len(entries)
	}
	return int64(size)
}
