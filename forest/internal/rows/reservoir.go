package rows

import (
	"iter"
	"slices"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/codec"
)

// A Reservoir is a uniform sample of a stream, except that every class keeps a
// least share of it.
type Reservoir struct {
	Slots   []int32
	Offered int64
	Classes []ClassCount // by output
}

// A ClassCount counts one class's rows in a stream, and in its sample.
type ClassCount struct {
	Offered int64
	Held    int
}

// Floor returns how many rows each class may keep, however rare it is.
func (r *Reservoir) Floor(capacity int) int { return max(1, capacity/(floorShare*len(r.Classes))) }

// Offer may add a stored row to the sample, in place of another.
func (r *Reservoir) Offer(at int32, capacity int, s *Store, rng *num.Random) {
	output := s.slots[at].Output
	r.Classes = num.Widened(r.Classes, int(output)+1)
	class := &r.Classes[output]
	r.Offered++
	class.Offered++

	floor := r.Floor(capacity)
	due := float64(capacity) * float64(class.Offered) / float64(r.Offered) // in a uniform sample
	switch {
	case len(r.Slots) < capacity:
		r.Slots = append(r.Slots, at)
	case class.Held < floor || rng.Float64()*float64(r.Offered) < float64(capacity):
		r.replace(r.spare(floor, s, rng), at, s)
	case class.Held == floor && rng.Float64()*float64(class.Offered) < float64(floor)-due:
		// A class held up by the floor renews itself at its own rate.
		r.replace(r.search(rng, func(at int32) bool { return s.slots[at].Output == output }), at, s)
	default:
		return
	}
	class.Held++
	s.Retain(at)
}

// restore adds a row that stands for so many of the stream's or, if for none, if there is room.
func (r *Reservoir) restore(at int32, standsFor int64, capacity int, s *Store) {
	output := s.slots[at].Output
	r.Classes = num.Widened(r.Classes, int(output)+1)
	class := &r.Classes[output]
	if standsFor == 0 && class.Held > 0 && len(r.Slots) >= capacity {
		return
	}
	class.Held++
	standsFor = max(standsFor, int64(class.Held)-class.Offered)
	r.Slots, r.Offered, class.Offered = append(r.Slots, at), r.Offered+standsFor, class.Offered+standsFor
	s.Retain(at)
}

// StandsFor yields each row with how many of the stream's it stands for, which sum to those offered.
func (r *Reservoir) StandsFor(s *Store) iter.Seq2[int32, int64] {
	return func(yield func(int32, int64) bool) {
		left := slices.Clone(r.Classes)
		for _, at := range r.Slots {
			class := &left[s.slots[at].Output]
			rows := class.Offered / int64(class.Held)
			if class.Offered, class.Held = class.Offered-rows, class.Held-1; !yield(at, rows) {
				return
			}
		}
	}
}

// spare returns the place of a random row that its class can do without.
func (r *Reservoir) spare(floor int, s *Store, rng *num.Random) int {
	return r.search(rng, func(at int32) bool { return r.Classes[s.slots[at].Output].Held > floor })
}

// search returns the place of a random row that suits, or of any if few do.
func (r *Reservoir) search(rng *num.Random, suits func(at int32) bool) int {
	place := rng.IntN(len(r.Slots))
	for try := 0; try < searchPasses*len(r.Slots) && !suits(r.Slots[place]); try++ {
		place = rng.IntN(len(r.Slots))
	}
	return place
}

func (r *Reservoir) replace(place int, with int32, s *Store) {
	r.Classes[s.slots[r.Slots[place]].Output].Held--
	s.Release(r.Slots[place])
	r.Slots[place] = with
}

// Trim drops random rows until the sample fits, and reports whether it had to.
func (r *Reservoir) Trim(capacity int, s *Store, rng *num.Random) bool {
	over := len(r.Slots) > capacity
	for last := len(r.Slots) - 1; last >= capacity; last-- {
		r.replace(r.spare(r.Floor(capacity), s, rng), r.Slots[last], s)
		r.Slots = r.Slots[:last]
	}
	return over
}

// Weight undoes the floor: it returns what a row of this output should count, so
// that the sample has the stream's proportions.
func (r *Reservoir) Weight(output int) float32 {
	class := r.Classes[output]
	return float32(float64(class.Offered) * float64(len(r.Slots)) / (float64(class.Held) * float64(r.Offered)))
}

// Clone returns a reservoir with references of its own to the same rows.
func (r *Reservoir) Clone(s *Store) Reservoir {
	s.Retain(r.Slots...)
	return Reservoir{slices.Clone(r.Slots), r.Offered, slices.Clone(r.Classes)}
}

// Size returns the bytes of the references.
func (r *Reservoir) Size() int64 { return int64(4 * len(r.Slots)) }

// Code writes or reads the reservoir, whose rows' outputs are below a limit.
func (r *Reservoir) Code(c *codec.Coder, s *Store, outputs int) {
	codec.Slice(c, &r.Classes, func(class *ClassCount) { c.Count(&class.Offered) })
	c.Check(len(r.Classes) <= outputs, "reservoir")
	if s.CodeRefs(c, &r.Slots, len(r.Classes)); !c.Decoded() {
		return
	}
	for _, at := range r.Slots {
		r.Classes[s.slots[at].Output].Held++
	}
	for _, class := range r.Classes {
		r.Offered += class.Offered
		c.Check(class.Offered >= int64(class.Held) && r.Offered < 1<<56, "reservoir")
	}
}
