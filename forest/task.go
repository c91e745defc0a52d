package forest

import (
	"example.com/accrete"
	"example.com/accrete/forest/internal/combine"
	"example.com/accrete/forest/internal/concept"
	"example.com/accrete/forest/internal/event"
	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/expert/boost"
	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/expert/sparse"
	"example.com/accrete/forest/internal/expert/spread"
	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/importance"
	"example.com/accrete/forest/internal/monitor"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/transfer"
	"example.com/accrete/forest/internal/vote"
)

// A task predicts one target. It has rows, experts that are fitted to them, and a
// combiner of their votes for each horizon.
type task struct {
	index  int
	role   role
	random num.Random
	rows   rows.Memory
	log    func(e event.Event, rowsAgo int) // nil unless the role is the main one
	audit  func(t *task, s *scoring, label *vote.Label, chance float64)

	panel    *expert.Panel
	lifetime *cohort.Lifetime // these are on the panel too
	concepts *concept.Expert
	borrowed *transfer.Expert
	spread   *spread.Expert
	sparse   *sparse.Expert // nil unless the role answers whole rows
	boosted  *boost.Expert  // nil for the gate, and in the fast preset

	next     *combine.Combiner
	far      farHorizon
	guard    combine.Guard
	rest     cohort.Rest
	thinning thinning
	monitor  monitor.Monitor
	errors   errorRecords
	blanks   blankRecords

	importance importance.Tracker

	specialists []*task // by group

	bytes   int64 // derived
	lesson  expert.Lesson
	filling filling
}

// A role is what a task is for: the user's own, the gate, the joint task, or a group's specialist.
type role int

const mainRole, gateRole, jointRole role = -1, -2, -3

func specialistRole(group int) role { return role(group) }

// group returns that of the features which the task sees.
func (r role) group() int { return max(int(r), feature.AllGroups) }

// answersWhole reports whether the task gives the user's target from all of a row.
func (r role) answersWhole() bool { return r == mainRole || r == jointRole }

func (r role) sees(f *feature.Feature) bool { return r < 0 || f.Group == int(r) }

// input returns the schema's index for one of the task's features, or -1 for the one that the
// joint task has before all others.
func (r role) input(f feature.Feature) int { return f.Input - int(num.Bit(r == jointRole)) }

func (f *forest) newTask(index int, r role) *task {
	t := f.blankTask(index, r)
	t.random = f.seeds.Fork()
	t.measure()
	return t
}

// blankTask wires a task's parts together.
func (f *forest) blankTask(index int, r role) *task {
	t, plan, numeric := &task{index: index, role: r, audit: f.audit}, f.layout, f.options.goal != accrete.Classify
	store := f.store
	switch r {
	case jointRole:
		store = &rows.Store{Features: &f.joint.features}
	case gateRole:
		plan, numeric = gateLayout(), false
	case mainRole:
		t.log = func(e event.Event, rowsAgo int) {
			e.Row, e.Task = f.number-int64(rowsAgo), index
			f.events.Note(e)
		}
	}
	t.rows = rows.Memory{
		Store: store, Budget: &f.budget, Random: &t.random, Numeric: numeric,
		Plan: rows.Counts{Recent: plan.recent, Sample: plan.lifetime.Rows},
	}
	t.monitor = monitor.Monitor{
		Rows: &t.rows, Interval: plan.shiftRows, Adapt: f.options.adapt, Answers: t.farAnswers,
		Moves: func(of feature.Feature) bool { return of.Calendar || f.movesByItself(r.input(of)) },
	}

	env := &cohort.Env{
		Rows: &t.rows, Workspace: &f.workspace,
		Oblique: f.options.oblique, Posteriors: f.options.posteriors, Group: r.group(), Rest: &t.rest,
	}
	t.lifetime = cohort.NewLifetime(env, plan.lifetime)
	windows := cohort.NewWindows(t.lifetime, plan.windows)
	t.concepts = concept.New(env, plan.concept, t, t.lifetime, windows)
	t.borrowed = transfer.New(env, t.lifetime, t.concepts)
	t.spread = spread.New(env)
	seated := []expert.Expert{t.lifetime, windows, t.concepts, t.borrowed, t.spread}
	if r.answersWhole() { // the others see no terms
		t.sparse = sparse.New(&t.rows, t.lifetime)
		seated = append(seated, t.sparse)
	}
	if r != gateRole && !f.options.fast {
		t.boosted = boost.New(env, t.lifetime, t.Settled)
		seated = append(seated, t.boosted)
	}
	for _, newExpert := range f.makers {
		seated = append(seated, newExpert(&t.rows))
	}
	t.panel = expert.NewPanel(&t.rows, seated)
	t.far.scored, t.errors.every = scoredRows, 1
	if f.options.fast {
		t.far.scored, t.errors.every = fastScoredRows, fastRecordedShare
	}
	t.next, t.far.combiner = combine.NewNext(t.panel.Next, numeric), combine.NewFar(t.panel.Far, numeric)
	return t
}

func (f *forest) movesByItself(input int) bool {
	return input >= 0 && f.batch != nil && f.batch.Schema().Inputs()[input].MovesByItself()
}

// ready reports whether the task can vote.
func (t *task) ready() bool { return t != nil && t.rows.Count > 0 }

func (t *task) partner() transfer.Partner { return transfer.Partner{Expert: t.borrowed, Task: t.index} }

// Note logs an event, unless the task is only a specialist or the gate.
func (t *task) Note(e event.Event, rowsAgo int) {
	if t.log != nil {
		t.log(e, rowsAgo)
	}
}

// Shift tests the very latest inputs.
func (t *task) Shift() float64 {
	statistic, _ := t.monitor.Test(monitor.TestedRows)
	return statistic
}

// Jump tests the inputs of the latest labelled rows.
func (t *task) Jump(rows int) float64 { return t.monitor.Jump(rows) }

// A scoring is a block of rows on its way through a task.
type scoring struct {
	expert.Block
	terms   combine.Terms
	decided int // rows so far

	one      [1][]float32
	recalled vote.Matrix

	alone      vote.Matrix // for the combiner of a thinned stream
	aloneTerms combine.Terms
}

// set makes the block a copy of one row.
func (s *scoring) set(x []float32, terms []accrete.Term) {
	s.Terms = append(s.Terms[:0], terms)
	s.one[0] = append(s.one[0][:0], x...)
	s.X = s.one[:]
}

// decide returns the matrix of a row with the combiner's answer. Rows come in order.
func (s *scoring) decide(c *combine.Combiner, row int) vote.Matrix {
	votes := s.Votes.At(row)
	if row >= s.decided {
		c.Decide(votes, &s.terms)
		s.decided = row + 1
	}
	return votes
}

func (t *task) combiner(horizon accrete.Horizon) *combine.Combiner {
	if horizon == accrete.Far {
		return t.far.combiner
	}
	return t.next
}

// vote gathers the experts' votes on s.
func (t *task) vote(s *scoring, horizon accrete.Horizon) {
	s.decided = 0
	if votes := t.combiner(horizon).Votes(); horizon == accrete.Far {
		t.panel.VoteFar(&s.Block, votes)
	} else {
		t.panel.Vote(&s.Block, votes)
	}
}

// voteToLearn gathers the votes on a row that is about to be learned, if there can be any.
func (t *task) voteToLearn(s *scoring, row int64) {
	if s.Learning, s.Row = true, row; t.ready() {
		t.vote(s, accrete.Next)
	}
}

func (t *task) voteAndLearn(s *scoring, target, weight float64) {
	t.voteToLearn(s, 0)
	t.learn(s, target, weight, nil)
	t.measure()
}

// learn learns the labelled row that has been voted on: first the combiners, from the
// votes, and then the experts, from the row.
func (t *task) learn(s *scoring, target, weight float64, memo []float32) {
	l := &t.lesson
	*l = expert.Lesson{X: s.X[0], Label: t.rows.Admit(target, weight)}
	if t.ready() {
		if t.rows.Outputs() > s.Votes.Outputs() {
			if t.rows.Count > settlingRows {
				t.Note(event.Event{Kind: event.NewClass, Subject: int(target)}, 0)
			}
			t.rest = cohort.Rest{} // a class of few rows needs small leaves
			t.vote(s, accrete.Next)
		}
		l.Block, l.Label.Variance = &s.Block, t.next.Variance()
		t.tryPanel(s, &l.Label)
		t.judgeTrials(s, &l.Label)
		if t.spread.Fitted() {
			t.spread.Judge(t.next.Answer(s.decide(t.next, 0)), l)
		}
		t.scoreNext(s, &l.Label, memo)
		t.scoreFrozen(&s.Block, &l.Label)
		t.countLiveAnswer(&s.Block, &l.Label)
	}
	t.observe(l.Label)
	t.blanks.add(l.X, t.rows.Features())
	l.Slot = t.rows.Add(l.X, s.Terms[0], target, weight, l.Label.Output)
	t.guard.Learn(l.Label.Output, t.rows.Count)
	for _, e := range t.panel.Experts {
		e.Learn(l)
	}
	t.ageFrozen()
	t.adjustRest()
}

// scoreNext teaches the combiner of the next row, from the votes in any memo that suits it.
func (t *task) scoreNext(s *scoring, label *vote.Label, memo []float32) {
	var answer, spread float64
	if t.next.LearnMemo(memo, t.rows.Outputs(), *label, &s.recalled, &s.terms) {
		answer, spread = t.next.Answer(s.recalled)[0], combine.MemoSpread(memo)
	} else {
		votes := s.decide(t.next, 0)
		answer, spread = t.next.Answer(votes)[0], t.next.Spread(s.Disagreement[0])
		t.next.Learn(votes, &s.terms, *label)
	}
	if t.recorded() {
		t.recordError(&t.errors.next, s.X[0], answer, spread, label)
	}
}

func (t *task) observe(label vote.Label) {
	if e := &t.errors; label.Numeric {
		e.next.Floor.See(label.Value)
		e.far.Floor, t.thinning.errors.Floor = e.next.Floor, e.next.Floor
	}
	t.next.Observe(t.rows.Outputs(), label)
	t.far.combiner.Observe(t.rows.Outputs(), label)
	if c := t.thinning.alone; c != nil {
		c.Observe(t.rows.Outputs(), label)
	}
}

// observeSample tells the task of rows that it was not there for.
func (t *task) observeSample() {
	for _, at := range t.rows.Sample.Slots {
		label := t.rows.Label(at)
		label.Weight *= float64(t.rows.Sample.Weight(label.Output))
		t.observe(label)
		t.blanks.add(t.rows.Store.At(at).X, t.rows.Features())
	}
}

func (t *task) learnUnlabelled(x []float32) {
	worth := t.rows.AddUnlabelled(x)
	for _, e := range t.panel.Experts {
		if learner, ok := e.(expert.UnlabelledLearner); ok && worth > 0 {
			learner.LearnUnlabelled(worth)
		}
	}
}
