package train

import (
	"cmp"
	"math"

	"example.com/accrete/internal/codec"
	"example.com/accrete/learner"
)

// Each move of the unit of weight distorts the ratios between the rows before and after
// it. So it moves only during the first unitRows, and only if it is off by unitSlack.
const (
	unitRows  = 100
	unitSlack = 4
)

// A WeightUnit is near the mean of a stream's first positive weights. Learners get
// weights in this unit, so that only their ratios matter.
type WeightUnit struct {
	rows       int
	mean, unit float64
}

// Normalise puts the weights of b, whose rows are the stream's next, in the unit.
func (u *WeightUnit) Normalise(b *learner.Batch) {
	for i := range b.Len() {
		weight := &b.Notes(i).Weight
		if *weight == 0 {
			continue
		}
		if u.rows < unitRows {
			u.rows++
			u.mean += (*weight - u.mean) / float64(u.rows)
			// In single precision, weights that are just unitSlack apart are so on any scale.
			if off := float32(u.unit / u.mean); off < 1./unitSlack || off > unitSlack {
				u.unit = u.mean
			}
		}
		// Single precision drops the rounding errors by which two scales would differ.
		*weight = float64(float32(min(*weight/u.unit, learner.MaxWeight)))
	}
}

// Restore returns a weight on the user's scale.
func (u *WeightUnit) Restore(weight float64) float64 { return weight * cmp.Or(u.unit, 1) }

// PoolUnits returns the unit of a merged model, given its sites'.
func PoolUnits(units []WeightUnit) (pooled WeightUnit) {
	for _, u := range units {
		if pooled.rows += u.rows; u.rows > 0 {
			pooled.mean += (u.unit - pooled.mean) * (float64(u.rows) / float64(pooled.rows))
		}
	}
	pooled.rows, pooled.unit = min(pooled.rows, unitRows), pooled.mean
	return pooled
}

func (u *WeightUnit) code(c *codec.Coder) {
	c.Index(&u.rows, 0, unitRows+1)
	c.Between(0, math.MaxFloat64, &u.mean, &u.unit)
	c.Check(u.rows == 0 || u.mean > 0 && u.unit > 0, "unit of weight")
}
