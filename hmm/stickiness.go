package hmm

import (
	"errors"
	"math"
	"strconv"

	"example.com/accrete/internal/linalg"
)

const (
	// autoStickiness leaves the choice between the next two to the evidence.
	autoStickiness = -1

	longStays, briefStays = 100, 1

	// briefOdds is the log of the prior odds against brief stays.
	briefOdds = 15

	// leastOrder is the least orderEvidence for a row. Fits whose labels differ at random show less.
	leastOrder = 0.05

	stickinessLimit = 1e6
)

func parseStickiness(text string) (float64, error) {
	if text == "auto" {
		return autoStickiness, nil
	}
	if v, err := strconv.ParseFloat(text, 64); err == nil && v >= 0 && v <= stickinessLimit {
		return v, nil
	}
	return 0, errors.New("use auto or a number from 0 to 1000000")
}

// stickinessFor returns the stickiness of a chain that has made the given moves.
func (s *settings) stickinessFor(counts matrix) float64 {
	switch {
	case s.stickiness != autoStickiness:
		return s.stickiness
	case newTransitions(counts, briefStays).evidence()-briefOdds > newTransitions(counts, longStays).evidence():
		return briefStays
	}
	return longStays
}

// tryBriefStays returns the better of a fit with long stays and one from the same start with
// brief ones. A prior of long stays hides states that alternate, unless there are very many rows.
func (s *settings) tryBriefStays(long *fit, start fit, seeds []int) *fit {
	if s.stickinessFor(long.transitions().counts) == briefStays {
		return long // the rows have overcome the prior
	}
	start.stickiness = briefStays
	brief := start.run(seeds).pruned()
	needed := max(briefOdds, leastOrder*float64(len(seeds)))
	if brief.score()-long.score() > briefOdds && brief.orderEvidence(long) > needed {
		return brief
	}
	return long
}

// orderEvidence returns how much better f's own moves explain its labels than draws in no order
// within the stays of another fit. Cutting up a state whose noise is skewed or has heavy tails
// raises the score, but not this.
func (f *fit) orderEvidence(other *fit) float64 {
	shared := linalg.New(len(other.candidates), len(f.candidates))
	for t, k := range f.labels {
		shared.Row(other.labels[t])[k]++
	}
	unordered := other.transitions().evidence()
	for j := range shared.Rows {
		for _, n := range shared.Row(j) {
			if n > 0 {
				unordered += n * math.Log(n/float64(len(other.candidates[j].frames)))
			}
		}
	}
	return f.transitions().evidence() - unordered
}
