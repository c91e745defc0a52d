package cluster

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/paired"
)

// rememberedKeys is how many of the latest idempotency keys a model knows again.
const rememberedKeys = 100_000

// A state is all that a shard has made of its log so far, but for the cases of its ledger.
type state struct {
	model    *accrete.Model
	position uint64 // of the last message applied
	lineage
	corrected uint64 // the position at which the model last took corrections
	changed   uint64 // and at which it last changed in any way
	taken     int64  // rows, by all shards together

	counts   Counts
	keys     recent[receipt]
	cursors  map[string]int64 // the next offset of each feed
	ledger   ledger.Ledger
	busy     ledger.Time // until when the model's corrections so far are paid for
	losses   paired.Record
	activity activity

	migrated []*ledger.Case // from a checkpoint of the first release
}

// A lineage says which states of a model continue one another, by positions in its log.
type lineage struct {
	Restored uint64 `json:"restored"`         // of the last entry that replaced the model
	Forgot   uint64 `json:"forgot,omitempty"` // of the last that had it forget
}

// Counts says what a model's log has held besides rows that were learned.
type Counts struct {
	Duplicates int64         `json:"duplicates" doc:"Requests that repeated an idempotency key, and so were not applied"`
	Dead       int64         `json:"dead_letters" doc:"Messages that could not be learned"`
	Gaps       int64         `json:"gaps" doc:"Messages that were missing from the log"`
	Labels     ledger.Counts `json:"labels"`
}

// A receipt is what came of an entry with an idempotency key.
type receipt struct {
	digest  uint64 // of its content
	learned int64
	labels  ledger.Counts
	skipped int64
}

// blurred is what is kept of a digest once rows have been forgotten: enough to notice nearly any
// reuse of a key, and too little to confirm a guess of the rows.
func blurred(digest uint64) uint64 { return digest & 0xff }

func (r *receipt) isFor(digest uint64) bool { return r.digest == digest || r.digest == blurred(digest) }

func (s *state) progress() progress {
	return progress{
		Position: s.position, lineage: s.lineage, Corrected: s.corrected, Rows: s.model.Rows(), Taken: s.taken,
		Counts: s.counts, Activity: s.activity.summary(),
	}
}

func (s *state) code(c *codec.Coder) {
	version := c.Version(2)
	c.Uint64(&s.position)
	c.Uint64(&s.Restored)
	c.Count(&s.counts.Duplicates)
	c.Count(&s.counts.Dead)
	c.Count(&s.counts.Gaps)
	s.counts.Labels.Code(c, version)
	s.keys.code(c, func(r *receipt) {
		c.Uint64(&r.digest)
		c.Count(&r.learned)
		if r.labels.Code(c, version); version > 1 {
			c.Count(&r.skipped)
		}
	})
	if version == 1 {
		s.migrated = decodeFirstLedger(c)
		return
	}
	for _, position := range []*uint64{&s.Forgot, &s.corrected, &s.changed} {
		c.Uint64(position)
	}
	c.Count(&s.taken)
	s.codeCursors(c)
	s.ledger.Code(c)
	c.Int64((*int64)(&s.busy))
	s.losses.Code(c)
	s.activity.code(c)
}

// encode returns a checkpoint: the model's file, the rest, and the file's length.
func (s *state) encode() ([]byte, error) {
	checkpoint := bytes.NewBuffer(make([]byte, 0, s.model.Summary().Bytes/2))
	if err := s.model.Encode(checkpoint); err != nil {
		return nil, err
	}
	length := uint64(checkpoint.Len())
	err := codec.Encode(checkpoint, s.code)
	return binary.LittleEndian.AppendUint64(checkpoint.Bytes(), length), err
}

func splitCheckpoint(checkpoint []byte) (file, rest []byte, err error) {
	end := len(checkpoint) - 8
	if end < 0 || binary.LittleEndian.Uint64(checkpoint[end:]) > uint64(end) {
		return nil, nil, errors.New("the checkpoint is damaged; restore the data from a backup")
	}
	length := binary.LittleEndian.Uint64(checkpoint[end:])
	return checkpoint[:length], checkpoint[length:end], nil
}

func decodeState(checkpoint []byte, kinds []accrete.Kind) (*state, error) {
	file, rest, err := splitCheckpoint(checkpoint)
	if err != nil {
		return nil, err
	}
	s := new(state)
	if err := codec.Decode(bytes.NewReader(rest), int64(len(rest)), s.code); err != nil {
		return nil, fmt.Errorf("the checkpoint cannot be read (%w); upgrade accrete, or restore the data from a backup", err)
	}
	s.model, err = decodeModel(file, kinds)
	return s, err
}

func decodeModel(file []byte, kinds []accrete.Kind) (*accrete.Model, error) {
	return accrete.Decode(bytes.NewReader(file), int64(len(file)), kinds...)
}

func encodeModel(m *accrete.Model) ([]byte, error) {
	var file bytes.Buffer
	err := m.Encode(&file)
	return file.Bytes(), err
}
