package forest

import "math"

// densities lists how many features the first shapes of split combine. The rest are atoms.
var densities = [...]int{1, 2, 4, 8}

const (
	plainShape = 0
	shapes     = len(densities) + len(atoms)

	posteriorDecay = 0.98 // per tree built
)

// A record tallies which features and shapes won splits.
type record struct {
	gains       []float64 // by feature
	tries, wins [shapes]float64
}

func (r *record) reset(features int) { *r = record{gains: zeroed(r.gains, features)} }

// win credits a chosen candidate, sharing its gain among its features.
func (r *record) win(c *candidate, gain float64) {
	r.wins[c.shape]++
	if c.kind != projectionNode {
		r.gains[c.feature] += gain
		return
	}
	total := 0.0
	for i := range c.terms {
		total += c.terms[i].sway()
	}
	for i := 0; i < len(c.terms) && total > 0; i++ {
		r.gains[c.terms[i].feature] += gain * c.terms[i].sway() / total
	}
}

// sway returns how far the term can move its projection.
func (t *term) sway() float64 {
	return math.Abs(float64(t.weight)) * float64(t.high-t.low)
}

// absorb decays r and adds one tree's record. A new feature starts at the mean.
func (r *record) absorb(tree *record) {
	r.cover(len(tree.gains))
	scale(r.gains, posteriorDecay)
	addScaled(r.gains, 1, tree.gains)
	for i := range shapes {
		r.tries[i] = posteriorDecay*r.tries[i] + tree.tries[i]
		r.wins[i] = posteriorDecay*r.wins[i] + tree.wins[i]
	}
}

func (r *record) cover(features int) {
	if len(r.gains) < features {
		mean := sum(r.gains) / float64(max(1, len(r.gains)))
		for len(r.gains) < features {
			r.gains = append(r.gains, mean)
		}
	}
}

// odds are a record made ready for drawing from.
type odds struct {
	features []int32 // that may be drawn
	lottery  []int32 // the features again, each as often as it merits
	shapes   [shapes]float64
}

// set derives o from r, over the features that allowed admits. Half of all draws
// stay uniform, so that no feature is ever ruled out.
func (o *odds) set(r *record, features int, allowed func(feature int) bool) {
	o.features, o.lottery = o.features[:0], o.lottery[:0]
	var total, squared float64
	for j := range features {
		if allowed(j) {
			o.features = append(o.features, int32(j))
			total, squared = total+r.gain(j), squared+r.gain(j)*r.gain(j)
		}
	}
	// Merit levels off well below the leading gains. The aim is to pass over useless
	// features: favouring the best of the useful ones would make the trees alike.
	enough := 0.3 * squared / total
	merit := func(feature int32) float64 {
		gain := r.gain(int(feature)) / enough
		return clamp(gain*gain/(gain*gain+1), 0, 1)
	}
	total = 0
	for _, feature := range o.features {
		total += merit(feature)
	}
	tickets, owed := float64(clamp(8*len(o.features), 64, 4096)), 0.5
	for i := 0; i < len(o.features) && total > 0; i++ {
		for owed += tickets * merit(o.features[i]) / total; owed >= 1; owed-- {
			o.lottery = append(o.lottery, o.features[i])
		}
	}
	r.favour(o.shapes[:], plainShape+1, firstAtomShape)
	r.favour(o.shapes[:], firstAtomShape, shapes)
}

// favour weights some rival shapes by the squares of their rates of winning.
func (r *record) favour(weights []float64, from, to int) {
	for i := from; i < to; i++ {
		rate := (r.wins[i] + 1) / (r.tries[i] + 4)
		weights[i] = rate * rate
	}
	total := sum(weights[from:to])
	for i := from; i < to; i++ {
		weights[i] = 0.05 + 0.8*weights[i]/total
	}
}

func (o *odds) copy(from *odds) {
	*o = odds{append(o.features[:0], from.features...), append(o.lottery[:0], from.lottery...), from.shapes}
}

func (r *record) gain(feature int) float64 {
	if feature < len(r.gains) {
		return r.gains[feature]
	}
	return 0
}

func (o *odds) feature(rng *random) int32 {
	draw, from := rng.next(), o.features
	if draw&1 == 1 && len(o.lottery) > 0 {
		from = o.lottery
	}
	return from[(draw>>32)*uint64(len(from))>>32]
}

// density draws the shape of a projection.
func (o *odds) density(rng *random) int {
	return plainShape + 1 + drawWeighted(o.shapes[plainShape+1:firstAtomShape], rng)
}

// atom draws the shape of a patch.
func (o *odds) atom(rng *random) int {
	return firstAtomShape + drawWeighted(o.shapes[firstAtomShape:], rng)
}

func drawWeighted(weights []float64, rng *random) int {
	left := rng.share() * sum(weights)
	for i, w := range weights {
		if left -= w; left < 0 {
			return i
		}
	}
	return len(weights) - 1
}
