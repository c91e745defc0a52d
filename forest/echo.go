package forest

// An echo measures how far the probe's errors repeat themselves from row to row.
// Where they do, the stream has moods that last, the expert that suited the latest
// one is no safe bet for the next, and a fixed mixture of experts does better.
type echo struct {
	errors       []float64 // by output: a fading sum
	summed, each float64   // running means of its square, and of one error's

	demon, hedged float64 // running means of the two's squared errors, under this concept
}

func (e *echo) add(answer, hedge []float64, j judge) {
	const fade, rate = 0.95, 0.002
	e.errors = widened(e.errors, len(answer))
	var each, hedged float64
	for i, v := range answer {
		truth := float64(bit(i == j.output)) * j.value
		e.errors[i] = fade*e.errors[i] + truth - v
		each += (truth - v) * (truth - v)
		hedged += (truth - hedge[i]) * (truth - hedge[i])
	}
	e.each += rate * (each - e.each)
	e.demon += rate * (each - e.demon)
	e.hedged += rate * (hedged - e.hedged)
	e.summed += rate * (dot(e.errors, e.errors)*(1-fade*fade) - e.summed)
}

// trust returns the demon's share of a far answer; the fixed mixture has the rest.
// The demon has all of it if the errors are about independent. It also does if it
// halves the mixture's squared error, as when the concept has really changed.
func (e *echo) trust() float64 {
	if e.summed == 0 {
		return 1
	}
	independence, lead := e.each/e.summed, 1-e.demon/e.hedged
	return max(clamp((independence-0.4)/0.45, 0, 1), clamp((lead-0.25)/0.25, 0, 1))
}

// hedge writes the fixed mixture of a far ballot's votes to dst.
func hedge(dst []float64, votes ballot) []float64 {
	dst = zeroed(dst, votes.outputs)
	addScaled(dst, 0.45, votes.row(farLifetime+leafVote))
	addScaled(dst, 0.3, votes.row(farLifetime+cellVote))
	addScaled(dst, 0.1, votes.row(farWindow+leafVote))
	addScaled(dst, 0.15, votes.row(farLinear))
	return dst
}
