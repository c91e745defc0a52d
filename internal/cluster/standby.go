package cluster

import (
	"time"

	"example.com/accrete"
)

const (
	// An entry that should take less than this holds nobody up.
	briefEntry = 20 * time.Millisecond

	// A copy is made only if the entry should take this many times as long.
	copyWorth = 5
)

// A standby decides when a copy of a model should answer while the model itself
// learns an entry. The copy has every acknowledged row, and spares predictions the
// wait for a long update. It goes by what copying and learning took last.
type standby struct {
	learning float64 // seconds for each byte of an entry
	copying  float64 // seconds for each byte of the model
}

// copyFor returns nil if a copy is not worth making.
func (s *standby) copyFor(model *accrete.Model, e *entry) *accrete.Model {
	expected := s.learning * float64(len(e.data))
	if e.replacesOrStores() || e.Operation == opRemember ||
		len(e.data) == 0 || s.learning > 0 && expected < briefEntry.Seconds() {
		return nil
	}
	size, start := float64(model.Summary().Bytes+1<<20), time.Now() // so that a small model's fixed costs do not mislead
	if s.learning > 0 && expected < copyWorth*s.copying*size {
		return nil
	}
	copied, err := model.Clone()
	if err != nil {
		return nil
	}
	s.copying = time.Since(start).Seconds() / size
	return copied
}

// learned notes how long an entry took. A slow one is remembered for a while, as
// costly upkeep comes only with some.
func (s *standby) learned(e *entry, took time.Duration) {
	const fading, leastBytes = 0.8, 4096
	if e.Operation == opForget || e.Operation == opRemember { // which hold up no prediction
		return
	}
	s.learning = max(fading*s.learning, took.Seconds()/float64(max(len(e.data), leastBytes)))
}
