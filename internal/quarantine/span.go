package quarantine

import (
	"math"

	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/running"
)

// A span is the range of a task's ordinary targets.
type span struct {
	rows            int64
	lowest, highest []float64 // most extreme first; highest is negated
}

func (s *span) add(y float64) {
	s.rows++
	s.lowest = running.KeepLeast(s.lowest, y, keptExtremes)
	s.highest = running.KeepLeast(s.highest, -y, keptExtremes)
}

// beyond returns by how many widths of the span y lies outside it, if so many extremes are set
// aside at each end.
func (s *span) beyond(y float64, aside int) float64 {
	low, high := s.lowest[aside], -s.highest[aside]
	if low == high { // as before the first of some rare events
		return 0
	}
	return max(0, y-high, low-y) / (high - low)
}

// tiny reports a positive target that is far too small, as it cannot lie a width below. That takes
// more where targets span many orders, or thin out only slowly towards zero.
func (s *span) tiny(y float64) bool {
	const tailPower = 3
	low, tail := s.lowest[1], s.lowest[keptExtremes-1]/s.lowest[1]
	return 0 < y && y < low && low/y > max(leastShrinkage, math.Sqrt(-s.highest[1]/low), math.Pow(tail, tailPower))
}

func (s *span) code(c *codec.Coder) {
	c.Count(&s.rows)
	c.Finites(&s.lowest)
	c.Finites(&s.highest)
	kept := int(min(s.rows, keptExtremes))
	c.Check(len(s.lowest) == kept && len(s.highest) == kept, "span of targets")
}
