package features

import (
	"cmp"
	"math"
	"slices"

	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
	"example.com/accrete/internal/running"
)

var blank = math.NaN()

// A report is what one site has learned, in the merged layout and the user's units.
type report struct {
	site    int
	rows    float64
	columns []profile
	parts   matrix
	uses    []float64
	family  family

	otherUnits bool // some column was converted, and its spread confirms that
}

// A profile describes one dimension.
type profile struct {
	running.Moments // with no count if there were no values
	offset, noise   float64
}

func (l *learner) report(site int, origins []onehot.Origin) *report {
	own := slices.Repeat([]running.Moments{{Weight: float64(l.learned)}}, len(l.layout.Dimensions))
	r := &report{site: site, rows: float64(l.learned), columns: make([]profile, len(origins))}
	if m, ok := l.method.(*windowed); ok {
		m.archiveAll()
		own = m.window.lifetime(0)
	}
	d := l.method.dictionary()
	offsets := make([]float64, len(own))
	d.restore(offsets)
	r.parts, r.family = linalg.New(d.parts.Rows, len(origins)), d.family
	for j, o := range origins {
		if place := o.From; o.Zero {
			r.columns[j].Weight = r.rows
		} else if o.Held() {
			r.columns[j] = profile{own[place], offsets[place], d.span(place, 1)}
			for k := range r.parts.Rows {
				r.parts.Set(k, j, d.span(place, d.parts.At(k, place)))
			}
		}
	}
	r.uses = linalg.Map(d.usage, func(usage float64) float64 { return usage * r.rows })
	return r
}

// pooled is what the sites have learned between them, in the user's units.
type pooled struct {
	rows     float64
	columns  []profile
	features []*shared
}

// pool converts the reports to common units.
func pool(reports []*report, l *layout) *pooled {
	p := &pooled{columns: make([]profile, len(l.Dimensions))}
	for _, r := range reports {
		p.rows += r.rows
	}
	for d := range p.columns {
		if l.Dimensions[d].Numeric() {
			alignUnits(reports, d)
		}
	}
	return p
}

// sumColumns fills in the profiles. Differences between offsets count as noise.
func (p *pooled) sumColumns(reports []*report) {
	clear(p.columns)
	for d := range p.columns {
		var offsets running.Moments
		for _, r := range reports {
			c := &r.columns[d]
			p.columns[d].Merge(c.Moments)
			offsets.Merge(running.Moments{Weight: c.Weight, Mean: c.offset, Squares: c.Weight * c.noise * c.noise})
		}
		p.columns[d].offset, p.columns[d].noise = offsets.Mean, math.Sqrt(offsets.Variance())
	}
}

// alignUnits takes a site whose noise in a dimension is far from that of the median
// row's site to measure it in other units, and converts to those of that site.
func alignUnits(reports []*report, d int) {
	const otherUnits = 3
	varying := slices.DeleteFunc(slices.Clone(reports), func(r *report) bool { return r.columns[d].noise == 0 })
	slices.SortStableFunc(varying, func(a, b *report) int { return cmp.Compare(a.columns[d].noise, b.columns[d].noise) })
	var usual profile
	half := 0.0
	for _, r := range varying {
		half += r.rows / 2
	}
	for i := 0; half > 0 && i < len(varying); i++ {
		usual, half = varying[i].columns[d], half-varying[i].rows
	}
	for _, r := range varying {
		c := &r.columns[d]
		if factor := usual.noise / c.noise; factor > otherUnits || factor < 1.0/otherUnits {
			spread := math.Sqrt(usual.Variance() / c.Variance())
			r.otherUnits = r.otherUnits || spread > otherUnits || spread < 1.0/otherUnits
			scaleColumn(r.parts, d, factor)
			c.Mean, c.Squares = usual.offset+factor*(c.Mean-c.offset), c.Squares*factor*factor
			c.offset, c.noise = usual.offset, usual.noise
		}
	}
}
