package mixture

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
)

type learner struct {
	settings
	dimensions layout
	tally      onehot.Tally
	clusters   []*cluster // in order of id
	nextID     int

	sketch *sketch // only of a row-free model, until it learns more

	pool          sample
	settled       int // the pool's first rows, which have been through upkeep
	outliers      int // among those
	freshOutliers int // among the others

	rows      int64 // met
	discarded int64 // outliers that have left the pool
	events    []event
}

// random returns a source that depends only on what is saved.
func (l *learner) random() *rand.Rand { return rand.New(rand.NewPCG(l.seed, uint64(l.rows))) }

func (l *learner) block() int { return l.blockFor(len(l.dimensions)) }

func (l *learner) Learn(b *accrete.Batch) error {
	l.sketch = nil
	l.grow(b)
	step := min(1024, l.poolCap(len(l.dimensions))/4)
	for from := 0; from < b.Len(); from += step {
		s := l.dimensions.read(b, from, min(from+step, b.Len()))
		l.rows += int64(s.len())
		useful := where(s.len(), func(i int) bool { return s.weights[i] > 0 && slices.ContainsFunc(s.x.Row(i), isPresent) })
		if len(useful) == 0 {
			continue
		}
		random := l.random()
		l.admit(s.pick(useful), random)
		if l.due() || l.pool.len()+step > l.poolCap(len(l.dimensions)) {
			l.upkeep(random)
		}
	}
	return nil
}

// grow adds dimensions for the schema's new inputs and categories, and for the further categories
// that b shows to be common.
func (l *learner) grow(b *accrete.Batch) {
	s := b.Schema()
	wanted := onehot.NewLayout(l.dimensions.with(slots(s), math.MaxInt))
	for i := range b.Len() {
		if l.tally.Advance(l.rows + int64(i)); b.Weight(i) == 0 {
			continue
		}
		for slot := range wanted.Earned(b.Row(i), s.Inputs(), &l.tally) {
			if !slot.Numeric() {
				wanted.Add(dimension{Slot: slot})
			}
		}
	}
	wider := layout(wanted.Dimensions)
	if len(wider) > l.widthCap() {
		l.noteOnce("columns left out", "the memory budget has no room for them; raise `max_memory`")
		wider = wider[:l.widthCap()]
	}
	if len(wider) <= len(l.dimensions) {
		return
	}
	if room := l.poolCap(len(wider)); l.pool.len() > room*3/4 {
		l.retire(room/2, l.random())
	}
	l.move(wider, onehot.Origins(wider, l.dimensions, s.Inputs()))
	l.fuseDown(l.clusterCap(len(wider)))
}

// move puts all that is stored in another layout.
func (l *learner) move(dimensions layout, origins []onehot.Origin) {
	l.dimensions, l.pool = dimensions, l.pool.moved(origins)
	for _, c := range l.clusters {
		c.archive, c.total = c.archive.moved(origins, l.block()), c.total.moved(origins, l.block())
		c.refresh(dimensions)
	}
}

// admit adds rows to the pool, and to the clusters that they belong to.
func (l *learner) admit(s sample, random *rand.Rand) {
	a := l.assign(&s, random)
	for i, k := range a.owners {
		if k == none {
			l.freshOutliers++
		} else {
			l.clusters[k].trackFit(a.distances.At(k, i), a.cells[i])
		}
	}
	for k, c := range l.clusters {
		if m := l.gather(&s, a.shares.Row(k), c, random); m.weight > 0 {
			c.total.add(&m)
			c.refresh(l.dimensions)
		}
	}
	l.pool.append(s)
}

// due reports whether upkeep is worth its cost: when the rows have grown by a fair
// part, or sooner if the latest do not fit.
func (l *learner) due() bool {
	fresh, rows := l.pool.len()-l.settled, max(floats.Sum(l.sizes()), float64(l.rows)/2) // copies count in part
	if float64(fresh) >= min(max(rows/8, rows/3-64), mostFreshRows) {
		return true
	}
	misfit := l.freshOutliers >= max(2*leastRows, l.outliers/2) || slices.ContainsFunc(l.clusters, (*cluster).drifted)
	return misfit && fresh >= l.settled/8
}

// sizes returns the number of rows in each cluster.
func (l *learner) sizes() []float64 {
	return linalg.Map(l.clusters, func(c *cluster) float64 { return c.total.rows })
}

// upkeep revises the clusters, and makes room in the pool.
func (l *learner) upkeep(random *rand.Rand) {
	const sampled = 1024
	folded := l.foldCopies()
	l.dimensions.measureScales(l.pool.x.PickRows(linalg.Choose(linalg.Indices(l.pool.len()), sampled, random)))
	if folded && len(l.clusters) > 0 {
		l.refit(new(fitting), 1, random) // counts the rows anew
	}
	l.search(random)
	l.retire(l.poolCap(len(l.dimensions))/2, random)
}

// Predict scores a row by −2 times its log density under its cluster, for each cell.
// That is its squared Mahalanobis distance plus the cluster's rarity, and about 1 on
// average.
func (l *learner) Predict(b *accrete.Batch, _ accrete.Query, out *accrete.Prediction) {
	const step = 256
	rarities := l.rarities()
	for from := 0; from < b.Len() && len(l.clusters) > 0; from += step {
		s := score(l.clusters, l.dimensions.read(b, from, min(from+step, b.Len())).x)
		for i, cells := range s.cells {
			k := s.likeliest(i)
			distance := s.distances.At(k, i) + onehot.Novelty(b, from+i, l.rows)
			out.Components[from+i], out.Anomaly[from+i] = l.clusters[k].id, distance/max(cells, 1)+rarities[k]
		}
	}
}

// rarities returns how much smaller or thinner each cluster is than that of the usual
// row. Without it, anomalies would pass for usual once they had a cluster of their own.
func (l *learner) rarities() []float64 {
	weights := linalg.Map(l.clusters, func(c *cluster) float64 { return c.total.weight })
	rarities := linalg.Map(l.clusters, func(c *cluster) float64 {
		return 2 * (c.logVolume - math.Log(c.total.weight)) / float64(max(len(l.dimensions), 1))
	})
	floats.AddConst(-stat.Mean(rarities, weights), rarities)
	return rarities
}

func (l *learner) ComponentIDs() []int {
	return linalg.Map(l.clusters, func(c *cluster) int { return c.id })
}
