package schema

import (
	"time"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
)

const secondsPerHour = 3600

// A clock is the zone in which a column's times were first written. Times in other zones
// are converted to it, so that an instant has one hour and one weekday however it is written.
// Files give offsets and not zones, so it keeps the offset met in each month.
type clock struct {
	offsets [12]int // seconds east of UTC
	known   [12]bool

	mixed bool // the first times were in several zones, so each is taken to be local to its row
}

// usual returns the offset of the nearest month that has one.
func (c *clock) usual(month time.Month) (offset int, ok bool) {
	for away := range 7 {
		for _, m := range [2]int{(int(month) + 11 - away) % 12, (int(month) + 11 + away) % 12} {
			if c.known[m] {
				return c.offsets[m], true
			}
		}
	}
	return 0, false
}

// zoned reports whether times without a zone are taken to have the clock's.
func (c *clock) zoned() bool {
	_, known := c.usual(time.January)
	return known && !c.mixed
}

// keeps reports whether a time with this offset is already on the clock, and otherwise what the clock's offset is.
func (c *clock) keeps(month time.Month, offset int) (usual int, ok bool) {
	usual, known := c.usual(month)
	if !known || c.mixed || offset == usual {
		return offset, true
	}
	if offset != usual+secondsPerHour && offset != usual-secondsPerHour {
		return usual, false
	}
	// An hour's difference is daylight saving, unless it is UTC, to which exports are often converted.
	for m, other := range c.offsets {
		if c.known[m] && other == offset {
			return usual, true
		}
	}
	return usual, offset != 0
}

// local returns m on the clock.
func (c *clock) local(m cell.Moment) cell.Moment {
	if m.Zoned {
		_, offset := m.Time.Zone()
		if usual, ok := c.keeps(m.Time.Month(), offset); !ok {
			m.Time = m.Time.In(cell.Zone(usual))
		}
	} else if usual, ok := c.usual(m.Time.Month()); ok && m.HasDate && !c.mixed { // it is the clock's own reading
		m.Time = m.Time.Add(-time.Duration(usual) * time.Second).In(cell.Zone(usual))
	}
	return m
}

// learnClock notes the offsets of f's times.
func (f *field) learnClock() {
	c := &f.clock
	_, settled := c.usual(time.January)
	for row := 0; row < f.cells.Len() && !c.mixed; row++ {
		m, _ := f.written(row)
		if !m.Zoned {
			if !m.Time.IsZero() {
				return // the rest are unlikely to have a zone
			}
			continue
		}
		_, offset := m.Time.Zone()
		offset %= 24 * secondsPerHour
		usual, kept := c.keeps(m.Time.Month(), offset)
		if !settled && max(offset-usual, usual-offset) > secondsPerHour {
			c.mixed = true
		} else if month := m.Time.Month() - 1; (kept || !settled) && m.HasDate {
			c.offsets[month], c.known[month] = offset, true
		}
	}
}

func (c *clock) code(coder *codec.Coder) {
	const day = 24 * secondsPerHour
	coder.Bool(&c.mixed)
	for m := range c.offsets {
		if coder.Bool(&c.known[m]); c.known[m] {
			coder.Index(&c.offsets[m], -day, day)
		}
	}
}
