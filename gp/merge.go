package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
)

// A parent is the process of one site in a merge.
type parent struct {
	*process
	site   *accrete.Site
	places []int // by input: its place in the merged process, or -1
}

// merge sums the sites' frozen duals on a common basis, and refits their memories
// together. The prior counts once.
func merge(m *accrete.Merger) (accrete.Learner, []accrete.Part, error) {
	p := newProcess(m.Config)
	var parents []*parent
	for i := range m.Sites {
		if d := (&parent{process: m.Sites[i].Learner.(*process), site: &m.Sites[i]}); d.rows > 0 {
			d.forget()
			d.summarise(d.examples[len(d.examples)-d.fresh:])
			p.addParent(d, m.Schema)
			parents = append(parents, d)
		}
	}
	if len(parents) == 0 {
		return p, nil, nil
	}
	p.poolPriors(parents)
	p.inheritFrozen(parents)
	for _, d := range parents {
		for _, e := range d.examples {
			if len(p.examples) >= p.mostFresh(p.limits())+p.limits().replay {
				p.tuneMerged(true)
			}
			e.x = d.translate(e.x, p.inputs)
			p.examples = append(p.examples, e)
		}
	}
	p.tuneMerged(p.evicted)
	p.inheritFailures(parents)
	return p, nil, nil
}

// addParent adopts a parent's inputs and classes, and counts its rows.
func (p *process) addParent(d *parent, s *accrete.Schema) {
	p.rows, p.evicted = p.rows+d.rows, p.evicted || d.evicted
	if p.grows && d.grows {
		p.inducing = max(p.inducing, d.inducing)
	}
	p.residuals.Floor.Merge(d.residuals.Floor)
	places := make(map[int]int, len(p.inputs))
	for place, in := range p.inputs {
		places[in.source] = place
	}
	for _, from := range d.inputs {
		in := input{source: onehot.Task}
		if from.source != onehot.Task {
			in.source = d.site.Inputs[from.source]
		}
		place, known := places[in.source]
		if !known {
			place = -1
		}
		if !known && len(p.inputs) < p.mostInputs() {
			in.bind(s)
			place, p.inputs, p.adopted[in.source] = len(p.inputs), append(p.inputs, in), true
		}
		if d.places = append(d.places, place); place >= 0 {
			p.inputs[place].blanks.Merge(from.blanks)
		}
	}
	for i, class := range d.classes {
		d.classes[i] = d.site.Classes[class]
		p.adoptClass(d.classes[i])
	}
}

// translate returns one of the parent's rows in the inputs of the merged process.
func (d *parent) translate(x []float64, inputs []input) []float64 {
	row := linalg.Map(inputs, func(in input) float64 { return in.absent })
	for i, v := range x {
		switch source := d.inputs[i].source; {
		case d.places[i] < 0:
		case source != onehot.Task:
			row[d.places[i]] = d.site.Value(source, v)
		case v >= 0 && v < float64(len(d.site.Tasks)):
			row[d.places[i]] = float64(d.site.Tasks[int(v)])
		}
	}
	return row
}

// A logMean is a weighted geometric mean.
type logMean struct{ sum, weight float64 }

func (m *logMean) add(v float64, rows int64) {
	m.sum, m.weight = m.sum+float64(rows)*math.Log(v), m.weight+float64(rows)
}

func (m *logMean) value() float64 { return math.Exp(m.sum / m.weight) }

// poolPriors adds up the parents' summaries, and averages their hyperparameters.
func (p *process) poolPriors(parents []*parent) {
	var spacing, signal, noise logMean
	lengthscales, multipliers := make([]logMean, len(p.inputs)), make([]logMean, len(p.inputs))
	for _, d := range parents {
		p.target.join(d.target)
		spacing.add(d.spacing, d.rows)
		signal.add(d.signal, d.rows)
		noise.add(d.noise, d.rows)
		p.missed = min(1, p.missed+d.missed*float64(d.rows)/float64(p.rows))
		for i, in := range d.inputs {
			if place := d.places[i]; place >= 0 {
				if p.inputs[place].summary.join(in.summary); in.lengthscale > 0 && in.extent() > 0 {
					lengthscales[place].add(in.lengthscale, d.rows)
					multipliers[place].add(in.lengthscale/in.extent(), d.rows)
				}
			}
		}
	}
	p.spacing, p.signal, p.noise, p.mean = spacing.value(), signal.value(), noise.value(), p.guessMean()
	for i := range p.inputs {
		switch in := &p.inputs[i]; {
		case lengthscales[i].weight == 0:
			in.lengthscale = p.guessLengthscale(in)
		case len(p.inputs) > mostGroups: // tuning could not correct one alone
			in.lengthscale = multipliers[i].value() * in.extent()
		default:
			in.lengthscale = lengthscales[i].value()
		}
	}
	p.confine()
}

// inheritFrozen chooses a basis from the parents' inducing points, and carries their
// duals to it, each fixed as a function of the latent values at its own points.
func (p *process) inheritFrozen(parents []*parent) {
	const leastCandidates = 4000
	var candidates [][]float64
	for _, d := range parents {
		for _, x := range d.basis.rows {
			candidates = append(candidates, d.translate(x, p.inputs))
		}
	}
	limit, m := p.limits().inducing, p.metric()
	drawn, _ := sample(make([]float64, len(candidates)), max(leastCandidates, 4*limit), p.random())
	favour := slices.Repeat([]float64{1}, len(drawn))
	chosen := linalg.Pick(drawn, choosePivots(p.kernel, m.Place(linalg.Pick(candidates, drawn)), favour, limit, nil))
	p.basis = newBasis(p.kernel, m, linalg.Pick(candidates, chosen))
	p.frozen = linalg.Map(p.frozen, func(duals) duals { return newDuals(len(chosen)) })
	first := 0
	for _, d := range parents {
		n := d.basis.Len()
		origins := linalg.Map(chosen, func(at int) int {
			if at < first {
				return n
			}
			return at - first
		})
		own := basis{kernel: p.kernel, Points: m.Place(candidates[first : first+n]), factor: d.basis.factor}
		d.moveMean(p.mean)
		d.frozen = carry(d.frozen, own.projectionTo(p.basis, origins))
		d.reorderClasses(p.classes)
		for c, sums := range p.frozen {
			floats.Add(sums.shift, d.frozen[c].shift)
			floats.Add(sums.presence, d.frozen[c].presence)
			floats.Add(sums.precision.Data, d.frozen[c].precision.Data)
		}
		first, d.frozen = first+n, nil
	}
}

// tuneMerged tunes the process to the examples that it has inherited, and thins them.
func (p *process) tuneMerged(incomplete bool) {
	l, random := p.limits(), p.random()
	if p.evicted = incomplete; !incomplete {
		p.fresh = len(p.examples)
		p.rescalePrior()
	}
	f := p.retune(thorough, l.inducing, random)
	p.recordErrors(f, len(p.examples))
	p.thinMemory(f, l, random)
}
