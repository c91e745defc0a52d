package rows

import (
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/running"
)

// Bounds are the range of ordinary numeric targets, which is that of all but the few
// most extreme on each side. So an outlier becomes ordinary once it recurs.
type Bounds struct {
	Low, High float64

	seen            int64
	lowest, highest []float64 // most extreme first; highest is negated
}

// Add counts a target.
func (b *Bounds) Add(y float64) {
	b.seen++
	b.lowest = running.KeepLeast(b.lowest, y, keptExtremes)
	b.highest = running.KeepLeast(b.highest, -y, keptExtremes)
	b.derive()
}

func (b *Bounds) derive() {
	if len(b.lowest) > 0 {
		aside := min(leastAside+b.seen/rowsPerAside, int64(len(b.lowest)/asideShare))
		b.Low, b.High = b.lowest[aside], -b.highest[aside]
	}
}

// Clip returns y, or the nearest ordinary target if y is an outlier.
func (b *Bounds) Clip(y float64) float64 {
	reach := outlierRanges * (b.High - b.Low)
	if reach > 0 && (y > b.High+reach || y < b.Low-reach) {
		return num.Clamp(y, b.Low, b.High)
	}
	return y
}

func (b *Bounds) code(c *codec.Coder) {
	c.Count(&b.seen)
	c.Finites(&b.lowest)
	c.Finites(&b.highest)
	if c.Check(len(b.lowest) == len(b.highest) && len(b.lowest) <= keptExtremes, "bounds"); c.Decoded() {
		b.derive()
	}
}
