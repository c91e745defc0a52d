package forest

// A grid lays out the features of a group that has a shape.
type grid struct {
	width, height int
	features      []int32 // by position; none where the input has not varied
}

func (g *grid) at(row, column int) int32 {
	if position := row*g.width + column; row >= 0 && column >= 0 && column < g.width && position < len(g.features) {
		return g.features[position]
	}
	return none
}

// An atom is a patch of a grid to sum, less perhaps the patch next to it.
type atom struct {
	longest  int // side
	contrast bool
}

// Each contrast is half the list after its sum.
var atoms = [...]atom{{2, false}, {4, false}, {8, false}, {2, true}, {4, true}, {8, true}}

const firstAtomShape = len(densities)

// tryAtom scores a patch around a feature, three times in four if the feature is in
// a grid. It reports whether it found one that can split the sample.
func (b *builder) tryAtom(feature int32) bool {
	f := &b.features[feature]
	if len(b.grids) == 0 || b.grids[f.group].width == 0 || f.categorical || b.rng.below(4) == 0 {
		return false
	}
	g, c := &b.grids[f.group], b.next()
	c.kind, c.shape, c.terms = projectionNode, b.odds.atom(b.rng), c.terms[:0]
	shape := atoms[c.shape-firstAtomShape]
	height, width := 1, shape.longest-b.rng.below(shape.longest/2)
	if g.height > 1 {
		// In an image, large sums win often but say much the same thing, which makes
		// the trees alike. Small patches and edges vary more.
		side := func(whole int) int { return 1 + b.rng.below(clamp(whole/4, 2, shape.longest)) }
		height, width = side(g.height), side(g.width)
		if !shape.contrast && b.rng.below(4) > 0 {
			c.shape, shape.contrast = c.shape+len(atoms)/2, true
		}
	}
	top, left := f.position/g.width-b.rng.below(height), f.position%g.width-b.rng.below(width)
	b.addPatch(g, top, left, height, width, 1)
	if shape.contrast {
		if g.height > 1 && b.rng.below(2) == 0 {
			top += height
		} else {
			left += width
		}
		b.addPatch(g, top, left, height, width, -1)
	}
	return len(c.terms) >= 2 && b.considerProjection(1)
}

func (b *builder) addPatch(g *grid, top, left, height, width int, weight float32) {
	for row := top; row < top+height; row++ {
		for column := left; column < left+width; column++ {
			if feature := g.at(row, column); feature != none {
				b.next().terms = append(b.next().terms, term{
					feature: feature, weight: weight, mean: b.sample.typical(feature), low: -largestValue, high: largestValue,
				})
			}
		}
	}
}

// typical returns some row's value of a feature, to stand in where it is missing.
func (s *sample) typical(feature int32) float32 {
	const absurd = 1e6 // subtracting more would round the other rows' values away
	for i := range s.items {
		if v := s.items[i].x[feature]; v > -absurd && v < absurd {
			return v
		}
	}
	return 0
}
