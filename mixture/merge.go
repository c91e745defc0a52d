package mixture

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
	"example.com/accrete/match"
)

// merge matches the sites' clusters by their means, and pools those of a match that
// the usual test cannot tell apart. A reconstruction then checks the result.
func merge(m *accrete.Merger) (accrete.Learner, []accrete.Part, error) {
	l := newLearner(m.Config)
	sites, sketch := l.unite(m)
	random := l.random()
	r := l.reconstruct(sites, l.random())
	r.sketch = sketch
	l.dissolveBlends(sites, random)
	groups, err := l.match(sites)
	if err != nil {
		return nil, nil, err
	}
	for _, members := range groups {
		l.clusters = append(l.clusters, l.poolMatch(members, random)...)
	}
	// A site that split a cluster has left a part of it unmatched.
	for fused := true; fused; {
		fused = l.fuseAll(new(assignment), random)
	}
	l.fuseDown(l.clusterCap(len(l.dimensions)))
	if r.refutes(len(l.clusters), len(groups), random) {
		l.adopt(r, random)
	}
	return l, l.finishMerge(random), nil
}

// unite puts all the sites in one layout, pools their rows, and returns each one's clusters.
// If any has a sketch, it also returns one of them all.
func (l *learner) unite(m *accrete.Merger) (clusters [][]*cluster, whole *sketch) {
	wanted := slots(m.Schema)
	for i := range m.Sites {
		for _, d := range m.Sites[i].Learner.(*learner).dimensions {
			if slot, ok := d.United(&m.Sites[i]); ok && !slot.Numeric() {
				wanted = append(wanted, slot)
			}
		}
	}
	l.dimensions = l.dimensions.with(wanted, l.widthCap())
	l.pool.x = linalg.New(0, len(l.dimensions))
	if slices.ContainsFunc(m.Sites, func(s accrete.Site) bool { return s.Learner.(*learner).sketch != nil }) {
		whole = &sketch{sample{x: linalg.New(0, len(l.dimensions))}, newMoments(len(l.dimensions), l.block())}
	}
	var all []*learner
	origins := make([][]onehot.Origin, len(m.Sites))
	for i := range m.Sites {
		site := m.Sites[i].Learner.(*learner)
		site.retire(l.poolCap(len(l.dimensions))/2/len(m.Sites), site.random())
		origins[i] = onehot.Origins(l.dimensions, onehot.United(site.dimensions, &m.Sites[i]), m.Schema.Inputs())
		for j, o := range origins[i] {
			if o.Held() {
				l.dimensions[j].include(site.dimensions[o.From].columnScale)
			}
		}
		if all = append(all, site); whole != nil {
			whole.add(site.sketched(site.random()).moved(origins[i], l.block()))
		}
	}
	for i, site := range all {
		site.settings = l.settings
		site.move(l.dimensions, origins[i])
		for _, c := range site.clusters {
			c.sites, c.tryFuse = []int{i}, true
		}
		l.pool.append(site.pool)
		l.rows, l.discarded, clusters = l.rows+site.rows, l.discarded+site.discarded, append(clusters, site.clusters)
	}
	return clusters, whole
}

// include makes r describe another site's values as well.
func (r *columnScale) include(other columnScale) {
	step := min(cmp.Or(r.step, other.step), cmp.Or(other.step, r.step))
	if other.scale > r.scale || *r == (columnScale{}) {
		*r = other
	}
	r.step = step
}

// dissolveBlends shares out each cluster that another site knows to be several. Matched
// with one of those, it would draw in the rest.
func (l *learner) dissolveBlends(sites [][]*cluster, random *rand.Rand) {
	const references = 8 // the sites with the most clusters, so that time is linear in sites
	order := linalg.Ranking(linalg.Map(sites, func(own []*cluster) float64 { return -float64(len(own)) }))
	for _, reference := range order[:min(references, len(order))] {
		for i := range sites {
			if i != reference {
				sites[i] = slices.DeleteFunc(sites[i], func(c *cluster) bool { return l.dissolve(c, sites[reference], random) })
			}
		}
	}
}

// dissolve gives c to those of the others whose means it covers, if it is a blend of them
// and they rest on more rows or more columns. It reports whether it did.
func (l *learner) dissolve(c *cluster, others []*cluster, random *rand.Rand) bool {
	const covers = 6 // a squared distance
	centres := means(others, len(l.dimensions))
	blankUnknown(centres, &c.total)
	distances := c.distances(centres)
	parts := linalg.Pick(others, where(len(others), func(k int) bool {
		return distances[k] < covers+2*chanceGap(c, others[k]) && slices.ContainsFunc(centres.Row(k), isPresent)
	}))
	rows, wider := 0.0, false
	for _, part := range parts {
		rows += part.total.rows
		known := where(len(l.dimensions), part.total.knows)
		wider = wider || slices.ContainsFunc(known, func(j int) bool { return !c.total.knows(j) })
	}
	if len(parts) < 2 || rows < c.total.rows && !wider {
		return false
	}
	shares := sharesOf(c.gaussian, &c.total, parts, random)
	if floats.Max(shares) >= nearlyAll {
		return false
	}
	shareArchive(&c.archive, parts, shares)
	credit(parts, shares, c.sites)
	return true
}

// credit adds some sites to those of the parts that have a fair share of their cluster.
func credit(parts []*cluster, shares []float64, sites []int) {
	for k, part := range parts {
		if shares[k] >= 0.05 {
			part.sites = append(part.sites, sites...)
		}
	}
}

// match groups the sites' clusters, with at most one of each site in a group.
func (l *learner) match(sites [][]*cluster) (groups [][]*cluster, err error) {
	const unseen = 1e-6 // the least weight
	width := len(l.dimensions)
	matching, err := match.Fit(linalg.Tabulate(len(sites), func(i int) match.Site {
		site := match.Site{Name: strconv.Itoa(i)}
		for _, c := range sites[i] {
			site.Atoms = append(site.Atoms, c.mean)
			weights := linalg.Tabulate(width, func(j int) float64 { return max(min(c.total.rowsIn(j), 1), unseen) })
			site.Weights = append(site.Weights, weights)
		}
		return site
	}), match.Options{Seed: l.seed})
	if err != nil {
		return nil, err
	}
	for _, component := range matching.Components() {
		groups = append(groups, linalg.Map(component.Members, func(member match.Member) *cluster {
			site, _ := strconv.Atoi(member.Site) // named above
			return sites[site][member.Atom]
		}))
	}
	return groups, nil
}

// poolMatch unites those members of a match that are one cluster. Means alone cannot
// tell crossed needles apart, nor say how near is near for sites that share little.
func (l *learner) poolMatch(members []*cluster, random *rand.Rand) (pooled []*cluster) {
	for _, c := range members {
		if at := slices.IndexFunc(pooled, func(d *cluster) bool { return !l.distinct(d, c, nil, nil, random) }); at >= 0 {
			pooled[at].absorb(c, l.dimensions)
		} else {
			pooled = append(pooled, c)
		}
	}
	return pooled
}

// finishMerge numbers the clusters afresh, fits them to the pool and lists them.
func (l *learner) finishMerge(random *rand.Rand) []accrete.Part {
	l.retire(l.poolCap(len(l.dimensions))/2, random)
	l.nextID = len(l.clusters)
	return linalg.Tabulate(len(l.clusters), func(k int) accrete.Part {
		c := l.clusters[k]
		c.id, c.examined, c.cusum = k, 0, 0
		slices.Sort(c.sites)
		return accrete.Part{Type: "cluster", Name: strconv.Itoa(k), Sites: slices.Compact(c.sites)}
	})
}
