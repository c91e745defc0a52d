package forest

import (
	"slices"

	"example.com/accrete"
	"example.com/accrete/forest/internal/combine"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/tree"
	"example.com/accrete/internal/linalg"
)

func (f *forest) Predict(b *accrete.Batch, q accrete.Query, out *accrete.Prediction) {
	f.PredictWithMemos(b, q, out, nil)
}

func (f *forest) PredictWithMemos(b *accrete.Batch, q accrete.Query, out *accrete.Prediction, memos [][]float32) {
	if b.Len() <= blockRows {
		f.predictBlock(b, 0, q, out, memos)
		return
	}
	linalg.Parallel((b.Len()+blockRows-1)/blockRows, func(block int) { f.predictBlock(b, block*blockRows, q, out, memos) })
}

// predictBlock has a task vote at once on each run of rows that it answers alone.
func (f *forest) predictBlock(b *accrete.Batch, from int, q accrete.Query, out *accrete.Prediction, memos [][]float32) {
	p := f.predictor(q)
	defer f.predictors.Put(p)
	p.rows = f.encode(p.rows, b, from, min(blockRows, b.Len()-from))
	for rest := p.rows; len(rest) > 0; {
		index := b.Task(from)
		t, run := f.task(index), 0
		for run < len(rest) && b.Task(from+run) == index && p.answersAlone(t, rest[run]) {
			t.monitor.Align(rest[run])
			if run++; run*t.next.Votes()*t.rows.Outputs() >= blockCells {
				break
			}
		}
		if run > 0 {
			p.scoring.X, p.scoring.Terms = rest[:run], appendTerms(p.scoring.Terms[:0], b, from, run)
			t.vote(&p.scoring, q.Horizon)
		}
		for row := range max(run, 1) {
			p.mixture.reset(probabilities(out, from))
			if run > 0 {
				p.add(t, &p.scoring, row, p.askJoint(t, rest[row], b.Terms(from), 1))
			} else {
				p.ask(index, rest[0], b.Terms(from))
			}
			p.write(out, from)
			if memos != nil && t.ready() && q.Horizon == accrete.Next {
				spread := t.next.Spread(p.scoring.Disagreement[row])
				memos[from] = t.next.AppendMemo(memos[from], p.scoring.Votes.At(row), spread)
			}
			from++
		}
		rest = rest[max(run, 1):]
	}
}

func probabilities(out *accrete.Prediction, i int) []float64 {
	if out.Probabilities == nil {
		return nil
	}
	return out.Probabilities[i]
}

// A predictor is one goroutine's means of answering a query. Usually one task answers
// a row, but one that names no task, or lacks a group of columns, gets a mixture.
type predictor struct {
	forest   *forest
	query    accrete.Query
	prepared bool // the row is the next to be learned, and the joint task has voted on it
	scoring  scoring
	joint    scoring
	mixture  mixture
	filling  filling

	rows          [][]float32
	aligned       []float32
	present       []bool
	shares        []float64 // by task
	answer, trees []float64
}

func (f *forest) predictor(q accrete.Query) *predictor {
	p, ok := f.predictors.Get().(*predictor)
	if !ok {
		p = &predictor{forest: f}
	}
	p.query, p.prepared = q, false
	return p
}

// practice is [task.practice] for x, whose groups it leaves in p.present.
func (p *predictor) practice(t *task, x []float32) (own, specialists float64) {
	if len(t.specialists) > 0 {
		p.present = p.forest.features.Present(p.present, x)
	}
	return t.practice(p.present)
}

func (p *predictor) answersAlone(t *task, x []float32) bool {
	if !t.ready() {
		return false
	}
	_, specialists := p.practice(t, x)
	return specialists == 0
}

// ask adds to the mixture the answers for a row of a task, or of -1 for any.
func (p *predictor) ask(index int, x []float32, terms []accrete.Term) {
	f := p.forest
	if index >= 0 || !f.gate.ready() {
		p.askTask(f.task(index), x, terms, 1)
		return
	}
	asked := p.mixture
	p.shares = num.Zeroed(p.shares, len(f.tasks))
	p.mixture = mixture{probabilities: p.shares}
	p.askAlone(f.gate, x, nil, 1)
	p.mixture = asked
	least := leastTaskShare * slices.Max(p.shares)
	if asked := p.fewerTasks(least); asked != nil {
		for _, index := range asked {
			p.askTask(f.tasks[index], x, terms, 1)
		}
		return
	}
	for index, share := range p.shares {
		if share >= least {
			p.askTask(f.tasks[index], x, terms, share)
		}
	}
}

// fewerTasks returns an even sample of the tasks by their shares, if too many have the least.
func (p *predictor) fewerTasks(least float64) []int {
	likely := 0
	for _, share := range p.shares {
		likely += int(num.Bit(share >= least))
	}
	if likely <= mostAskedTasks {
		return nil
	}
	return num.Systematic(p.shares, mostAskedTasks, 0.5)
}

// askTask adds the answers of any specialists, and then the task's own.
func (p *predictor) askTask(t *task, x []float32, terms []accrete.Term, weight float64) {
	if !t.ready() {
		return
	}
	own, specialists := p.practice(t, x)
	p.aligned = append(p.aligned[:0], x...)
	t.monitor.Align(p.aligned)
	if weight = p.askJoint(t, p.aligned, terms, weight); specialists > 0 {
		weight /= own + specialists
		for group, s := range t.specialists {
			if s.ready() && p.present[group] {
				p.askAlone(s, p.forest.features.Isolate(nil, p.aligned, group), nil, weight*float64(s.rows.Count))
			}
		}
		weight *= own
	}
	p.askAlone(t, p.aligned, terms, weight)
}

func (p *predictor) askAlone(t *task, x []float32, terms []accrete.Term, weight float64) {
	p.scoring.set(x, terms)
	t.vote(&p.scoring, p.query.Horizon)
	p.add(t, &p.scoring, 0, weight)
}

// add makes an answer of a task's votes on a row, and adds it to the mixture.
func (p *predictor) add(t *task, s *scoring, row int, weight float64) {
	c, disagreement := p.settle(t, s, row)
	p.mix(t, c, s.X[row], disagreement, weight)
}

// settle leaves a task's answer for a row in p.answer. It returns the combiner that gave it,
// and how far the trees disagreed.
func (p *predictor) settle(t *task, s *scoring, row int) (*combine.Combiner, float64) {
	c, far := t.combiner(p.query.Horizon), p.query.Horizon == accrete.Far
	votes, disagreement, thinned := s.decide(c, row), s.Disagreement[row], t.thinned()
	if thinned {
		c, votes, disagreement = t.thinning.alone, t.decideAlone(s, row), 0
	}
	p.answer = append(p.answer[:0], c.Answer(votes)...)
	if p.doubtBlanks(t, s.X[row], s.Terms[row]); t.rows.Numeric || thinned {
		return c, disagreement
	}
	lifetime := s.VotesOf(t.lifetime).At(row)
	if far {
		p.trees = num.Sized(p.trees, len(p.answer))
		num.Mix(p.trees, lifetime.Vote(tree.LeafVote), lifetime.Vote(tree.CellVote), 0.5)
		num.Mix(p.answer, p.trees, p.answer, t.awake())
		t.doubtNewClasses(p.answer, p.trees)
	}
	if p.forest.options.guard {
		t.guard.Apply(p.answer, lifetime.Vote(tree.LeafVote), t.rows.Count, far)
	}
	t.spread.Blend(p.answer, &s.Block, row)
	return c, disagreement
}

func (p *predictor) mix(t *task, c *combine.Combiner, x []float32, disagreement, weight float64) {
	if t.rows.Numeric {
		p.addNumber(t, c, x, disagreement, weight)
	} else {
		p.mixture.addClasses(p.answer, t.rows.Classes, weight)
	}
}

func (p *predictor) write(out *accrete.Prediction, i int) {
	p.mixture.write(out, i, p.query.Level)
}
