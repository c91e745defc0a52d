package features

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/linalg"
)

// activeUses is how many rows of the window hold a feature that is in use.
const activeUses = 10

// unmix replaces the features in use by the independent components of their codes.
// That separates sums and differences of true features, which EM cannot, and drops
// directions that hold only noise.
func (s *search) unmix() bool {
	w := &s.window
	var active []int // rows of the basis
	tallies, _ := s.fit.tallies(w, len(w.rows))
	for k, t := range tallies {
		if t.likely >= activeUses {
			active = append(active, k+1)
		}
	}
	if len(active) < 2 {
		return false
	}
	proposal := s.fit.unmixed(w, active)
	if proposal == nil {
		return false
	}
	s.fit.step(w)
	const steps = 6
	return s.adopt(proposal, steps, s.fit.luck(w, len(active))+s.fit.flatness(w)-proposal.flatness(w))
}

// luck returns what unmixing may gain without being right. It gets more steps of EM
// than the fit does, and it can turn each pair of features to suit the window alone,
// while the archive holds the fit still.
func (f *fit) luck(w *window, features int) float64 {
	rows, archived := float64(len(w.rows)), f.gram.At(0, 0)
	return min(w.varying(), rows/8)/2 + float64(features*features)*archived/(archived+rows)
}

// flatness estimates the nats that codes with light tails would gain from a prior of
// their own shape. The continuous families could not otherwise tell parts that are
// simply on or off from a rotation of them. The Edgeworth series gives κ₄²/48 a row,
// which falls far short for two clusters, so this takes four times that.
func (f *fit) flatness(w *window) (nats float64) {
	if f.family == binary {
		return 0
	}
	codes := selectRows(f.amounts, w.inliers())
	centreColumns(codes)
	for k := range f.features {
		if _, kurtosis := cumulants(columnOf(codes, k+1)); kurtosis < 0 && kurtosis >= -2 {
			nats += float64(codes.Rows) * kurtosis * kurtosis / 12
		}
	}
	return nats
}

// gramFactor returns the Cholesky factor of the parts' dot products, with a ridge.
func gramFactor(parts matrix) (l matrix, ok bool) {
	l = gramOf(parts)
	trace := 0.0
	for k := range l.Rows {
		trace += l.At(k, k)
	}
	addDiagonal(l, 1e-6*trace/float64(l.Rows))
	return l, linalg.Cholesky(l)
}

// A source is a new feature, whose code is weights·u + shift for the old codes u.
type source struct {
	part, weights []float64
	shift         float64
	mean, usage   float64 // of the new code
}

// unmixed returns the proposal, or nil if there is nothing new to propose.
func (f *fit) unmixed(w *window, active []int) *fit {
	parts := selectRows(f.basis, active)
	l, ok := gramFactor(parts)
	if !ok {
		return nil
	}
	// The least-squares codes are free of the prior's pull towards the old features.
	free := product(w.allResiduals(f), plain, parts, transposed)
	linalg.SolveRight(l, transposed, free)
	linalg.SolveRight(l, plain, free)
	loose := *f
	loose.amounts = f.amounts.Clone()
	for i := range free.Rows {
		for j, k := range active {
			free.Row(i)[j] += f.amounts.At(i, k)
			loose.amounts.Set(i, k, free.At(i, j))
		}
	}
	codes := selectRows(free, w.inliers())
	mean := centreColumns(codes)
	noiseEdge := 1 + math.Sqrt(w.varying()/float64(codes.Rows))
	unmixing, mixing := independentComponents(codes, l, noiseEdge*noiseEdge)
	if unmixing.Rows == 0 {
		return nil
	}
	signals := product(unmixing, plain, codes, transposed)
	sharpen(signals, unmixing, mixing)
	patterns, sources := product(mixing, plain, parts, plain), make([]source, unmixing.Rows)
	for j := range sources {
		sources[j] = f.family.sourceOf(signals.Row(j), unmixing.Row(j), patterns.Row(j), mean)
	}
	heirs := f.family.match(sources, parts)
	if unchanged(parts, heirs) {
		return nil
	}
	return loose.replaced(active, mean, heirs)
}

func unchanged(parts matrix, heirs []*source) bool {
	const same = 0.995
	for k, heir := range heirs {
		if heir == nil || math.Abs(cosine(parts.Row(k), heir.part)) < same {
			return false
		}
	}
	return true
}

// sourceOf shifts and scales a signal of mean 0 to suit the family.
// It takes over the slices, apart from meanCode.
func (f family) sourceOf(signal, weights, pattern, meanCode []float64) source {
	skew := 0.0
	for _, v := range signal {
		skew += v * v * v
	}
	if f == nonneg {
		skew = floats.Sum(pattern)
	}
	sign := math.Copysign(1, skew)
	floats.Scale(sign, signal)
	base, scale, usage := f.standardise(signal)
	floats.Scale(sign/scale, weights)
	floats.Scale(sign*scale, pattern)
	return source{part: pattern, weights: weights, shift: -base/scale - linalg.Dot(weights, meanCode), mean: -base / scale, usage: usage}
}

// standardise returns the value of a signal in rows without the feature, its scale
// in the others, and their share. It reorders the signal.
func (f family) standardise(signal []float64) (base, scale, usage float64) {
	switch _, kurtosis := cumulants(signal); {
	case f == binary:
		return twoMeans(signal)
	case f == nonneg:
		base = quantile(signal, 0.3)
	case kurtosis < 0: // nothing like sparse
		return 0, math.Sqrt(squaredNorm(signal) / float64(len(signal))), 0.99
	default:
		base = quantile(signal, 0.5)
	}
	floats.AddConst(-base, signal)
	size, square := floats.Norm(signal, 1)/float64(len(signal)), squaredNorm(signal)/float64(len(signal))
	usage = clamp(1.3*size*size/square, 0.02, 0.9)
	return base, math.Sqrt(square / usage), usage
}

// twoMeans splits a signal of mean 0 into a low and a high cluster.
func twoMeans(signal []float64) (low, gap, highShare float64) {
	const iterations = 10
	threshold := quantile(signal, 0.98) / 2
	for range iterations {
		split, _ := slices.BinarySearch(signal, threshold)
		split = min(max(split, 1), len(signal)-1)
		highs := float64(len(signal) - split)
		low = floats.Sum(signal[:split]) / float64(split)
		gap, highShare = floats.Sum(signal[split:])/highs-low, highs/float64(len(signal))
		threshold = low + gap/2
	}
	return low, gap, highShare
}

// match returns the heir of each old part, or nil, pairing the most alike first.
// Where the sign is free, an heir takes the old one's.
func (f family) match(sources []source, parts matrix) []*source {
	type pair struct {
		old, source int
		cosine      float64
	}
	var pairs []pair
	for k := range parts.Rows {
		for j := range sources {
			pairs = append(pairs, pair{k, j, cosine(parts.Row(k), sources[j].part)})
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(math.Abs(b.cosine), math.Abs(a.cosine)) })
	heirs, taken := make([]*source, parts.Rows), make([]bool, len(sources))
	for _, p := range pairs {
		if heirs[p.old] != nil || taken[p.source] {
			continue
		}
		heir := &sources[p.source]
		heirs[p.old], taken[p.source] = heir, true
		if p.cosine < 0 && f.signed() {
			floats.Scale(-1, heir.part)
			floats.Scale(-1, heir.weights)
			heir.shift, heir.mean = -heir.shift, -heir.mean
		}
	}
	return heirs
}

// replaced returns f with each active row of the basis given to its heir, or dropped.
func (f *fit) replaced(active []int, meanCode []float64, heirs []*source) *fit {
	t, basis, features := identity(f.basis.Rows), f.basis.Clone(), slices.Clone(f.features)
	var dropped []int
	for j, k := range active {
		linalg.Axpy(basis.Row(0), meanCode[j], f.basis.Row(k))
		heir := heirs[j]
		if heir == nil {
			dropped = append(dropped, k)
			continue
		}
		if f.family == nonneg {
			clipNegative(heir.part)
		}
		linalg.Axpy(basis.Row(0), -heir.mean, heir.part)
		copy(basis.Row(k), heir.part)
		t.Set(k, 0, heir.shift)
		for i, old := range active {
			t.Set(k, old, heir.weights[i])
		}
		features[k-1].usage = heir.usage
	}
	// Every family's codes have a mean square of 1 when held, so the archive's
	// squares estimate its uses.
	turned := product(t, plain, f.gram, plain)
	for _, k := range active {
		feature := &features[k-1]
		feature.archivedUses = clamp(linalg.Dot(turned.Row(k), t.Row(k)), 0, f.gram.At(0, 0))
		feature.archivedRows = clamp(feature.archivedUses/feature.usage, feature.archivedRows, max(f.gram.At(0, 0), feature.archivedRows))
	}
	return f.recodedWithout(dropped, t, basis, features)
}

// recodedWithout is recoded, after dropping some rows of t and basis with their features.
func (f *fit) recodedWithout(dropped []int, t, basis matrix, features []feature) *fit {
	rows, kept := []int{0}, []feature(nil)
	for k := range features {
		if !slices.Contains(dropped, k+1) {
			rows, kept = append(rows, k+1), append(kept, features[k])
		}
	}
	return f.recoded(selectRows(t, rows), selectRows(basis, rows), kept)
}
