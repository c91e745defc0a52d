package drift

import (
	"math"

	"example.com/accrete/internal/metrics"
	"example.com/accrete/internal/schema"
	"example.com/accrete/learner"
)

// youngRows pass before a model's predictions and errors are steady enough to watch.
const youngRows = 200

const outcomeColumns = 3

// outcomes watches the labels, the predictions and the errors of a model that has a target.
type outcomes struct {
	labels, predictions, errors *column
	flips                       flips
}

func newOutcomes(name string, classes bool) *outcomes {
	f := schema.Feature{Name: name, Reading: schema.AsNumber}
	errors := newColumn(f, loss)
	if classes {
		f.Reading = schema.AsCategory
	}
	return &outcomes{labels: newColumn(f, target), predictions: newColumn(f, prediction), errors: errors}
}

func (o *outcomes) columns() [outcomeColumns]*column {
	return [...]*column{o.labels, o.predictions, o.errors}
}

func (o *outcomes) classes() bool { return o.labels.Reading == schema.AsCategory }

// take notes the stream's row-th row at a place in the block. p may be nil, and the label NaN.
func (o *outcomes) take(at int, row int64, label float64, p *learner.Prediction, i int) {
	truth, predicted, wrong := masked, masked, masked
	labelled := !math.IsNaN(label)
	switch {
	case labelled && o.classes():
		truth = code(label)
	case labelled:
		truth = codeOf(label)
	}
	switch {
	case p == nil:
	case o.classes() && p.Probabilities != nil:
		if class := metrics.Likeliest(p.Probabilities[i]); class >= 0 {
			predicted, wrong = draw(p.Probabilities[i], row), codeOf(float64(bit(code(class) != truth)))
		}
	case !o.classes() && p.Mean != nil && !math.IsNaN(p.Mean[i]):
		predicted, wrong = codeOf(p.Mean[i]), codeOf(math.Abs(p.Mean[i]-label))
	}
	if !labelled {
		wrong = masked
	}
	o.labels.ring.next()[at], o.predictions.ring.next()[at], o.errors.ring.next()[at] = truth, predicted, wrong
}

// draw picks a class by its probability, with the golden ratio's evenly spread multiples for
// chance. The shares of such draws stay as they are while a model grows surer; those of its
// likeliest classes do not.
func draw(probabilities []float64, row int64) code {
	left := float64(uint32(row)*0x9e3779b9) / (1 << 32)
	for class, p := range probabilities {
		if left -= p; left < 0 {
			return code(class)
		}
	}
	return masked
}

func (o *outcomes) check(k *check) {
	edges := &o.labels.values.edges
	k.classes, k.labelRange = o.classes(), edges[len(edges)-1].number()-edges[0].number()
	for _, c := range o.columns() {
		c.check(k)
	}
	if o.labels.rows > 0 {
		o.flips.check(k, o.labels)
	}
}
