package forest

import (
	"example.com/accrete"
	"example.com/accrete/forest/internal/combine"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/codec"
)

// A snapshot is all that a far answer needs besides the experts, as it was when they were
// frozen. The live combiner and guard would flatter them, as they know the latest labels.
type snapshot struct {
	combiner *combine.Combiner
	guard    combine.Guard
	count    int64
}

func (s *snapshot) code(c *codec.Coder, t *task) {
	if s.combiner == nil {
		s.combiner = combine.NewFar(t.panel.Far, t.rows.Numeric)
	}
	s.combiner.Code(c)
	s.guard.Code(c)
	c.Count(&s.count)
}

func (s *snapshot) size() int64 {
	if s == nil {
		return 0
	}
	return s.combiner.Size() + s.guard.Size()
}

// takeSnapshot copies by way of the saved form, as that is what it stands for.
func (t *task) takeSnapshot() *snapshot {
	if !t.role.answersWhole() {
		return nil
	}
	live, copied := snapshot{t.far.combiner, t.guard, t.rows.Count}, new(snapshot)
	if codec.Copy(func(c *codec.Coder) { live.code(c, t) }, func(c *codec.Coder) { copied.code(c, t) }) != nil {
		return nil // only the audit needs it, and saving will report the fault
	}
	return copied
}

// oversampling returns how many times as often as others a row with this label is audited.
// Scores on a rare class would otherwise rest on a few of its rows.
func (t *task) oversampling(label *vote.Label) float64 {
	sample := &t.rows.Sample
	if t.far.snapshot == nil || label.Numeric || label.Output >= len(sample.Classes) {
		return 1
	}
	evenShare := float64(sample.Offered) / float64(t.rows.Outputs())
	return max(1, auditedShare*evenShare/float64(sample.Classes[label.Output].Offered+1))
}

// audit answers the row that is being learned as the task would have when it was frozen.
// The copies have voted on it in s, and it was drawn with this chance.
func (f *forest) audit(t *task, s *scoring, label *vote.Label, chance float64) {
	sample, was := f.batch.FarSample(), t.far.snapshot
	if sample == nil || was == nil || t.role != mainRole {
		return
	}
	frozen := t.asFrozen(&f.frozen)
	p := f.predictor(accrete.Query{Horizon: accrete.Far, Level: sample.Level})
	defer f.predictors.Put(p)
	p.mixture = mixture{probabilities: probabilities(sample.Answers, f.at)}
	p.add(frozen, s, 0, 1-p.auditJoint(t, s))
	p.write(sample.Answers, f.at)
	sample.Chances[f.at], sample.Ages[f.at] = chance, t.rows.Count-was.count
	f.tryColumns(t, frozen, p, s, label, chance)
}

// asFrozen makes frozen the task as it was, for the votes of its copies, and returns it.
func (t *task) asFrozen(frozen *task) *task {
	was := t.far.snapshot
	*frozen = *t
	frozen.far.combiner, frozen.guard, frozen.rows.Count = was.combiner, was.guard, was.count
	return frozen
}

// auditJoint adds the frozen joint task's part of the answer for t's row, and returns its weight.
func (p *predictor) auditJoint(t *task, s *scoring) float64 {
	j, share := p.forest.joint, p.forest.jointShare(t, accrete.Far)
	if share < leastTaskShare || j.far.snapshot == nil || !j.panel.Frozen() {
		return 0
	}
	frozen := j.asFrozen(&j.frozen)
	p.forest.setJoint(&p.joint, t.index, s.X[0], s.Terms[0])
	p.joint.decided = 0
	j.panel.VoteFrozen(&p.joint.Block, frozen.far.combiner.Votes())
	return p.addJoint(frozen, t, &p.joint, share)
}
