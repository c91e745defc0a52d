package profile

import (
	"math"
	"slices"

	"example.com/accrete/internal/codec"
)

// A sketch counts distinct values in bounded memory, by keeping those with the least
// hashes (Bar-Yossef et al. 2002). It is exact until it is full.
type sketch struct {
	kept  []sketched // by rising hash
	cells int        // that held a kept value
	all   int        // that held any
	full  bool       // some value was not kept
}

type sketched struct {
	hash  uint64
	cells int32
	row   int32 // a hash of the first row that held it
}

func (s *sketch) find(hash uint64) (at int, found bool) {
	if n := len(s.kept); n == 0 || hash > s.kept[n-1].hash {
		return n, false
	}
	for n := len(s.kept); n > 0; n /= 2 { // without branches, which could not be predicted
		at += count(s.kept[at+n/2].hash < hash) * (n - n/2)
	}
	return at, s.kept[at].hash == hash
}

// add counts a cell, and keeps at most size values.
func (s *sketch) add(hash uint64, row int32, size int) {
	s.all++
	at, found := s.find(hash)
	if !found {
		if last := len(s.kept) - 1; last+1 >= size {
			if s.full = true; at > last {
				return
			}
			s.cells, s.kept = s.cells-int(s.kept[last].cells), s.kept[:last]
		}
		s.kept = slices.Insert(s.kept, at, sketched{hash: hash, row: row})
	}
	if k := &s.kept[at]; k.cells < math.MaxInt32-1 {
		k.cells++
		s.cells++
	}
}

// thin keeps at most size values of a full sketch, and frees the rest.
func (s *sketch) thin(size int) {
	if len(s.kept) > size {
		for _, k := range s.kept[size:] {
			s.cells -= int(k.cells)
		}
		s.kept = slices.Clone(s.kept[:size])
	}
}

// unrepeated estimates how many cells held a new value, by how often the kept ones recur.
func (s *sketch) unrepeated() float64 {
	return float64(s.all) * float64(len(s.kept)) / float64(max(1, s.cells))
}

// distinct estimates how many values there were.
func (s *sketch) distinct() float64 {
	n := float64(len(s.kept))
	if !s.full {
		return n
	}
	least := max(n, sampleNumbers) // as many as it held before any thinning
	byHashes := max(least, (n-1)*math.MaxUint64/float64(s.kept[len(s.kept)-1].hash+1))
	// The repeats say it more exactly, unless a few others hold most cells.
	if byRepeats := s.unrepeated(); byRepeats < 1.25*byHashes {
		return max(least, byRepeats)
	}
	return byHashes
}

func (s *sketch) code(c *codec.Coder) {
	codec.Slice(c, &s.kept, func(k *sketched) {
		c.Uint64(&k.hash)
		c.Index32(&k.cells, 1, math.MaxInt32)
		c.Int32(&k.row)
	})
	c.Int(&s.all)
	c.Bool(&s.full)
	c.Check(len(s.kept) <= SampleCells && (len(s.kept) > 0 || !s.full), "sketch")
	for i := 0; c.Decoded() && i < len(s.kept); i++ {
		s.cells += int(s.kept[i].cells)
	}
}
