package hmm

import (
	"slices"

	"example.com/accrete/internal/linalg"
)

// polishRounds bounds the rounds that relabel frames but fuse nothing.
const polishRounds = 5

// A fit labels frames that have no blanks, by Viterbi training with fusions. It
// starts from too many states: those of a base, which sums up other frames, and seeds.
type fit struct {
	*frames
	prior      *prior
	scorer     *scorer
	stickiness float64
	maxStates  int

	base     *chain
	keepBase bool  // no two states of the base may fuse
	assigned []int // for each state of the base, the candidate that holds it

	candidates []*candidate
	labels     []int // by frame
}

// A candidate is a state in a fit.
type candidate struct {
	base   moments
	frames []int

	// These follow from the above, and emission is nil while they are stale.
	total        moments
	emission     *emission
	logDensities []float64
	gains        map[*emission]float64 // in the emissions' evidence, from fusing with another
}

// begin makes a candidate of each state of the base and of each seed. Every frame
// has a seed, and they are numbered from 0.
func (f *fit) begin(seeds []int) {
	f.assigned = linalg.Indices(len(f.base.states))
	f.candidates = linalg.Map(f.base.states, func(s state) *candidate { return &candidate{base: s.moments} })
	f.labels = linalg.Map(seeds, func(seed int) int { return len(f.assigned) + seed })
	for _, k := range f.labels {
		for k >= len(f.candidates) {
			f.candidates = append(f.candidates, new(candidate))
		}
	}
	f.update()
}

// run returns the fit that grows from the seeds.
func (f fit) run(seeds []int) *fit {
	f.begin(seeds)
	f.settle()
	return &f
}

// settle relabels and fuses until neither helps.
func (f *fit) settle() {
	for idle := 0; idle < polishRounds; {
		moved := f.relabel()
		if !f.fuse() {
			if idle++; !moved {
				break
			}
		}
	}
	for f.fuse() {
	}
}

// update drops the empty candidates and brings the others up to date with the labels.
func (f *fit) update() {
	var kept []*candidate
	to := make([]int, len(f.candidates))
	for k, frames := range members(f.labels, len(f.candidates)) {
		c := f.candidates[k]
		if len(frames) == 0 && c.base.n == 0 {
			continue
		}
		if c.emission == nil || !slices.Equal(frames, c.frames) {
			c.frames, c.total = frames, c.base.plus(momentsOf(f.z, frames))
			c.emission, c.gains = f.prior.emission(c.total), map[*emission]float64{}
			c.logDensities = f.scorer.logDensities(c.emission)
		}
		to[k], kept = len(kept), append(kept, c)
	}
	f.candidates = kept
	f.renumber(to)
}

func (f *fit) renumber(to []int) {
	for _, indices := range [][]int{f.labels, f.assigned} {
		for i, k := range indices {
			indices[i] = to[k]
		}
	}
}

// assignedTo returns the candidate that holds the base's state of the given id, if any.
func (f *fit) assignedTo(id int) int {
	if k := f.base.index(id); k != unknown {
		return f.assigned[k]
	}
	return unknown
}

func (f *fit) transitions() *transitions {
	counts := linalg.New(len(f.candidates), len(f.candidates))
	addMoves(counts, f.base.counts, f.assigned)
	f.countMoves(counts, f.labels, f.assignedTo)
	return newTransitions(counts, f.stickiness)
}

// score returns the log probability of the frames and their labels.
func (f *fit) score() float64 {
	sum := f.transitions().evidence()
	for _, c := range f.candidates {
		sum += c.emission.evidence
	}
	return sum
}

// relabel takes the Viterbi path, and reports whether any label changed.
func (f *fit) relabel() bool {
	before, tr := slices.Clone(f.labels), f.transitions().trellis()
	logDensities := linalg.Map(f.candidates, func(c *candidate) []float64 { return c.logDensities })
	for _, s := range f.sequences {
		tr.walk(f.labels, s.frames, logDensities, tr.certain(f.assignedTo(s.entry)), true)
	}
	if slices.Equal(before, f.labels) {
		return false
	}
	f.update()
	return true
}

// pruned returns the fit without the small states that it scores better without. Such
// a state holds rows of several others, so no one fusion removes it.
func (f *fit) pruned() *fit {
	const small = 3 * seedRows
	for k := len(f.candidates) - 1; k >= 0; k-- {
		if k >= len(f.candidates) || len(f.candidates) == 1 {
			continue
		}
		if c := f.candidates[k]; c.base.n > 0 || len(c.frames) > small {
			continue
		}
		trial := *f
		trial.assigned, trial.labels = slices.Clone(f.assigned), slices.Clone(f.labels)
		trial.candidates = linalg.Map(f.candidates, func(c *candidate) *candidate { return new(*c) })
		trial.candidates[k].logDensities = slices.Repeat([]float64{-farthest * farthest}, len(f.labels))
		if trial.relabel(); trial.score() > f.score() {
			f = &trial
		}
	}
	return f
}
