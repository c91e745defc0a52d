package metrics

import "example.com/accrete/internal/codec"

const (
	minSpans, maxSpans = 256, 1024 // enough for a report to draw, and to zoom in on
	spanBytes          = 48
	firstSpanRows      = 50
)

// A span sums the weighted hits, or the absolute errors, of consecutive scored rows.
type span struct {
	LastRow, Scored                int64
	Weight, Model, Usual, Previous float64
}

// A history covers the stream in spans of equal length, which doubles whenever
// there would be too many.
type history struct {
	spans     []span
	doublings int
	budget    int64 // in bytes, or 0 for none
}

func (h *history) add(row int64, weight, model, usual, previous float64) {
	if n := len(h.spans); n == 0 || h.spans[n-1].Scored >= firstSpanRows<<h.doublings {
		if n == maxSpans || h.budget > 0 && n >= minSpans && n%2 == 0 && int64(n*spanBytes) >= h.budget {
			h.halve()
		}
		h.spans = append(h.spans, span{})
	}
	h.spans[len(h.spans)-1].extend(span{row, 1, weight, weight * model, weight * usual, weight * previous})
}

func (h *history) halve() {
	half := len(h.spans) / 2
	for i := range half {
		h.spans[i] = h.spans[2*i]
		h.spans[i].extend(h.spans[2*i+1])
	}
	h.spans = h.spans[:half]
	h.doublings++
}

func (s *span) extend(next span) {
	s.LastRow = next.LastRow
	s.Scored += next.Scored
	s.Weight += next.Weight
	s.Model += next.Model
	s.Usual += next.Usual
	s.Previous += next.Previous
}

func (h *history) code(c *codec.Coder, version int) {
	c.Index(&h.doublings, 0, 50)
	codec.Slice(c, &h.spans, func(s *span) {
		c.Count(&s.LastRow)
		codeRows(c, version, &s.Scored, &s.Weight)
		c.Float64(&s.Model)
		c.Float64(&s.Usual)
		c.Float64(&s.Previous)
	})
	c.Check(len(h.spans) <= maxSpans, "history")
}
