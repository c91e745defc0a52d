package forest

import "example.com/accrete"

// sleepRows is how many labelled rows may pass without a class before it is surely asleep.
const sleepRows = 500

// A sequence knows the order of the labels, and nothing of the inputs.
type sequence struct {
	previous int     // the last class
	value    float64 // the last numeric target
	follows  [][]float32
	visits   []visits // by class
	rows     int64
}

// visits records when a class came, in labelled rows from 1.
type visits struct{ last, longestGap int64 }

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
	s.follows, s.visits = widened(s.follows, outputs), widened(s.visits, outputs)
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
	}
	s.rows++
	v := &s.visits[j.output]
	if v.last > 0 {
		v.longestGap = max(v.longestGap, s.rows-v.last)
	}
	s.previous, s.value, v.last = j.output, j.value, s.rows
}

// asleep reports whether a class has stopped coming. The next row is still unlikely to
// be of a class that is merely overdue, but rows far ahead may well be.
func (s *sequence) asleep(class int, horizon accrete.Horizon) bool {
	v, patience := s.visits[class], int64(sleepRows)
	if horizon == accrete.Far && v.longestGap < sleepRows {
		patience = min(patience, 3*v.longestGap+8)
	}
	return s.rows-v.last >= patience
}

// guard stops the demon from forgetting. It has learned to ignore classes that no
// longer arrive; where the lifetime trees mostly vote for those, they decide.
func (s *sequence) guard(answer, lifetime []float64, horizon accrete.Horizon) {
	var sleeping, awake float64
	for c := range answer {
		if s.asleep(c, horizon) {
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
		if s.asleep(c, horizon) {
			answer[c] = trust*lifetime[c] + (1-trust)*answer[c]
		} else {
			answer[c] *= trust*max(1-sleeping, 0)/awake + 1 - trust
		}
	}
}

func (s *sequence) size() int64 {
	return int64(len(s.follows) * (40 + 4*len(s.follows)))
}
