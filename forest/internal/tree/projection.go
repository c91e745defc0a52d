package tree

import "example.com/accrete/forest/internal/num"

// A term is one feature's part in a projection. The feature is held to the range
// it had when the node was built, because a slanted boundary extrapolates badly.
type term struct {
	feature         int32
	weight          float32
	mean, low, high float32
}

// A projection is a sum of terms.
type projection []quad

// A quad is four terms, laid out to be summed side by side. Unused ones are all zero.
type quad struct {
	features                    [4]int32
	weights, means, lows, highs [4]float32
}

// pack returns the projection with these terms, in the memory of p.
func (p projection) pack(terms []term) projection {
	p = num.Zeroed(p, (len(terms)+3)/4)
	for i, t := range terms {
		q, k := &p[i/4], i%4
		q.features[k], q.weights[k], q.means[k], q.lows[k], q.highs[k] = t.feature, t.weight, t.mean, t.low, t.high
	}
	return p
}

// ofGo returns the sum for a row. It rounds exactly as the assembly does, so that a row
// goes the same way in building and in routing.
func (p projection) ofGo(x []float32) float32 {
	var lanes [4]float32
	for i := range p {
		q := &p[i]
		for k, feature := range &q.features {
			if v := x[feature]; !num.Missing(v) {
				// The conversion forbids a fused multiply-add.
				lanes[k] += float32(q.weights[k] * (num.Clamp(v, q.lows[k], q.highs[k]) - q.means[k]))
			}
		}
	}
	return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])
}

// gatherGo writes the sum for each item to dst.
func (p projection) gatherGo(dst []float32, items []item) extent {
	dst = dst[:len(items)]
	for i := range items {
		dst[i] = p.ofGo(items[i].x)
	}
	return extentOf(dst)
}
