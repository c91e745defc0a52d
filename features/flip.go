package features

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/linalg"
)

// flip turns binary features that stand for the lack of something into that thing.
func (s *search) flip() {
	const common, ambiguous = 0.75, 0.35
	if s.family != binary {
		return
	}
	w, before := &s.window, s.fit
	for k, feature := range before.features {
		offset := floats.MulTo(make([]float64, w.width()), w.origin, w.gain)
		floats.Add(offset, s.fit.basis.Row(0))
		part := s.fit.basis.Row(k + 1)
		offsetShrinks := 2*linalg.Dot(offset, part)+squaredNorm(part) < 0
		if feature.usage > common || feature.usage > ambiguous && offsetShrinks {
			s.fit = s.fit.flipped(k)
		}
	}
	if s.fit != before {
		s.fit.encode(w)
	}
}

// flipped returns f with z → 1−z, b → b+a and a → −a for feature k, which leaves
// every reconstruction as it was.
func (f *fit) flipped(k int) *fit {
	t, basis, features := linalg.Identity(f.basis.Rows), f.basis.Clone(), slices.Clone(f.features)
	t.Set(k+1, 0, 1)
	t.Set(k+1, k+1, -1)
	floats.Add(basis.Row(0), basis.Row(k+1))
	floats.Scale(-1, basis.Row(k+1))
	flipped := &features[k]
	flipped.usage, flipped.archivedUses = 1-flipped.usage, max(flipped.archivedRows-flipped.archivedUses, 0)
	return f.recoded(t, basis, features)
}
