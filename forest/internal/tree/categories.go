package tree

import (
	"math"

	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
)

// A categorySet has a bit for each category that does not go where missing and new ones do.
type categorySet []uint64

func (s categorySet) has(category float32) bool {
	return category >= 0 && category < float32(64*len(s)) && s[int(category)/64]>>(uint(int(category))%64)&1 == 1
}

// categories returns the feature and the set of a node that has one, which may be in the memory of mask.
func (t *Tree) categories(n *node, mask *[1]uint64) (feature int32, set categorySet) {
	if n.kind == maskNode {
		mask[0] = uint64(math.Float32bits(n.threshold))
		return n.index, mask[:]
	}
	return int32(t.sets[n.index]), t.sets[n.index+1:][:n.size]
}

// categorySides is [grower.sides], for a node that has a set.
func (t *Tree) categorySides(n *node, items []item, rights []int32) {
	var mask [1]uint64
	column, set := t.categories(n, &mask)
	missingRight := num.Bit(n.missingRight)
	for i := range rights {
		rights[i] = num.Bit(set.has(items[i].x[column])) ^ missingRight
	}
}

// categoryMeans is scratch memory for ordering a sample's categories.
type categoryMeans struct {
	sums  []struct{ z, weight float32 } // by category, and then for missing values; zero between uses
	codes []int32                       // of the sample's rows
	met   []int32                       // each of those once
}

// replaceByMeans replaces each category in c's values by its mean z, after which it
// splits like a number. It returns how many categories there are.
func (m *categoryMeans) replaceByMeans(c *candidate, s *sample) int {
	values := c.values
	missingCode := int32(c.high) + 1
	m.sums = num.Widened(m.sums, int(missingCode)+1)
	m.codes, m.met = num.Sized(m.codes, len(values)), num.Sized(m.met, len(values)+1)
	sums, codes, met, z, weights := m.sums, m.codes[:len(values)], m.met, s.z[:len(values)], s.weights[:len(values)]
	sums[missingCode].z, sums[missingCode].weight = float32(math.NaN()), 1
	categories := 0
	for i, v := range values {
		code := int32(v)
		if num.Missing(v) {
			code = missingCode
		}
		sum := &sums[code]
		codes[i], met[categories] = code, code
		categories += int(num.Bit(sum.weight == 0))
		sum.z, sum.weight = sum.z+z[i], sum.weight+weights[i]
	}
	least, most := ordinal(infinity), ordinal(-infinity)
	for _, code := range met[:categories] {
		sum := &sums[code]
		sum.z, sum.weight = sum.z/sum.weight+float32(code)*categoryNudge, 0
		least, most = min(least, ordinal(sum.z)), max(most, ordinal(sum.z))
	}
	c.low, c.high = fromOrdinal(least), fromOrdinal(most)
	for i, code := range codes {
		values[i] = sums[code].z
	}
	for _, code := range met[:categories] {
		sums[code].z = 0
	}
	sums[missingCode].z, sums[missingCode].weight = 0, 0
	return categories
}

// commitCategories gives n the set that its threshold makes of c's means. One that fits goes
// in the node, which spares each row a wait for memory.
func (b *grower) commitCategories(n *node, c *candidate) {
	var set [feature.MaxCategories / 64]uint64
	words := uint32(0)
	for i, mean := range c.values {
		if !num.Missing(mean) {
			category := uint32(b.sample.items[i].x[c.feature])
			listed := uint32(num.Bit(mean > n.threshold != n.missingRight))
			set[category/64] |= uint64(listed) << (category % 64)
			words = max(words, listed*(category/64+1))
		}
	}
	if words <= 1 && set[0] <= math.MaxUint32 {
		n.kind, n.threshold = maskNode, math.Float32frombits(uint32(set[0]))
		return
	}
	t := b.tree
	n.index, n.size = int32(len(t.sets)), uint8(words)
	t.sets = append(append(t.sets, uint64(c.feature)), set[:words]...)
}
