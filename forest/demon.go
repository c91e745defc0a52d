package forest

import (
	"math"

	"example.com/accrete/internal/linalg"
)

// A pace is how quickly a blend forgets an expert's losses, and how keenly it
// follows the leader.
type pace struct{ keep, keenness float64 }

const blends = 3

// A temper sets how a demon learns.
type temper struct {
	paces [blends]pace
	doubt float64 // the prior variance of each stacking weight
	drift float64 // what that variance regains with each row

	// The favourite expert's share of each blend is multiplied by e^favour.
	favourite int
	favour    float64
}

var nearTemper = temper{paces: [blends]pace{{0.9, 2}, {0.99, 0.5}, {0.999, 0.1}}, doubt: 0.02, drift: 7.5e-6}

// A demon turns experts' votes into one answer, in three stages. Three blends average
// the experts by their recent losses, at different paces. A stack then weights
// experts and blends together, by an online Newton step on the log loss. The answer
// lies between the slow blend and the stack, where that would have done best.
//
// Its ballot has a row for each expert, then each blend, the stack and the answer.
type demon struct {
	temper  *temper
	experts int
	losses  []float64 // by blend, then expert
	weights []float64 // by expert, then blend
	doubts  []float64 // the weights' covariance

	variance float64 // of the middle blend's errors on a numeric target
	rows     int64

	faith       faith
	calibration calibration
	residuals   residuals

	shares         []float64 // derived from losses
	gradient, step []float64
}

func newDemon(experts int, t *temper) demon {
	n := experts + blends
	d := demon{temper: t, experts: experts, losses: make([]float64, blends*experts), weights: make([]float64, n), doubts: make([]float64, n*n)}
	d.forget()
	return d
}

// forget returns the demon to its first opinion of the experts.
func (d *demon) forget() {
	n := len(d.weights)
	clear(d.losses)
	clear(d.doubts)
	d.faith = faith{}
	for i := range n {
		d.weights[i], d.doubts[i*n+i] = float64(bit(i >= d.experts))/blends, d.temper.doubt
	}
	d.share()
}

func (d *demon) ballotRows() int { return d.experts + blends + 2 }

func (d *demon) slowBlend(votes ballot) []float64 { return votes.row(d.experts + blends - 1) }

func (d *demon) stacked(votes ballot) []float64 { return votes.row(d.experts + blends) }

func (d *demon) answer(votes ballot) []float64 { return votes.row(d.experts + blends + 1) }

// decide completes a ballot in which the experts have voted.
func (d *demon) decide(votes ballot, numeric bool, terms *ballot) {
	d.blend(votes)
	d.stack(votes, numeric, terms)
	mix(d.answer(votes), d.slowBlend(votes), d.stacked(votes), d.faith.share())
}

// share sets each expert's part in each blend.
func (d *demon) share() {
	d.shares = sized(d.shares, len(d.losses))
	for i, pace := range d.temper.paces {
		losses, shares := d.losses[i*d.experts:][:d.experts], d.shares[i*d.experts:][:d.experts]
		for e, loss := range losses {
			shares[e] = -pace.keenness * loss
		}
		shares[d.temper.favourite] += d.temper.favour
	}
	softmax(ballot{d.shares, d.experts})
}

// blend fills in the blends' rows of a ballot.
func (d *demon) blend(votes ballot) {
	experts := votes.rows(0, d.experts).matrix()
	for i := range blends {
		linalg.MulVec(votes.row(d.experts+i), 1, experts, linalg.Transposed, d.shares[i*d.experts:][:d.experts], 0)
	}
}

// sd returns the typical error on a numeric target, which is never zero.
func (d *demon) sd() float64 { return math.Sqrt(d.variance) + 1e-150 }

// stack fills in its row, and leaves in terms what each weight multiplied.
func (d *demon) stack(votes ballot, numeric bool, terms *ballot) {
	terms.resize(len(d.weights), votes.outputs)
	answer := d.stacked(votes)
	if numeric {
		const furthest = 6 // standard deviations that one expert may pull
		base, sd := d.slowBlend(votes)[0], d.sd()
		for e := range terms.cells {
			terms.cells[e] = clamp((votes.cells[e]-base)/sd, -furthest, furthest)
		}
		answer[0] = base + sd*dot(d.weights, terms.cells)
		return
	}
	// ln(v + 0.04/C), less a constant that the softmax ignores.
	quickLogs(terms.cells, votes.cells, float64(votes.outputs)/0.04)
	linalg.MulVec(answer, 1, terms.matrix(), linalg.Transposed, d.weights, 0)
	softmax(ballot{answer, len(answer)})
}

// learn updates the demon from a ballot on which stack has just run.
func (d *demon) learn(votes, terms ballot, j judge) {
	d.gradient = sized(d.gradient, len(d.weights))
	answer := d.stacked(votes)
	if j.numeric {
		surprise := clamp((j.value-answer[0])/d.sd(), -3, 3)
		for e, term := range terms.cells {
			d.gradient[e] = term * surprise
		}
		d.trackVariance(j.value-votes.row(d.experts + 1)[0], j.span)
		j.variance = d.variance
	} else {
		for e := range d.gradient {
			d.gradient[e] = terms.cells[e*terms.outputs+j.output]
		}
		linalg.MulVec(d.gradient, -1, terms.matrix(), linalg.Plain, answer, 1)
	}
	d.newtonStep()
	for e := range d.experts {
		loss := j.loss(votes.row(e))
		for i, pace := range d.temper.paces {
			d.losses[i*d.experts+e] = pace.keep*d.losses[i*d.experts+e] + loss
		}
	}
	d.share()
	d.rows++
}

// calibrate learns how far to trust the answer in p, as it was given.
func (d *demon) calibrate(p *poll, j judge) {
	d.faith.learn(d.slowBlend(p.votes), d.stacked(p.votes), j, d.sd())
	if answer := d.answer(p.votes); !j.numeric {
		d.calibration.learn(answer, j.output)
	} else if d.variance > 0 {
		d.residuals.add(clamp(math.Abs(j.value-answer[0])/p.spread, 0, largestValue))
	}
}

// trackVariance lets one row raise the variance only so far, and never past what
// targets of this span could cause.
func (d *demon) trackVariance(miss, span float64) {
	squared := miss * miss
	if d.variance > 0 {
		squared = min(squared, 100*d.variance)
	}
	d.variance += max(0.005, 1/float64(d.rows+1)) * (squared - d.variance)
	if span > 0 {
		d.variance = min(d.variance, span*span)
	}
}

func (d *demon) size() int64 {
	return int64(8 * (len(d.doubts) + 2*len(d.losses) + 2*len(d.residuals.latest) + 2*calibrationBins))
}

func (d *demon) newtonStep() {
	const mostDoubt = 0.05
	n := len(d.weights)
	d.step = sized(d.step, n)
	linalg.MulVec(d.step, 1, linalg.Matrix{Rows: n, Cols: n, Stride: n, Data: d.doubts}, linalg.Plain, d.gradient, 0)
	damping := 1 / (1 + max(dot(d.gradient, d.step), 0))
	addScaled(d.weights, damping, d.step)
	scale(d.step, math.Sqrt(damping)) // so that the update is exactly symmetric
	for i, v := range d.step {
		row := d.doubts[i*n:][:n]
		if linalg.Axpy(row, -v, d.step); row[i] < mostDoubt {
			row[i] += d.temper.drift
		}
	}
}
