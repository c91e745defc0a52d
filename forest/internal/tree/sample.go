package tree

import "example.com/accrete/forest/internal/num"

// A sample is the rows from which a node's split is chosen, with their targets
// laid out for quick sums.
type sample struct {
	items   []item
	weights []float32
	weight  float32

	// With two classes or a number, one sum per side is enough to score a split:
	// that of z, which is the weighted, centred indicator or target. With more
	// classes z is the indicator of one of them, and only guides the candidates.
	z        []float32
	variance float32 // of z, per unit of weight

	classes  int       // present in the sample; 0 for a numeric target
	class    []int32   // by row, numbered from 0
	totals   []float32 // weight by class
	unsplit  float32   // Σ totals²/weight
	outputs  []int32   // by class
	numbered []int32   // by output: one more than its class, or 0
}

// take samples items of so many classes, or none for a number, and moves the chosen
// ones to the front. It reports whether their targets differ.
func (s *sample) take(items []item, classes int, rng *num.Random) bool {
	if len(items) < 2 {
		return false
	}
	m := min(len(items), sampleRows)
	for i := 0; m < len(items) && i < m; i++ {
		j := i + rng.IntN(len(items)-i)
		items[i], items[j] = items[j], items[i]
	}
	other := 1
	for other < len(items) && items[other].output == items[0].output && items[other].value == items[0].value {
		other++
	}
	if other == len(items) {
		return false
	}
	if other >= m {
		items[1], items[other] = items[other], items[1]
	}
	s.items, s.weights, s.z = items[:m], num.Sized(s.weights, m), num.Sized(s.z, m)
	switch {
	case classes == 0:
		s.centreTargets()
	case classes <= 2:
		s.centreIndicator()
	default:
		s.numberClasses()
		s.indicate(s.class[0])
	}
	return true
}

// read gives c the sample's values of a feature.
func (s *sample) read(c *candidate, feature int32) {
	c.values = num.Sized(c.values, len(s.items))
	c.extent = gather(c.values, s.items, feature)
}

// centreTargets also scales z to at most 1, so that its squares stay finite.
func (s *sample) centreTargets() {
	items, weights, z := s.items, s.weights[:len(s.items)], s.z[:len(s.items)]
	var weight, total float64
	least, most := ordinal(infinity), ordinal(-infinity)
	for i := range items {
		w, v := items[i].weight, items[i].value
		weights[i], weight, total = w, weight+float64(w), total+float64(w)*float64(v)
		least, most = min(least, ordinal(v)), max(most, ordinal(v))
	}
	mean, unit := total/weight, 1/(float64(fromOrdinal(most))-float64(fromOrdinal(least)))
	var squares float32
	for i := range items {
		d := float32((float64(items[i].value) - mean) * unit)
		z[i] = weights[i] * d
		squares += z[i] * d
	}
	s.classes, s.weight, s.variance = 0, float32(weight), squares/float32(weight)
}

// centreIndicator does the work of numberClasses and indicate, for two classes.
func (s *sample) centreIndicator() {
	items, weights, z := s.items, s.weights[:len(s.items)], s.z[:len(s.items)]
	var weight, second float32
	for i := range items {
		w := items[i].weight
		weights[i], z[i] = w, w*float32(items[i].output)
		weight, second = weight+w, second+z[i]
	}
	share := second / weight
	for i, w := range weights {
		z[i] -= share * w
	}
	s.classes, s.weight, s.variance = 2, weight, share*(1-share)
}

func (s *sample) numberClasses() {
	s.class, s.totals, s.outputs = num.Sized(s.class, len(s.items)), s.totals[:0], s.outputs[:0]
	items, class, weights := s.items, s.class[:len(s.items)], s.weights[:len(s.items)]
	for i := range items {
		output := items[i].output
		if int(output) >= len(s.numbered) || s.numbered[output] == 0 {
			s.totals, s.outputs = append(s.totals, 0), append(s.outputs, output)
			s.numbered = num.Widened(s.numbered, int(output)+1)
			s.numbered[output] = int32(len(s.totals))
		}
		class[i], weights[i] = s.numbered[output]-1, items[i].weight
		s.totals[class[i]] += weights[i]
	}
	s.weight = 0
	for c, output := range s.outputs {
		s.numbered[output] = 0
		s.weight += s.totals[c]
	}
	s.classes, s.unsplit = len(s.totals), squares(s.totals)/s.weight
}

// indicate sets z from one class.
func (s *sample) indicate(class int32) {
	share := s.totals[class] / s.weight
	z, weights, centred := s.z[:len(s.class)], s.weights[:len(s.class)], [2]float32{-share, 1 - share}
	for i, c := range s.class {
		z[i] = weights[i] * centred[num.Bit(c == class)&1]
	}
	s.variance = share * (1 - share)
}

// pickClass points z at the class of a random row, if there is a choice.
func (s *sample) pickClass(rng *num.Random) {
	if s.classes > 2 {
		s.indicate(s.class[rng.IntN(len(s.class))])
	}
}

// impurity returns the gain of a perfect split.
func (s *sample) impurity() float32 {
	if s.classes <= 2 {
		return s.variance * s.weight
	}
	return s.weight - s.unsplit
}

func squares(s []float32) float32 {
	var total float32
	for _, v := range s {
		total += v * v
	}
	return total
}
