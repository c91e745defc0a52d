package topics

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/accrete"
	"example.com/accrete/match"
)

// merge adds the sites' counts, which gives one embedding if they built their own.
// It then places each site's topics in the common embedding by their words,
// matches them, and lets the matched topics settle on all the words.
func merge(m *accrete.Merger) (accrete.Learner, []accrete.Part, error) {
	l := newLearner(m.Config)
	sites := each(m.Sites, func(s accrete.Site) *learner { return s.Learner.(*learner) })
	var err error
	if l.embedding, err = sharedEmbedding(m.Sites, sites); err != nil {
		return nil, nil, err
	}
	l.addCounts(sites)
	c := l.embed()
	groups, err := l.matchTopics(&c, sites)
	if err != nil {
		return nil, nil, err
	}
	limit := min(l.topicRoom(), max(len(c.words)/leastTopicWords, 1))
	tried := 0
	if len(groups) == 0 { // the sites were too small to have any
		tried = min(limit, l.maxTopics)
	}
	groups = c.settle(fuse(groups, limit), tried, limit, l.seed)
	l.adopt(&c, groups)
	l.merged = len(groups)
	return l, each(groups, func(g group) accrete.Part {
		return accrete.Part{Type: "topic", Name: strconv.Itoa(g.id), Sites: slices.Compact(slices.Sorted(slices.Values(g.sites)))}
	}), nil
}

// sharedEmbedding returns the fullest copy of the embedding that sites imported,
// if any did.
func sharedEmbedding(named []accrete.Site, sites []*learner) (embedding, error) {
	var shared embedding
	var owner string
	for i, s := range sites {
		switch e := s.embedding; {
		case !e.imported:
		case shared.imported && e.fingerprint != shared.fingerprint:
			return shared, fmt.Errorf("sites %q and %q imported different embeddings (%s; %s); give every site the same file with --embeddings, or give them none",
				owner, named[i].Name, shared.summary(), e.summary())
		case len(e.words) > len(shared.words):
			shared, owner = e, named[i].Name
		}
	}
	return shared, nil
}

func (e *embedding) summary() string {
	return fmt.Sprintf("%d words of %d values, fingerprint %016x", int64(len(e.words))+e.leftOut, e.dimensions, e.fingerprint)
}

// addCounts sums the sites' counts, for as many of the commonest words as fit.
func (l *learner) addCounts(sites []*learner) {
	for _, s := range sites {
		for _, w := range s.words {
			at, known := l.index[w.text]
			if !known {
				at = l.addWord(w.text, -1)
			}
			l.words[at].count += w.count
			l.words[at].documents += w.documents
		}
		l.tokens, l.pairings, l.documents, l.rows = l.tokens+s.tokens, l.pairings+s.pairings, l.documents+s.documents, l.rows+s.rows
	}
	l.keepWords(l.commonest(indices(len(l.words)))[:min(len(l.words), l.wordRoom())])
	l.findVectors()
	for _, s := range sites {
		place := each(s.words, func(w word) int { return l.find(w.text) })
		l.pairs.add(s.pairs, place, place, unordered)
		for _, name := range s.steps {
			l.step(name)
		}
		l.usage.add(s.usage, each(s.steps, func(name string) int { return slices.Index(l.steps, name) }), place, pairOf)
		l.makeRoomForCounts()
	}
}

// find returns the index of a word, or -1.
func (c *corpus) find(text string) int {
	if w, ok := c.index[text]; ok {
		return w
	}
	return -1
}

// matchTopics returns a group for each distinct topic among the sites.
func (l *learner) matchTopics(c *cloud, sites []*learner) ([]group, error) {
	point := map[string]int{}
	for i, w := range c.words {
		point[l.words[w].text] = i
	}
	local, matched := make([][]group, len(sites)), make([]match.Site, len(sites))
	for j, s := range sites {
		local[j] = s.topicsIn(c, point)
		matched[j] = match.Site{Name: strconv.Itoa(j), Atoms: each(local[j], func(g group) []float64 { return g.centre() })}
	}
	matching, err := match.Fit(matched, match.Options{Seed: l.seed})
	if err != nil {
		return nil, err
	}
	return each(matching.Components(), func(component match.Component) group {
		g, weights := group{id: noID}, make([]float64, len(c.words))
		for _, member := range component.Members {
			j, _ := strconv.Atoi(member.Site) // named above
			g.sites = append(g.sites, j)
			for _, i := range local[j][member.Atom].members {
				weights[i] += pull(sites[j].words[sites[j].index[l.words[c.words[i]].text]].count)
			}
		}
		for i, weight := range weights {
			if weight > 0 {
				g.add(c, i, weight)
			}
		}
		return g
	}), nil
}

// topicsIn returns a site's topics as groups in another model's cloud, in which
// point finds the words.
func (l *learner) topicsIn(c *cloud, point map[string]int) []group {
	groups := make([]group, len(l.topics))
	for _, w := range l.words {
		if i, ok := point[w.text]; ok && w.topic >= 0 && w.count > 0 {
			groups[w.topic].add(c, i, pull(w.count))
		}
	}
	return slices.DeleteFunc(groups, func(g group) bool { return g.members == nil })
}
