package forest

import "example.com/accrete"

const (
	scoutedRows      = 2 * abreast
	leastScoutedRows = 16
)

// A scout takes a block of rows through one tree after another. A tree then stays in
// the cache while it is needed, as it does not when each row visits them all.
type scout struct {
	rows [][]float32
	at   []int32 // by row, in the present tree
	ends []int32 // by row, then tree
}

// encode reads n rows of b as the block, and returns them.
func (s *scout) encode(features *featureSet, b *accrete.Batch, from, n int) [][]float32 {
	s.rows = widened(s.rows[:cap(s.rows)], n)[:n]
	for i := range s.rows {
		s.rows[i] = features.encode(s.rows[i], b.Row(from+i))
	}
	return s.rows
}

// route takes the block through the trees of a tour, which it disbands.
func (s *scout) route(through *tour) {
	trees := through.trees
	s.ends = sized(s.ends, len(s.rows)*len(trees))
	for k, t := range trees {
		s.at = t.routeAll(s.rows, s.at)
		for i, end := range s.at {
			s.ends[i*len(trees)+k] = end
		}
	}
	through.disband()
}

func (s *scout) endsOf(row int) []int32 {
	trees := len(s.ends) / len(s.rows)
	return s.ends[row*trees:][:trees]
}
