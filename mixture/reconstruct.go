package mixture

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/kmeans"
	"example.com/accrete/internal/linalg"
)

// reconstructedRows bounds both the real and the random rows of a reconstruction.
const reconstructedRows = 8192

// A reconstruction clusters the sites' rows afresh, with random ones in place of those that
// are gone. It checks a merge: two small clusters in many dimensions cannot be told apart,
// so matching may fuse them all, though the rows of all the sites together tell them apart.
type reconstruction struct {
	*learner
	real    int        // the pool's first rows; the rest are random
	sources []*cluster // copies of the sites' clusters as they came
	usual   int        // a third of the sites have at least so many clusters
}

// reconstruct samples the sites, whose remaining rows are in l's pool.
func (l *learner) reconstruct(sites [][]*cluster, random *rand.Rand) *reconstruction {
	r := &reconstruction{learner: &learner{settings: l.settings, dimensions: l.dimensions}}
	r.pool = l.pool.pick(linalg.Choose(linalg.Indices(l.pool.len()), reconstructedRows, random))
	r.real = r.pool.len()
	floats.Scale(float64(l.pool.len())/float64(max(r.real, 1)), r.pool.weights)
	counts := linalg.Map(sites, func(own []*cluster) int { return len(own) })
	r.usual = slices.Sorted(slices.Values(counts))[2*(len(counts)-1)/3]

	all := slices.Concat(sites...)
	room := min(reconstructedRows, l.poolCap(len(l.dimensions))/2)
	for _, c := range all {
		r.sources = append(r.sources, &cluster{
			archive: c.archive.times(1), total: c.total.times(1), gaussian: c.gaussian, sites: slices.Clone(c.sites),
		})
		if n := int(min(math.Round(c.archive.rows), keptRows, float64(max(room/len(all), 1)))); n > 0 {
			drawn := c.draw(n, random)
			blankUnknown(drawn, &c.total)
			r.pool.append(sample{drawn, slices.Repeat([]float64{c.archive.weight / float64(n)}, n)})
		}
	}
	return r
}

// refutes reports whether the merge has too few clusters, and if so finds more. It is
// given the number that the merge has, and had before any were fused.
func (r *reconstruction) refutes(merged, matched int, random *rand.Rand) bool {
	const searches = 2 // more would split further than learning does
	// Random rows blur the gaps within a site's cluster, so it takes real ones to find them.
	for i := 0; i < searches && 2*r.real > r.pool.len(); i++ {
		before := len(r.clusters)
		for _, c := range r.clusters {
			c.examined = 0
		}
		r.freshOutliers = r.pool.len() // any of them may be
		if r.search(random); len(r.clusters) <= before {
			break
		}
	}
	// All the sites together cannot well have fewer clusters than many have alone.
	if max(merged, len(r.clusters)) < r.usual && r.pool.len() > 0 {
		k := min(matched, r.clusterCap(len(r.dimensions)))
		if r.sketch == nil || r.sketch.within.rows == 0 || r.sketch.groups.len() < k || 2*r.real > r.pool.len() {
			r.divideInto(k, random)
		} else {
			rows := linalg.Map(r.sources, func(c *cluster) float64 { return c.total.rows })
			r.clusters = r.divideSketch(r.sketch, k, floats.Sum(rows), random)
		}
	}
	return len(r.clusters) > merged
}

// divideInto fits up to k clusters by EM, from k-means on the standardised rows.
func (r *reconstruction) divideInto(k int, random *rand.Rand) {
	whole, z := r.clusterOf(linalg.Indices(r.pool.len())), linalg.New(r.pool.len(), len(r.dimensions))
	for i := range z.Rows {
		whole.standardise(z.Row(i), r.pool.x.Row(i))
	}
	for i, v := range z.Data {
		if !isPresent(v) {
			z.Data[i] = 0
		}
	}
	labels := bestKMeans(z, k, random)
	r.clusters = nil
	for label := range k {
		if rows := where(len(labels), func(i int) bool { return labels[i] == label }); len(rows) >= leastRows {
			r.clusters = append(r.clusters, r.clusterOf(rows))
		}
	}
	r.refit(new(fitting), searchSteps, random)
}

// bestKMeans returns the labels of the tightest of several runs.
func bestKMeans(z linalg.Matrix, k int, random *rand.Rand) (labels []int) {
	const starts, steps = 8, 30
	least := math.Inf(1)
	for range starts {
		fit, sum := kmeans.Fit(z, kmeans.Options{K: k, Seed: random.Uint64(), Steps: steps}), 0.0
		for i, label := range fit.Labels {
			distance := floats.Distance(z.Row(i), fit.Centres.Row(label), 2)
			sum += distance * distance
		}
		if sum < least {
			labels, least = fit.Labels, sum
		}
	}
	return labels
}

// adopt takes the reconstruction's clusters, with the sites' archives for its random rows.
func (l *learner) adopt(r *reconstruction, random *rand.Rand) {
	for _, c := range r.sources {
		shares := sharesOf(c.gaussian, &c.total, r.clusters, random)
		if c.archive.weight > 0 {
			shareArchive(&c.archive, r.clusters, shares)
		}
		credit(r.clusters, shares, c.sites)
	}
	l.clusters = r.clusters
	l.refit(new(fitting), 1, random)
}
