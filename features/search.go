package features

import "math/rand/v2"

// A search tries to change the set of features. Its moves take an encoded fit and
// leave one.
type search struct {
	*windowed
	variance []float64 // of each dimension
	random   *rand.Rand
}

// run reports whether any move succeeded. Unmixing is the costliest, so it waits for
// several births unless the features may be mixed.
func (s *search) run(mixed bool) (changed bool) {
	const rounds, several = 4, 3
	s.fit.encode(&s.window)
	for range rounds {
		before := len(s.fit.features)
		born := s.birth()
		if born {
			s.adapt()
			s.adapt()
		}
		unmixed := (mixed || len(s.fit.features) >= before+several) && s.unmix()
		mixed = unmixed
		removed := s.remove()
		s.flip()
		if !born && !unmixed && !removed {
			break
		}
		changed = true
		s.adapt()
	}
	return changed
}

func (s *search) adapt() {
	s.fit.adapt(&s.window, s.variance, s.sharedScale)
	s.fit.encode(&s.window)
}

// adopt takes up to so many steps of EM from a proposal, and makes it the fit once
// it scores higher by a margin. It gives up when the gap closes too slowly.
func (s *search) adopt(proposal *fit, steps int, margin float64) bool {
	w := &s.window
	proposal.encode(w)
	goal, score := s.fit.score(w)+margin, proposal.score(w)
	for ; steps > 0 && !(score > goal); steps-- {
		before := score
		proposal.step(w)
		if score = proposal.score(w); !(score+float64(steps-1)*(score-before) > goal) {
			return false
		}
	}
	if score > goal {
		s.fit = proposal
	}
	return score > goal
}
