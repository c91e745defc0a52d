package cluster

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"example.com/accrete"
	"example.com/accrete/internal/codec"
)

// rememberedKeys is how many of the latest idempotency keys a model knows again.
const rememberedKeys = 100_000

// A state is all that a shard has made of its log so far.
type state struct {
	model    *accrete.Model
	position uint64 // of the last message applied
	lineage
	counts Counts
	keys   recent[receipt]
	ledger ledger
}

// A lineage says which states of a model continue one another, by positions in its log.
type lineage struct {
	Restored uint64 `json:"restored"`         // of the last entry that replaced the model
	Forgot   uint64 `json:"forgot,omitempty"` // of the last that had it forget
}

// Counts says what a model's log has held besides rows that were learned.
type Counts struct {
	Duplicates int64       `json:"duplicates" doc:"Requests that repeated an idempotency key, and were not applied again"`
	Dead       int64       `json:"dead_letters" doc:"Messages that could not be learned"`
	Gaps       int64       `json:"gaps" doc:"Messages that were missing from the log"`
	Labels     LabelCounts `json:"labels"`
}

// A receipt is what came of an entry with an idempotency key.
type receipt struct {
	digest  uint64 // of its content
	learned int64
	labels  LabelCounts
}

// blurred is what is kept of a digest once rows have been forgotten: enough to notice nearly any
// reuse of a key, and too little to confirm a guess of the rows.
func blurred(digest uint64) uint64 { return digest & 0xff }

func (r *receipt) isFor(digest uint64) bool { return r.digest == digest || r.digest == blurred(digest) }

func (s *state) progress() progress {
	return progress{Position: s.position, lineage: s.lineage, Rows: s.model.Rows(), Counts: s.counts}
}

func (s *state) code(c *codec.Coder) {
	version := c.Version(2)
	c.Uint64(&s.position)
	c.Uint64(&s.Restored)
	c.Count(&s.counts.Duplicates)
	c.Count(&s.counts.Dead)
	c.Count(&s.counts.Gaps)
	s.counts.Labels.code(c)
	s.keys.code(c, func(r *receipt) {
		c.Uint64(&r.digest)
		c.Count(&r.learned)
		r.labels.code(c)
	})
	if s.ledger.code(c); version == 1 {
		s.ledger.hashIDs()
		return
	}
	c.Uint64(&s.Forgot)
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
