package topics

import (
	"cmp"
	"math"
	"slices"

	"example.com/accrete/internal/kmeans"
	"example.com/accrete/internal/linalg"
)

// A cloud is the words to which topics are fitted.
type cloud struct {
	words   []int // their indices in the corpus
	points  linalg.Matrix
	weights []float64
}

// leastTopicWords is how many words there must be for each topic.
const leastTopicWords = 3

// refit fits the topics to the counts so far. They start from the words that they
// had, so they keep their ids even though a new embedding has new axes. A few
// new topics are tried each time, and stay if they earn their place.
func (l *learner) refit() {
	for l.tokens > lifetime {
		l.halve()
	}
	c := l.embed()
	limit := min(max(l.maxTopics, l.merged), l.topicRoom(), max(len(c.words)/leastTopicWords, 1))
	known := c.gather(each(c.words, func(w int) int { return l.words[w].topic }), l.ComponentIDs())
	l.adopt(&c, c.settle(known, limit+(limit+4)/5, limit, l.seed+uint64(l.rows)))
}

// embed returns the common words as points, first building their embedding anew
// unless it was imported.
func (l *learner) embed() cloud {
	list := l.commonest(slices.DeleteFunc(indices(len(l.words)), func(w int) bool {
		return !l.isCommon(&l.words[w]) || l.embedding.imported && l.words[w].vector < 0
	}))
	list = list[:min(len(list), l.fitRoom())]
	if !l.embedding.imported {
		l.embedding = l.buildEmbedding(list)
		l.findVectors()
		list = slices.DeleteFunc(list, func(w int) bool { return l.words[w].vector < 0 })
	}
	c := cloud{words: list, points: linalg.New(len(list), l.embedding.dimensions)}
	for i, w := range list {
		l.embedding.unitTo(c.points.Row(i), l.words[w].vector)
		c.weights = append(c.weights, pull(l.words[w].count))
	}
	return c
}

// pull returns the weight of a word in a fit. By its count alone, a few everyday
// words would each take a topic.
func pull(count float64) float64 { return math.Sqrt(count) }

// settle runs k-means from the groups, with more added up to tried, and then
// fuses them until at most limit are left and no two are alike.
func (c *cloud) settle(groups []group, tried, limit int, seed uint64) []group {
	const steps = 30
	if len(c.words) == 0 {
		return nil
	}
	for {
		start := linalg.New(len(groups), c.points.Cols)
		for k := range groups {
			copy(start.Row(k), groups[k].centre())
		}
		fit := kmeans.Fit(c.points, kmeans.Options{K: max(tried, len(groups)), Weights: c.weights, Start: start, Seed: seed, Steps: steps})
		groups = c.regroup(fit.Labels, groups, fit.Centres.Rows)
		before := len(groups)
		if groups = fuse(groups, limit); len(groups) == before {
			return groups
		}
		tried = 0
	}
}

// adopt makes the groups the model's topics, and gives the new ones ids.
func (l *learner) adopt(c *cloud, groups []group) {
	for k := range groups {
		if groups[k].id == noID {
			groups[k].id, l.nextID = l.nextID, l.nextID+1
		}
	}
	slices.SortFunc(groups, func(a, b group) int { return cmp.Compare(a.id, b.id) })
	for i := range l.words {
		l.words[i].topic = -1
	}
	l.topics, l.fresh, l.unplaced = make([]topic, len(groups)), 0, 0
	for k, g := range groups {
		t := topic{id: g.id, sum: make([]float64, c.points.Cols)}
		for _, i := range g.members {
			w := &l.words[c.words[i]]
			w.topic, t.weight = k, t.weight+w.count
			linalg.Axpy(t.sum, w.count, c.points.Row(i))
		}
		l.topics[k] = t
	}
}
