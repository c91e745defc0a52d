package gp

import (
	"math"
	"math/rand/v2"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
)

const (
	// tuningRows is the most examples whose gradient is taken.
	tuningRows = 500

	// mostGroups is the most lengthscales that are learned apart. Beyond that, one
	// multiplier serves all but the few that stand out.
	mostGroups = 64

	// priorVariance is that of each hyperparameter's logarithm about its guess.
	priorVariance = 4
)

// An effort says how hard to search for hyperparameters.
type effort struct {
	selections     int     // of inducing points
	tunings, steps int     // a tuning follows each of the first selections
	first, longest float64 // the length of a step, in logarithms
}

// An rprop moves the logarithm of one hyperparameter by the sign of its derivative,
// which needs no learning rate and is robust to a huge gradient (Rprop).
type rprop struct {
	length, longest float64
	rising, moved   bool
}

// step returns the factor by which to multiply the hyperparameter.
func (d *rprop) step(derivative float64) float64 {
	if derivative == 0 || math.IsNaN(derivative) {
		return 1
	}
	switch rising := derivative > 0; {
	case !d.moved:
	case rising == d.rising:
		d.length = min(1.2*d.length, d.longest)
	default:
		d.length /= 2
	}
	d.rising, d.moved = derivative > 0, true
	return math.Exp(math.Copysign(d.length, derivative))
}

// tune climbs the evidence bound on a sample of the examples, and adopts the
// hyperparameters that it reaches. After that f is unusable.
func (f *fit) tune(e effort, random *rand.Rand) {
	start := f.clone()
	subset := *f
	subset.state = &start
	subset.freeze(thin(start.examples, f.memoryScores(), tuningRows, random))

	groups, count := f.groups()
	if count == 1 && len(groups) > mostGroups {
		count += f.singleOut(groups)
	}
	steppers := linalg.Tabulate(2+count, func(int) rprop { return rprop{length: e.first, longest: e.longest} })
	trial := start
	subset.state = &trial
	for step := range e.steps {
		if step > 0 {
			subset.stepSites() // sites change so little that they can lag a step behind
			trial.basis, trial.frozen = start.basis, start.frozen
			trial.remeasure()
		}
		subset.place()
		subset.measureMissed()
		subset.converge(0, 0)
		trial.ascend(subset.gradient(), steppers, groups)
	}
	f.prior = trial.prior
	f.remeasure()
}

// groups returns the number of the group of each axis, and how many there are.
func (s *state) groups() (groups []int, count int) {
	numbers := map[string]int{}
	for _, a := range s.basis.Metric {
		name := s.inputs[a.Input].group
		if _, met := numbers[name]; !met {
			numbers[name] = len(numbers)
		}
		groups = append(groups, numbers[name])
	}
	if len(numbers) > mostGroups {
		return make([]int, len(groups)), 1
	}
	return groups, len(numbers)
}

// ascend takes one step. The steppers are for the signal, the noise, then each group.
func (s *state) ascend(g gradient, steppers []rprop, groups []int) {
	signal, noise := s.guessVariances()
	s.signal *= steppers[0].step(g.signal + priorPull(s.signal, signal))
	if s.goal != accrete.Classify {
		s.noise *= steppers[1].step(g.noise + priorPull(s.noise, noise))
	}
	steppers = steppers[2:]
	slopes := make([]float64, len(steppers))
	pulls, members := make([]float64, len(steppers)), make([]float64, len(steppers))
	for d, group := range groups {
		in := &s.inputs[s.basis.Metric[d].Input]
		slopes[group] += g.lengthscales[d]
		pulls[group] += priorPull(in.lengthscale, s.guessLengthscale(in))
		members[group]++
	}
	factors := make([]float64, len(steppers))
	for group := range steppers {
		factors[group] = steppers[group].step(slopes[group] + pulls[group]/members[group])
	}
	for d, group := range groups {
		s.inputs[s.basis.Metric[d].Input].lengthscale *= factors[group]
	}
	s.confine()
}

func priorPull(value, guess float64) float64 { return -math.Log(value/guess) / priorVariance }
