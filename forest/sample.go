package forest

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
	outputs  []int32   // by class
	numbered []int32   // by output: one more than its class, or 0
}

// take samples items, moving the chosen ones to the front. It reports whether
// their targets differ.
func (s *sample) take(items []item, numeric bool, rng *random) bool {
	if len(items) < 2 || numeric && len(items) < leastNumericRows {
		return false
	}
	m := min(len(items), sampleRows)
	for i := 0; m < len(items) && i < m; i++ {
		j := i + rng.below(len(items)-i)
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
	s.items, s.weights, s.z = items[:m], sized(s.weights, m), sized(s.z, m)
	weights, weight := s.weights, float32(0)
	for i := range weights {
		weights[i] = items[i].weight
		weight += weights[i]
	}
	s.weight, s.classes = weight, 0
	if numeric {
		s.centreTargets()
	} else {
		s.numberClasses()
		s.indicate(s.class[0])
	}
	return true
}

// column returns the sample's values of a feature, in the memory of dst.
func (s *sample) column(dst []float32, feature int32) []float32 {
	items := s.items
	dst = sized(dst, len(items))
	for i := range items {
		dst[i] = items[i].x[feature]
	}
	return dst
}

// centreTargets also scales z to at most 1, so that its squares stay finite.
func (s *sample) centreTargets() {
	var total, furthest, squares float64
	for i := range s.items {
		total += float64(s.items[i].weight) * float64(s.items[i].value)
	}
	mean := total / float64(s.weight)
	for i := range s.items {
		if d := float64(s.items[i].value) - mean; d > furthest || -d > furthest {
			furthest = max(d, -d)
		}
	}
	for i := range s.items {
		d := (float64(s.items[i].value) - mean) / furthest
		s.z[i] = s.weights[i] * float32(d)
		squares += float64(s.z[i]) * d
	}
	s.variance = float32(squares) / s.weight
}

func (s *sample) numberClasses() {
	s.class, s.totals, s.outputs = sized(s.class, len(s.items)), s.totals[:0], s.outputs[:0]
	items, class, weights := s.items, s.class[:len(s.items)], s.weights[:len(s.items)]
	for i := range items {
		output := items[i].output
		if int(output) >= len(s.numbered) || s.numbered[output] == 0 {
			s.totals, s.outputs = append(s.totals, 0), append(s.outputs, output)
			s.numbered = widened(s.numbered, int(output)+1)
			s.numbered[output] = int32(len(s.totals))
		}
		class[i] = s.numbered[output] - 1
		s.totals[class[i]] += weights[i]
	}
	for _, output := range s.outputs {
		s.numbered[output] = 0
	}
	s.classes = len(s.totals)
}

// indicate sets z from one class.
func (s *sample) indicate(class int32) {
	share := s.totals[class] / s.weight
	z, weights, centred := s.z[:len(s.class)], s.weights[:len(s.class)], [2]float32{-share, 1 - share}
	for i, c := range s.class {
		z[i] = weights[i] * centred[bit(c == class)&1]
	}
	s.variance = share * (1 - share)
}

// refocus points z at the class of a random row, if there is a choice.
func (s *sample) refocus(rng *random) {
	if s.classes > 2 {
		s.indicate(s.class[rng.below(len(s.class))])
	}
}

// impurity returns the gain of a perfect split.
func (s *sample) impurity() float32 {
	if s.classes <= 2 {
		return s.variance * s.weight
	}
	return s.weight - squares(s.totals)/s.weight
}

func squares(s []float32) float32 {
	var total float32
	for _, v := range s {
		total += v * v
	}
	return total
}
