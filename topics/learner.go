package topics

import (
	"maps"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	contract "example.com/accrete/learner"
)

type learner struct {
	settings
	corpus
	embedding embedding
	topics    []topic // in rising order of id
	nextID    int
	merged    int // how many topics the last merge left
	rows      int64

	// fresh counts the uses of words since the last fit, and unplaced those of
	// words which only a fit can give a topic.
	fresh, unplaced float64

	again bool // the text in hand has been read before, and is no new document
}

// A topic sums the vectors of its words, once for each use.
type topic struct {
	id     int
	weight float64
	sum    []float64
}

const (
	// heaviest bounds a row's weight, and its inverse does from below.
	heaviest = 1e3

	// When this many words have been read, all counts are halved.
	lifetime = 1 << 24
)

func (l *learner) Learn(b *accrete.Batch) error {
	for i := range b.Len() {
		if l.rows++; b.Weight(i) > 0 && b.Text(i) != "" {
			l.again = b.Notes(i).Origin.Again
			l.read(b.Text(i), l.step(b.Sequence(i)), min(max(b.Weight(i), 1/heaviest), heaviest))
			if l.fitIsDue() {
				l.refit()
			}
		}
	}
	return nil
}

// fitIsDue spaces the fits so that they cost a few times the last one in all, but
// brings one forward for a run of new words.
func (l *learner) fitIsDue() bool {
	const longestWait = 2e6
	tokens := min(l.tokens, 4*longestWait)
	return l.fresh > tokens/4 || l.unplaced > tokens/30
}

// read counts a text's words, and moves their topics towards them.
func (l *learner) read(text string, step int, weight float64) {
	var recent []int
	vector := make([]float64, l.embedding.dimensions)
	if !l.again {
		l.documents++
	}
	for spelling := range words(text) {
		w, known := l.index[string(spelling)]
		if len(spelling) == 0 {
			recent = recent[:0]
		}
		if len(spelling) == 0 || l.stopWords[string(spelling)] {
			continue
		}
		if !known {
			if l.makeRoomForWord() {
				recent = recent[:0]
			}
			w = l.addWord(string(spelling), l.embedding.find(string(spelling)))
		}
		l.count(w, recent, step, weight)
		l.place(&l.words[w], weight, vector)
		if recent = append(recent, w); len(recent) > window {
			recent = slices.Delete(recent, 0, 1)
		}
	}
}

func (l *learner) count(w int, neighbours []int, step int, weight float64) {
	word := &l.words[w]
	word.count, l.tokens, l.fresh = word.count+weight, l.tokens+weight, l.fresh+weight
	if word.lastRow != l.rows && !l.again {
		word.documents, word.lastRow = word.documents+1, l.rows
	}
	for _, other := range neighbours {
		if other != w {
			l.pairs[unordered(w, other)] += float32(weight)
			l.pairings += weight
		}
	}
	if step >= 0 {
		l.usage[pairOf(step, w)] += float32(weight)
	}
	l.makeRoomForCounts()
}

// place adds one use of a word to its topic, if it has one. It works in vector.
func (l *learner) place(w *word, weight float64, vector []float64) {
	switch {
	case w.topic >= 0:
		t := &l.topics[w.topic]
		t.weight += weight
		linalg.Axpy(t.sum, weight, l.embedding.unitTo(vector, w.vector))
	case l.isCommon(w) && (w.vector >= 0 || !l.embedding.imported):
		l.unplaced += weight
	}
}

// leastCount returns how often a word must be used to take part in a fit: 20
// times in a million, and once in a page.
func (c *corpus) leastCount() float64 { return min(math.Sqrt(c.tokens)/50, 20) }

func (c *corpus) isCommon(w *word) bool { return w.count > 0 && w.count >= c.leastCount() }

func (l *learner) ComponentIDs() []int {
	return linalg.Map(l.topics, func(t topic) int { return t.id })
}

// DropRows drops what may have come from a few rows: rare words, pairs met once, from which
// sentences could be pieced together, and the steps, each of which may be one row.
func (l *learner) DropRows() {
	isRare := func(w int) bool { return l.words[w].documents < contract.CommonRows }
	l.dropSteps(len(l.steps))
	l.keepWords(slices.DeleteFunc(linalg.Indices(len(l.words)), isRare))
	maps.DeleteFunc(l.pairs, func(_ pair, count float32) bool { return count <= 1 })
	if e := &l.embedding; !e.imported {
		e.keep(slices.DeleteFunc(linalg.Indices(len(e.words)), func(i int) bool { return l.find(e.words[i]) < 0 }))
	}
	l.keepWords(l.commonest(linalg.Indices(len(l.words)))) // or their order would spell out the first text
	l.findVectors()
}

// findVectors looks every word up after the embedding has changed.
func (l *learner) findVectors() {
	for i := range l.words {
		l.words[i].vector = l.embedding.find(l.words[i].text)
	}
}
