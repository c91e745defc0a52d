package learner

import (
	"math"

	"example.com/accrete/internal/codec"
)

// An Origin tells a stored row from all others, so that it can be found and forgotten.
// It is zero for a stand-in, and for a row that the first release stored.
type Origin struct {
	Row   int64  // from 1, in its model's stream; 0 if it came by a merge
	Print uint64 // a fingerprint of all its cells
	Keys  []Key  // of the cells that its inputs do not spell out, such as ids
	Again bool   // it had been learned before

	// Wait is how long after its time its label became known, if a column said.
	Wait float32
}

// A Key stands for a cell that is not stored.
type Key struct {
	Column uint32 // as a [Term] has it
	Cell   uint32 // a hash
}

// KeyBytes is the size of a [Key].
const KeyBytes = 8

// CodeOrigin writes or reads an origin, for the learners of this module.
func CodeOrigin(c *codec.Coder, o *Origin) {
	c.Count(&o.Row)
	c.Uint64(&o.Print)
	waited := o.Wait != 0
	c.Bool(&o.Again)
	if c.Bool(&waited); waited {
		c.Float32(&o.Wait)
		c.Check(o.Wait > 0 && o.Wait <= math.MaxFloat32, "wait for a label")
	}
	codec.Slice(c, &o.Keys, func(k *Key) {
		c.Uint32(&k.Column)
		c.Uint32(&k.Cell)
	})
}

// Stored says how a [RowKeeper] held a row. It is nil for one that is new.
type Stored struct {
	// StandsFor is how many rows of the stream it represents in a sample, or 0 if it is in none.
	StandsFor int64

	// Weight is the row's own. That of its [Notes] is less if the sample favours such rows.
	Weight float64

	// StandIn says that it is no real row, but was drawn from several by [RowDropper.DropRows].
	StandIn bool
}
