package forest

// Large trees learn in rounds of many rows. Each tree is then brought into the cache
// once a round, the cores can take a tree each, and the votes on the coming rows can
// be cast in advance. The windows know the latest rows meanwhile.

const roundRows = 64

// A backlog is the rows that a cohort has yet to learn in this round.
type backlog struct {
	slots []int32
	marks []int32 // by row, then tree: a node on its way. They are not saved.
}

// large reports whether the cohort learns in rounds.
func (c *cohort) large() bool {
	return c.largeRows > 0 && len(c.trees) > 0 && len(c.trees[len(c.trees)-1].links) >= c.largeRows
}

// postpone keeps a stored row, which passed c.ends, for the end of the round.
func (c *cohort) postpone(w *workshop, at int32) {
	b := &c.backlog
	b.marks = append(widened(b.marks, len(b.slots)*len(c.trees)), c.ends...)
	b.slots = append(b.slots, at)
	w.store.retain(at)
}

// endRound teaches the trees the backlog. It must come before any change of trees.
func (c *cohort) endRound(w *workshop) {
	c.dropForecast(w)
	b := &c.backlog
	if len(b.slots) == 0 {
		return
	}
	w.store.complete(&w.features)
	w.crew.run(c.course(w, c.trees, b.slots, widened(b.marks, len(b.slots)*len(c.trees))), len(c.trees), len(b.slots)*len(c.trees))
	c.hold(w, b.slots...)
	w.store.releaseAll(b.slots)
	b.slots, b.marks = b.slots[:0], b.marks[:0]
}

// alarm is how many surprises in a row have the lifetime trees learn the rest of a
// round at once. One may be noise, but a run is something new, with more to come.
const alarm = 2

// noteSurprise counts the rows of one class that the lifetime trees thought unlikely.
func (t *task) noteSurprise(p *poll, j judge) {
	const unlikely = 0.2
	switch {
	case t.surprises == alarm:
	case t.numeric || p.votes.row(t.row(lifetimeRows) + leafVote)[j.output] > unlikely:
		t.surprises = 0
	case j.output != t.sequence.previous:
		t.surprises = 1
	default:
		t.surprises++
	}
}

// advanceRound follows each labelled row.
func (t *task) advanceRound() {
	over := t.sequence.rows%roundRows == 0
	if over || t.surprises == alarm {
		t.lifetime.endRound(&t.workshop)
	}
	if over {
		t.surprises = 0
		if active := t.settings.active; active != nil {
			active.endRound(&t.workshop)
		}
	}
}
