package learnertest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"slices"
	"time"

	"example.com/accrete"
)

// patience is how long a few rows may take before the learner is deemed stuck.
var patience = time.Minute

// survivesDamagedState alters the learner's bytes behind the checksum, as a
// crafted file would.
func survivesDamagedState(t *trial) {
	for _, rows := range []int{20, 300} {
		file, later := t.encode(t.trained(t.roughRows(rows))), t.roughRows(30)
		state := t.learnerState(file)
		t.decode(file) // refusing everything is no way to pass
		for range effort(120) {
			damaged, how := t.damage(state)
			if err := guard(func() error { return useDamaged(t.kind, file, damaged, later) }); err != nil {
				t.Fatalf("after %d rows, with %s of %d: %v", rows, how, len(state), err)
			}
		}
	}
}

// learnerState returns the part of a model file that the learner wrote.
func (t *trial) learnerState(file []byte) (state []byte) {
	spy := t.kind
	spy.Decode = func(_ accrete.Config, _ *accrete.Schema, r io.Reader, _ int64) (_ accrete.Learner, err error) {
		state, err = io.ReadAll(r)
		return nil, err
	}
	_, err := accrete.Decode(bytes.NewReader(file), int64(len(file)), spy)
	t.must(err)
	if len(state) == 0 {
		t.Fatalf("Encode wrote nothing, not even a version")
	}
	return state
}

// damage returns an altered copy of state, and says what was done.
func (t *trial) damage(state []byte) ([]byte, string) {
	// Lengths and counts gather at the ends, so those are hit more often.
	at := int(math.Pow(float64(len(state)+1), t.random.Float64())) - 1
	switch t.random.IntN(3) {
	case 0:
		at = len(state) - 1 - at
	case 1:
		at = t.random.IntN(len(state))
	}
	patches := [][]byte{
		{state[at] ^ 1<<t.random.IntN(8)}, {state[at] + 2}, {state[at] - 2}, {0}, {1}, {0x7e},
		binary.LittleEndian.AppendUint64(nil, math.Float64bits(math.NaN())),
		binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(math.Inf(-1)))),
	}
	switch choice := t.random.IntN(len(patches) + 2); choice {
	case len(patches):
		return state[:at], fmt.Sprintf("a cut at byte %d", at)
	case len(patches) + 1:
		huge := binary.AppendVarint(nil, 1<<(20+t.random.IntN(43)))
		return slices.Concat(state[:at], huge, state[at+1:]), fmt.Sprintf("%x in place of byte %d", huge, at)
	default:
		damaged := slices.Clone(state)
		copy(damaged[at:], patches[choice])
		return damaged, fmt.Sprintf("%x written at byte %d", patches[choice], at)
	}
}

// useDamaged opens file with state in place of the learner's own. It is no fault
// to refuse that, but a model that opens must work.
func useDamaged(kind accrete.Kind, file, state []byte, table *accrete.Table) error {
	decode := kind.Decode
	kind.Decode = func(config accrete.Config, s *accrete.Schema, _ io.Reader, _ int64) (accrete.Learner, error) {
		return decode(config, s, bytes.NewReader(state), int64(len(state)))
	}
	m, err := accrete.Decode(bytes.NewReader(file), int64(len(file)), kind)
	if err != nil {
		return nil
	}
	_, err = m.Predict(table)
	return errors.Join(err, checkTables(m), m.Learn(table), m.Encode(io.Discard))
}

// guard runs job, and turns a panic or a hang into an error.
func guard(job func() error) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		done <- job()
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(patience):
		return fmt.Errorf("no result after %v", patience)
	}
}
