package topics

import (
	"gonum.org/v1/gonum/floats"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
)

// Predict gives each text the topic towards which its mean word leans from the
// corpus's. The nearest topic would not do: for any long text, that is the one of
// everyday words.
func (l *learner) Predict(b *accrete.Batch, _ accrete.Query, out *accrete.Prediction) {
	if len(l.topics) == 0 {
		return
	}
	usual := l.usualWord()
	directions := linalg.New(len(l.topics), len(usual))
	for k, t := range l.topics {
		linalg.Axpy(directions.Row(k), 1/t.weight, t.sum)
		linalg.Axpy(directions.Row(k), -1, usual)
		normalise(directions.Row(k))
	}
	mean, cosines := make([]float64, len(usual)), make([]float64, len(l.topics))
	for i := range b.Len() {
		if known := l.meanWordTo(mean, b.Text(i)); known > 0 {
			linalg.Axpy(mean, -1, usual)
			linalg.MulVec(cosines, 1, directions, linalg.Plain, normalise(mean), 0)
			best := floats.MaxIdx(cosines)
			out.Components[i], out.Anomaly[i] = l.topics[best].id, max(0, 1-known*cosines[best])
		}
	}
}

// usualWord returns most of the corpus's mean word. The rest is left so that a
// text just like the corpus still leans somewhere.
func (l *learner) usualWord() []float64 {
	const most = 0.9
	mean, weight := make([]float64, l.embedding.dimensions), 0.0
	for _, t := range l.topics {
		linalg.Axpy(mean, 1, t.sum)
		weight += t.weight
	}
	floats.Scale(most/weight, mean)
	return mean
}

// meanWordTo writes the mean vector of a text's words, and returns the share of
// them that have one.
func (l *learner) meanWordTo(mean []float64, text string) float64 {
	clear(mean)
	vector := make([]float64, len(mean))
	var all, known float64
	for spelling := range words(text) {
		if len(spelling) == 0 || l.stopWords[string(spelling)] {
			continue
		}
		if all++; l.addVector(mean, spelling, vector) {
			known++
		}
	}
	if known == 0 {
		return 0
	}
	floats.Scale(1/known, mean)
	return known / all
}

// addVector adds a word's vector to sum, if it has one. It works in vector.
func (l *learner) addVector(sum []float64, spelling []byte, vector []float64) bool {
	var at int
	if w, ok := l.index[string(spelling)]; ok {
		at = l.words[w].vector
	} else {
		at = l.embedding.find(string(spelling))
	}
	if at >= 0 {
		linalg.Axpy(sum, 1, l.embedding.unitTo(vector, at))
	}
	return at >= 0
}
