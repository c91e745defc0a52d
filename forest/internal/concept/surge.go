package concept

import (
	"math"

	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/codec"
)

// A surge is a CUSUM test of whether losses have jumped. Unlike a challenge, it needs no rival
// that has already learned the new rule, and so a dozen rows can pass it.
type surge struct {
	usual    float64 // the mean loss, taken as a rate of errors
	calm     int     // rows since the test was last passed
	evidence float64 // the log likelihood ratio of a jump
	rows     int     // since the evidence was last zero
}

// add takes a row's loss. If that confirms a jump after a calm, it returns the rows since the jump.
func (s *surge) add(loss float64) (since int) {
	loss = num.Clamp(loss, 0, 1)
	usual := num.Clamp(s.usual, leastErrorRate, 1)
	s.evidence += loss*math.Log(1+jumpShare*(1-usual)/usual) + (1-loss)*math.Log(1-jumpShare)
	s.rows, s.calm = min(s.rows+1, cohort.MostRows), min(s.calm+1, cohort.MostRows)
	s.usual += (loss - s.usual) / float64(min(s.calm, usualRows))
	switch {
	case s.evidence <= 0:
		s.evidence, s.rows = 0, 0
	case s.evidence > surgeEvidence && s.rows >= leastSurgeRows:
		if s.calm-s.rows >= leastCalmRows && s.rows <= mostSurgeRows {
			since = s.rows
		}
		*s = surge{usual: s.usual}
	}
	return since
}

func (s *surge) code(c *codec.Coder) {
	c.Between(0, 1, &s.usual)
	c.Index(&s.calm, 0, cohort.MostRows+1)
	c.Finite(&s.evidence)
	c.Index(&s.rows, 0, cohort.MostRows+1)
}
