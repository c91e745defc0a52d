package forest

// sleepRows is how many labelled rows may pass without a class before it is asleep.
const sleepRows = 500

// A sequence knows the order of the labels, and nothing of the inputs.
type sequence struct {
	previous int     // the last class
	value    float64 // the last numeric target
	follows  [][]float32
	lastSeen []int64 // by class: the labelled row, from 1
	rows     int64
	changes  int64 // rows whose class differed from the last
}

// vote predicts from the last label alone.
func (s *sequence) vote(numeric bool, out []float64) {
	if numeric {
		out[0] = s.value
		return
	}
	for c := range out {
		out[c] = 0.1 / float64(len(out))
	}
	out[s.previous]++
	addScaled(out, 1, s.follows[s.previous])
	scale(out, 1/sum(out))
}

func (s *sequence) widen(outputs int) {
	s.follows, s.lastSeen = widened(s.follows, outputs), widened(s.lastSeen, outputs)
}

func (s *sequence) learn(j judge) {
	s.widen(j.output + 1)
	if s.rows > 0 && !j.numeric {
		counts := widened(s.follows[s.previous], j.output+1)
		for c, n := range counts {
			counts[c] = 0.99*n + 1e-20
		}
		counts[j.output]++
		s.follows[s.previous] = counts
		s.changes += int64(bit(j.output != s.previous))
	}
	s.rows++
	s.previous, s.value, s.lastSeen[j.output] = j.output, j.value, s.rows
}

// mixing is 0 while each class has come in one run, as in a sorted file, and 1 once
// they have each come several times. Until then, an expert that only follows the
// present class scores as well as one that tells them apart.
func (s *sequence) mixing() float64 {
	const enoughRuns = 4
	return clamp((float64(s.changes)/float64(len(s.follows))-1)/enoughRuns, 0, 1)
}

func (s *sequence) asleep(class int) bool { return s.rows-s.lastSeen[class] >= sleepRows }

// guard stops the demon from forgetting. It has learned to ignore classes that no
// longer arrive; where the lifetime trees mostly vote for those, they decide.
func (s *sequence) guard(answer, lifetime []float64) {
	var sleeping, awake float64
	for c := range answer {
		if s.asleep(c) {
			sleeping += lifetime[c]
		} else {
			awake += answer[c]
		}
	}
	if sleeping <= 0.5 || awake == 0 {
		return
	}
	const trust = 0.99 // so that no class is ruled out
	for c := range answer {
		if s.asleep(c) {
			answer[c] = trust*lifetime[c] + (1-trust)*answer[c]
		} else {
			answer[c] *= trust*max(1-sleeping, 0)/awake + 1 - trust
		}
	}
}

func (s *sequence) size() int64 {
	return int64(len(s.follows) * (32 + 4*len(s.follows)))
}
