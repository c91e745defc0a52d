package boost

import (
	"cmp"
	"math"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/running"
)

// An objective is the loss that trees are fitted to, and the link from scores to votes.
type objective int

// Model files store these numbers.
const (
	squared  objective = iota // a number, in standard deviations from its mean
	poisson                   // the logarithm of an amount, over its mean
	logistic                  // the log odds of the second class
	softmax
	objectives
)

// A link turns scores into votes, and labels into gradients.
type link struct {
	objective
	width         int // scores for a row
	centre, scale float64
}

// chooseLink suits a link to some rows of a task.
func chooseLink(m *rows.Memory, examples []rows.Example) link {
	switch {
	case m.Outputs() > 2:
		return link{objective: softmax, width: m.Outputs()}
	case !m.Numeric:
		return link{objective: logistic, width: 1}
	}
	var targets running.Moments
	negative := false
	for i := range examples {
		targets.Add(examples[i].Value, float64(examples[i].Weight))
		negative = negative || examples[i].Value < 0
	}
	sd := math.Sqrt(targets.Variance())
	if !negative && sd > leastVariation*targets.Mean {
		return link{poisson, 1, 0, targets.Mean}
	}
	return link{squared, 1, targets.Mean, cmp.Or(sd, 1)}
}

func (l *link) numeric() bool { return l.objective == squared || l.objective == poisson }

// outputs returns the length of the votes that the link can give.
func (l *link) outputs() int { return l.width + int(num.Bit(l.objective == logistic)) }

// target returns a row's label on the scale of the fit: a class's output, or a number.
func (l *link) target(e *rows.Example) float32 {
	if l.numeric() {
		return float32(num.Clamp((e.Value-l.centre)/l.scale, -furthestTarget, furthestTarget))
	}
	return float32(e.Output)
}

// means turns rows of scores into the means of their targets, in place.
func (l *link) means(scores []float64) {
	switch l.objective {
	case softmax:
		vote.Matrix{Cells: scores, Outputs: l.width}.Softmax()
	case poisson, logistic:
		for i, s := range scores {
			scores[i] = num.Clamp(s, -furthestScore, furthestScore)
		}
		linalg.Exp(scores, scores)
		for i := 0; i < len(scores) && l.objective == logistic; i++ {
			scores[i] /= 1 + scores[i]
		}
	}
}

// truth returns what the mean of score k should be, for a row with this target.
func (l *link) truth(k int, target float32) float32 {
	if l.objective == softmax {
		return float32(num.Bit(k == int(target)))
	}
	return target
}

// The curvature of each loss is a polynomial in the mean.
var curvatures = [objectives]polynomial{
	squared: {constant: 1}, poisson: {linear: 1}, logistic: {linear: 1, square: -1}, softmax: {linear: 1, square: -1},
}

type polynomial struct{ constant, linear, square float64 }

func (p *polynomial) at(v float64) float64 { return p.constant + v*(p.linear+v*p.square) }

// derivatives returns the residual and the curvature of the loss for score k of a row.
func (l *link) derivatives(mean float64, k int, target float32) (residual, curvature float64) {
	return float64(l.truth(k, target)) - mean, curvatures[l.objective].at(mean)
}

// stride shortens a Newton step where the curvature is too small to trust.
func (l *link) stride(newton float64) float64 {
	switch {
	case l.objective == squared:
		return newton
	case l.objective == poisson && newton > 0:
		return math.Log1p(newton) // which brings a leaf's mean just to its rows'
	}
	return num.Clamp(newton, -greatestStep, greatestStep)
}

// loss is the log loss of a row's means, or the squared error.
func (l *link) loss(means []float64, target float32) float64 {
	switch l.objective {
	case logistic:
		return -math.Log(math.Abs(1-float64(target)-means[0]) + lossFloor)
	case softmax:
		return -math.Log(means[int(target)] + lossFloor)
	}
	miss := float64(target) - means[0]
	return miss * miss
}

// vote writes the vote for a row's means.
func (l *link) vote(out, means []float64) {
	switch l.objective {
	case logistic:
		out[0], out[1] = 1-means[0], means[0]
	case softmax:
		copy(out, means)
	default:
		out[0] = l.centre + l.scale*means[0]
	}
}
