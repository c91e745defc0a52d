package train

import (
	"math"

	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/running"
	"example.com/accrete/learner"
)

const (
	// The waits of so many classes are kept apart. Small whole numbers count as classes.
	waitClasses = 16

	// Waits depend on labels if they differ by so many standard errors. It is asked at every row.
	dependentErrors = 4

	// The common wait covers each class to so many deviations above its mean, so that a slip in
	// one date does not hold up all the rows. Fewer rows than leastWaits could be that slip.
	commonDeviations, leastWaits = 3, 5
)

// waits decides when rows are learned. If frauds are known sooner than sound payments, say, to learn
// each label as it came would show the learner only frauds among the newest rows. So where the wait
// depends on the label, rows are held until most labels of every class would have come.
type waits struct {
	all     waitGroup
	classes [waitClasses]waitGroup

	labels   running.Moments // on a scale that tames their tails
	products float64         // the sum of those of the deviations of labels and waits
}

// A waitGroup sums the square roots of some waits, which are less skewed.
type waitGroup struct {
	running.Moments
	longest float64 // not its root
}

func (g *waitGroup) add(wait float64) {
	g.Add(math.Sqrt(wait), 1)
	g.longest = max(g.longest, wait)
}

// usual returns a wait that few of the group's exceed.
func (g *waitGroup) usual() float64 {
	if g.Weight < leastWaits {
		return 0
	}
	root := g.Mean + commonDeviations*math.Sqrt(g.Squares/g.Weight)
	return min(root*root, g.longest)
}

// place returns a row's time, when its label is known, and when it is due to be learned. No row is
// due before the delay has passed.
func (w *waits) place(t, labelTime learner.Time, label, delay float64) (at, known, due float64) {
	if t.IsZero() {
		return Never, Never, Never
	}
	at, known = t.Value, t.Value+delay
	due, wait := at+max(delay, w.common()), delay
	if !labelTime.IsZero() {
		known, wait = max(at, labelTime.Value), max(delay, labelTime.Value-at)
	}
	if !math.IsNaN(label) {
		w.add(wait, label)
	}
	return at, known, max(known, due)
}

func (w *waits) add(wait, label float64) {
	step := math.Sqrt(wait) - w.all.Mean
	w.all.add(wait)
	w.labels.Add(math.Asinh(label), 1)
	w.products += step * (math.Asinh(label) - w.labels.Mean)
	if label >= 0 && label < waitClasses && label == math.Trunc(label) {
		w.classes[int(label)].add(wait)
	}
}

// common returns the wait to which all rows are held, which is 0 unless waits depend on labels.
func (w *waits) common() float64 {
	if w.all.Squares == 0 {
		return 0
	}
	n := w.all.Weight
	bound := dependentErrors * dependentErrors * w.all.Squares / n
	dependent, wait := w.labels.Squares > 0 && w.products*w.products > bound*w.labels.Squares, w.all.usual()
	for i := range w.classes {
		g := &w.classes[i]
		gap := g.Mean - w.all.Mean
		dependent = dependent || g.Weight >= leastWaits && g.Weight < n && gap*gap*g.Weight > bound*(1-g.Weight/n)
		wait = max(wait, g.usual())
	}
	if !dependent {
		return 0
	}
	return wait
}

func (w *waits) code(c *codec.Coder) {
	group := func(g *waitGroup) { c.Between(0, math.MaxFloat64, &g.Weight, &g.Mean, &g.Squares, &g.longest) }
	group(&w.all)
	for i := range w.classes {
		group(&w.classes[i])
	}
	c.Finite(&w.labels.Weight, &w.labels.Mean, &w.labels.Squares, &w.products)
}
