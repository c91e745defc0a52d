package boost

import (
	"math"
	"unsafe"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/histtree"
)

// A model is a series of boosted trees. Once it is fitted, only its values, curvatures
// and losses change.
type model struct {
	link
	histtree.Ensemble
	statistics []statistic
	columns    []column
	base       []float64 // by output
	rate       float64

	values, curvatures []float32 // by node, then output

	// The model is scored after each of a few stages of its trees, on rows that it has not
	// seen. Its votes weigh the stages by that, which takes the place of early stopping.
	losses           [stages]float64
	variance, scored float64         // of its errors on a number, and their weight
	shares           [stages]float64 // derived: how much of each stage's trees counts
}

// A path is one row's way through a model, and the scratch memory for it.
type path struct {
	ends   []int32   // by tree
	scores []float64 // by stage, then output: the sum of its trees
	means  []float64
}

// follow sets p from the leaves that a row reaches.
func (m *model) follow(p *path, ends []int32) {
	p.ends, p.scores = ends, num.Sized(p.scores, stages*m.width)
	for stage := range stages {
		ends, width := m.stage(p, stage), m.width
		for k := range width {
			sum, values := 0.0, m.values[k:]
			for _, end := range ends {
				sum += float64(values[int(end)*width])
			}
			p.scores[stage*width+k] = sum
		}
	}
}

func (m *model) stage(p *path, stage int) []int32 {
	return p.ends[stage*len(p.ends)/stages : (stage+1)*len(p.ends)/stages]
}

// answer writes the vote on a routed row.
func (m *model) answer(p *path, out []float64) {
	p.means = append(p.means[:0], m.base...)
	for stage, share := range m.shares {
		num.AddScaled(p.means, share, p.scores[stage*m.width:][:m.width])
	}
	m.means(p.means)
	m.vote(out, p.means)
}

// learn scores each stage on a routed row, and moves its leaves as if they had counted it.
func (m *model) learn(p *path, row *rows.Example) {
	if int(row.Output) >= m.outputs() {
		return
	}
	p.means = append(p.means[:0], p.scores...)
	num.AddScaled(p.means, 1, m.base)
	for i := m.width; i < len(p.means); i++ {
		p.means[i] += p.means[i-m.width]
	}
	m.means(p.means)
	target, weight := m.target(row), float64(row.Weight)
	m.score(p.means, target, weight)
	for k := range m.width {
		moved := 0.0 // the earlier trees' steps have already taken up some of the residual
		for stage := range stages {
			g, h := m.derivatives(p.means[stage*m.width+k], k, target)
			if m.objective == poisson && g > 0 { // so that the steps end at the target, not far beyond
				h = g / math.Log1p(g/h)
			}
			if math.Abs(g) >= leastResidual {
				moved = m.step(m.stage(p, stage), k, weight*g, weight*h, moved)
			}
		}
	}
}

// step moves one output of some leaves, and returns how far the row's score has now moved.
func (m *model) step(leaves []int32, output int, residual, curvature, moved float64) float64 {
	values, curvatures, width, rate := m.values[output:], m.curvatures[output:], m.width, m.rate
	// Where the curvature may be misleading, steps are bounded, and shorten as the score moves.
	greatest, caution := rate*greatestStep, 1.0
	if m.objective == squared {
		greatest, caution = math.Inf(1), 0
	}
	earlier := moved // a step behind, so that each need not wait for a division by the last
	for _, leaf := range leaves {
		at := int(leaf) * width
		curvatures[at] += float32(curvature)
		gain := rate / (float64(curvatures[at]) * (1 + caution*math.Abs(earlier)))
		step := num.Clamp(gain*(residual-curvature*moved), -greatest, greatest)
		values[at] += float32(step)
		earlier, moved = moved, moved+step
	}
	return moved
}

func (m *model) score(means []float64, target float32, weight float64) {
	var losses [stages]float64
	for stage := range losses {
		losses[stage] = m.loss(means[stage*m.width:][:m.width], target)
	}
	m.scored += weight
	if m.numeric() {
		typical := losses[stages/2]
		m.variance += min(1, weight/min(m.scored, varianceRows)) * (typical - m.variance)
		weight /= 2*max(m.variance, typical/greatestError) + num.Tiny
	}
	num.AddScaled(m.losses[:], weight, losses[:])
	m.deriveShares()
}

// deriveShares sets the chance, for each stage, that the best place to stop is not before it.
func (m *model) deriveShares() {
	for stage, loss := range m.losses {
		off := logStages[stage] + math.Log(overshoot)
		m.shares[stage] = -evidenceWeight*loss - priorPrecision*off*off/2
	}
	vote.Matrix{Cells: m.shares[:], Outputs: stages}.Softmax()
	for stage := stages - 2; stage >= 0; stage-- {
		m.shares[stage] += m.shares[stage+1]
	}
}

var logStages = func() (logs [stages]float64) {
	for stage := range logs {
		logs[stage] = math.Log(float64(stage+1) / stages)
	}
	return logs
}()

// length returns the rate times the number of trees that has proved best.
func (m *model) length() float64 {
	return m.rate * float64(m.Trees()) * num.Sum(m.shares[:]) / stages
}

func (m *model) size() int64 {
	if m == nil {
		return 0
	}
	size := m.Size() + 4*len(m.values) + 4*len(m.curvatures)
	for _, c := range m.columns {
		size += int(unsafe.Sizeof(c)) + c.Size()
	}
	for _, s := range m.statistics {
		size += int(unsafe.Sizeof(s)) + 4*len(s.means) + 4*4*len(s.keys) // with their map
	}
	return int64(size)
}
