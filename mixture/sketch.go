package mixture

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/kmeans"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
)

const (
	leastGroupRows = 8  // so that a group's mean is no row
	mostGroups     = 16 // in a cluster
)

// A sketch stands for rows that were dropped: the means of small groups of like rows, and the
// covariance within the groups. A small site's clusters are often blends, which only all the sites
// together can tell apart. Its groups are much purer.
type sketch struct {
	groups sample
	within moments
}

// sketched returns the learner's sketch, or else makes one of the pool.
func (l *learner) sketched(random *rand.Rand) *sketch {
	if l.sketch != nil {
		return l.sketch
	}
	width := len(l.dimensions)
	s := &sketch{groups: sample{x: linalg.New(0, width)}}
	a, residuals := l.assign(&l.pool, random), sample{x: linalg.New(0, width)}
	for k, c := range l.clusters {
		owned := l.pool.pick(a.owned(k))
		if owned.len() < leastGroupRows {
			s.addWhole(c)
			continue
		}
		for _, members := range group(l.dimensions.standardised(owned.x), random) {
			rows := owned.pick(members)
			weight := c.total.weight * (floats.Sum(rows.weights) / floats.Sum(owned.weights))
			s.groups.append(sample{centreColumns(rows.x), []float64{max(weight, math.SmallestNonzeroFloat64)}})
			residuals.append(rows)
		}
	}
	s.within = summarise(residuals, float64(residuals.len()), l.block(), nil, nil)
	return s
}

// addWhole makes a cluster one group, if it has rows enough.
func (s *sketch) addWhole(c *cluster) {
	mean := slices.Clone(c.total.mean)
	for _, j := range where(len(mean), func(j int) bool { return c.total.rowsIn(j) < leastGroupRows }) {
		mean[j] = math.NaN()
	}
	if slices.ContainsFunc(mean, isPresent) {
		s.groups.append(sample{linalg.Of(1, len(mean), mean), []float64{c.total.weight}})
	}
}

// standardised returns the rows in units of each dimension's scale, with 0 for a blank.
func (l layout) standardised(x linalg.Matrix) linalg.Matrix {
	z := linalg.New(x.Rows, x.Cols)
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			if isPresent(v) {
				z.Set(i, j, bounded((v-l[j].centre)/max(l[j].scale, l[j].resolution())))
			}
		}
	}
	return z
}

// bounded keeps the sums of squares in k-means precise.
func bounded(z float64) float64 { return min(max(z, -1e6), 1e6) }

// group divides at least leastGroupRows points by k-means, and shares out the groups that are smaller.
func group(z linalg.Matrix, random *rand.Rand) [][]int {
	fit := kmeans.Fit(z, kmeans.Options{K: min(z.Rows/leastRows, mostGroups), Seed: random.Uint64()})
	groups := linalg.Tabulate(fit.Centres.Rows, func(k int) []int {
		return where(z.Rows, func(i int) bool { return fit.Labels[i] == k })
	})
	kept := linalg.Indices(len(groups))
	for {
		at := floats.MinIdx(linalg.Map(kept, func(k int) float64 { return float64(len(groups[k])) }))
		smallest := groups[kept[at]]
		if len(smallest) >= leastGroupRows {
			return linalg.Pick(groups, kept)
		}
		kept = slices.Delete(kept, at, at+1)
		for _, i := range smallest {
			gaps := linalg.Map(kept, func(k int) float64 { return floats.Distance(z.Row(i), fit.Centres.Row(k), 2) })
			nearest := kept[floats.MinIdx(gaps)]
			groups[nearest] = append(groups[nearest], i)
		}
	}
}

// centreColumns takes each column's mean from x, and returns the means as a row. A column with
// too few cells becomes blank in both.
func centreColumns(x linalg.Matrix) linalg.Matrix {
	return linalg.Of(1, x.Cols, linalg.Tabulate(x.Cols, func(j int) float64 {
		values, mean := present(x, j), math.NaN()
		if len(values) >= leastRows {
			mean = floats.Sum(values) / float64(len(values))
		}
		for i := range x.Rows {
			x.Row(i)[j] -= mean
		}
		return mean
	}))
}

func (s *sketch) moved(origins []onehot.Origin, block int) *sketch {
	return &sketch{s.groups.moved(origins), s.within.moved(origins, block)}
}

func (s *sketch) add(other *sketch) {
	s.groups.append(other.groups)
	s.within.add(&other.within)
}

// divideSketch returns up to k clusters of the groups, by k-means in the metric of the covariance
// within them. As in discriminant analysis, that favours the directions in which groups differ.
func (l *learner) divideSketch(s *sketch, k int, rows float64, random *rand.Rand) (clusters []*cluster) {
	all := summarise(s.groups.pick(linalg.Indices(s.groups.len())), rows, l.block(), nil, nil)
	within := s.within.times(1)
	within.mean = all.mean
	var z linalg.Matrix
	unused := make([]float64, s.groups.len())
	l.newCluster(within).measure(s.groups.x, blankRows(s.groups.x), &z, unused, unused)
	labels := bestKMeans(linalg.Of(z.Rows, z.Cols, linalg.Map(z.Data, bounded)), k, random)
	for label := range k {
		members := s.groups.pick(where(len(labels), func(i int) bool { return labels[i] == label }))
		if m := summarise(members, rows*floats.Sum(members.weights)/all.weight, l.block(), nil, nil); m.rows >= leastRows {
			floats.Add(m.cov.Data, within.cov.Data)
			clusters = append(clusters, l.newCluster(m))
		}
	}
	return clusters
}
