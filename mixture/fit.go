package mixture

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/accrete/internal/linalg"
)

// An assignment divides rows among the clusters that reach them: the E step of EM.
type assignment struct {
	scoring
	shares linalg.Matrix // by cluster, then row
	fit    float64       // the log likelihood of the rows that are not strays

	// owners holds a cluster for each row, or none for a stray. They are drawn by
	// the shares, so that each cluster owns a fair sample even where two overlap.
	owners []int
}

func (l *learner) assign(s *sample, random *rand.Rand) *assignment {
	const negligible = -7 // log odds against the likeliest cluster
	a := &assignment{scoring: score(l.clusters, s.x), shares: linalg.New(len(l.clusters), s.len()), owners: slices.Repeat([]int{none}, s.len())}
	if len(l.clusters) == 0 {
		return a
	}
	var near []int
	for i := range a.owners {
		best := a.likeliest(i)
		if a.distances.At(best, i) > l.clusters[best].reach(a.cells[i]) {
			continue
		}
		top, total := a.odds.At(best, i), 1.0
		near, a.owners[i] = append(near[:0], best), best
		a.shares.Set(best, i, 1)
		for k := range l.clusters {
			if odds := a.odds.Data[k*a.odds.Stride+i] - top; odds > negligible && k != best {
				share := math.Exp(odds)
				a.shares.Set(k, i, share)
				if near, total = append(near, k), total+share; random.Float64()*total < share {
					a.owners[i] = k
				}
			}
		}
		if a.fit += top; len(near) > 1 {
			a.fit += math.Log(total)
			for _, k := range near {
				a.shares.Row(k)[i] /= total
			}
		}
	}
	return a
}

// owned returns the rows of cluster k, or the strays if k is none.
func (a *assignment) owned(k int) []int {
	return where(len(a.owners), func(i int) bool { return a.owners[i] == k })
}

// gather returns the moments of a cluster's shares of some rows.
func (l *learner) gather(s *sample, shares []float64, c *cluster, random *rand.Rand) moments {
	members := where(len(shares), func(i int) bool { return shares[i] > 0 })
	picked, rows := s.pick(members), 0.0
	for at, i := range members {
		picked.weights[at] *= shares[i]
		rows += shares[i]
	}
	return summarise(picked, rows, l.block(), c, random)
}

// refit takes up to so many steps of EM, and returns the assignment that follows.
func (l *learner) refit(steps int, random *rand.Rand) *assignment {
	const enough = 1e-3 // gain in log likelihood for each row
	a := l.assign(&l.pool, random)
	for range steps {
		for k, c := range l.clusters {
			c.total = l.gather(&l.pool, a.shares.Row(k), c, random)
			c.total.add(&c.archive)
		}
		l.prune()
		for _, c := range l.clusters {
			c.tune(l.dimensions)
		}
		before := a.fit
		if a = l.assign(&l.pool, random); math.Abs(a.fit-before) < enough*float64(l.pool.len()) {
			break
		}
	}
	return a
}

// prune removes the clusters that have too few rows, apart from the largest.
func (l *learner) prune() {
	least := min(leastRows-0.5, slices.Max(append(l.sizes(), 0)))
	l.clusters = slices.DeleteFunc(l.clusters, func(c *cluster) bool { return c.total.rows < least || c.total.weight == 0 })
}

// retire moves rows from the pool to the archives, until it has no more than room.
// Each cluster keeps as many as any other, so that small ones stay in sight.
func (l *learner) retire(room int, random *rand.Rand) {
	a, quota := l.assign(&l.pool, random), min(keptRows, room/(len(l.clusters)+1))
	if l.pool.len() <= min(room, 4*keptRows) {
		quota = l.pool.len()
	}
	strays := a.owned(none)
	kept := slices.Clone(strays[max(0, len(strays)-quota):])
	l.strays, l.freshStrays, l.discarded = len(kept), 0, l.discarded+int64(len(strays)-len(kept))
	for k := range l.clusters {
		kept = append(kept, choose(a.owned(k), quota, random)...)
	}
	slices.Sort(kept)
	for k, c := range l.clusters {
		leaving, staying := a.shares.Row(k), make([]float64, l.pool.len())
		for _, i := range kept {
			staying[i], leaving[i] = leaving[i], 0
		}
		retired, total := l.gather(&l.pool, leaving, c, random), l.gather(&l.pool, staying, c, random)
		c.archive.add(&retired)
		if total.add(&c.archive); total.weight > 0 {
			c.total = total
		}
		c.tune(l.dimensions)
	}
	l.pool, l.settled = l.pool.pick(kept), len(kept)
}
