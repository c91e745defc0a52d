package forest

// A reservoir is a uniform sample of a stream, except that every class keeps a
// least share of it.
type reservoir struct {
	slots   []int32
	offered int64
	classes []classCount
}

type classCount struct {
	offered int64
	held    int
}

// floor returns how many rows each class may keep, however rare it is.
func (r *reservoir) floor(capacity int) int { return max(1, capacity/(8*len(r.classes))) }

func (r *reservoir) offer(at int32, capacity int, s *store, rng *random) {
	output := s.slots[at].output
	r.classes = widened(r.classes, int(output)+1)
	class := &r.classes[output]
	r.offered++
	class.offered++

	floor := r.floor(capacity)
	var place int
	switch {
	case len(r.slots) < capacity:
		place, r.slots = len(r.slots), append(r.slots, -1)
	case class.held < floor || rng.share()*float64(r.offered) < float64(capacity):
		place = r.victim(floor, s, rng)
	case class.held == floor && rng.share()*float64(class.offered) < float64(floor)-float64(capacity)*float64(class.offered)/float64(r.offered):
		// A class held up by the floor renews itself at its own rate.
		place = r.search(rng, func(at int32) bool { return s.slots[at].output == output })
	default:
		return
	}
	r.drop(place, s)
	r.slots[place] = at
	class.held++
	s.retain(at)
}

// victim returns the place of a random row that its class can spare.
func (r *reservoir) victim(floor int, s *store, rng *random) int {
	return r.search(rng, func(at int32) bool { return r.classes[s.slots[at].output].held > floor })
}

// search returns the place of a random row that suits, or of any if few do.
func (r *reservoir) search(rng *random, suits func(at int32) bool) int {
	place := rng.below(len(r.slots))
	for try := 0; try < 4*len(r.slots) && !suits(r.slots[place]); try++ {
		place = rng.below(len(r.slots))
	}
	return place
}

func (r *reservoir) drop(place int, s *store) {
	if at := r.slots[place]; at >= 0 {
		r.classes[s.slots[at].output].held--
		s.release(at)
	}
}

// trim drops random rows until the sample fits, and reports whether it had to.
func (r *reservoir) trim(capacity int, s *store, rng *random) bool {
	over := len(r.slots) > capacity
	for len(r.slots) > capacity {
		place, last := r.victim(r.floor(capacity), s, rng), len(r.slots)-1
		r.drop(place, s)
		r.slots[place], r.slots = r.slots[last], r.slots[:last]
	}
	return over
}

// weight undoes the floor: it returns what a row of this output should count, so
// that the sample has the stream's proportions.
func (r *reservoir) weight(output int32) float32 {
	class := r.classes[output]
	return float32(float64(class.offered) * float64(len(r.slots)) / (float64(class.held) * float64(r.offered)))
}

// weights returns the weight of each output, in the memory of dst. Without a reservoir it is 1.
func (r *reservoir) weights(dst []float32, outputs int) []float32 {
	dst = sized(dst, outputs)
	for output := range dst {
		if dst[output] = 1; r != nil && output < len(r.classes) {
			dst[output] = r.weight(int32(output))
		}
	}
	return dst
}
