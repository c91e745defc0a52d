package features

import "math/rand/v2"

// A search tries to change the set of features. Its moves take an encoded fit and
// leave one.
type search struct {
	*windowed
	variance []float64 // of each dimension
	random   *rand.Rand
}

// run reports whether any move succeeded.
func (s *search) run() (changed bool) {
	const rounds = 4
	s.fit.encode(&s.window)
	for range rounds {
		born := s.birth()
		if born {
			s.adapt()
			s.adapt()
		}
		unmixed := s.unmix()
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

// adopt makes proposal the fit if it scores higher by a margin.
func (s *search) adopt(proposal *fit, margin float64) bool {
	better := proposal.score(&s.window) > s.fit.score(&s.window)+margin
	if better {
		s.fit = proposal
	}
	return better
}
