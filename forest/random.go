package forest

import (
	"math/bits"

	"example.com/accrete/internal/cell"
)

// A random is a SplitMix64 generator. Its state is one word, so it is cheap to
// save and to hand to each tree.
type random uint64

func (r *random) next() uint64 {
	*r += 0x9e3779b97f4a7c15
	return cell.Mix(uint64(*r))
}

// below returns a number in [0, n).
func (r *random) below(n int) int {
	high, _ := bits.Mul64(r.next(), uint64(n))
	return int(high)
}

// share returns a number in [0, 1).
func (r *random) share() float64 { return float64(r.next()>>11) / (1 << 53) }

// fork returns a generator independent of r.
func (r *random) fork() random { return random(r.next()) }
