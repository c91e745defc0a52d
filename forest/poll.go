package forest

// The experts' rows in a near ballot: cohortVotes for each window, then these.
const (
	lifetimeRows = 0
	activeRows   = lifetimeRows + cohortVotes
	pooledRow    = activeRows + cohortVotes
	dormantRow   = pooledRow + 1
	sequenceRow  = dormantRow + 1
	linearRows   = sequenceRow + 1
	fixedExperts = linearRows + len(linearRates)
)

func (t *task) row(fixed int) int { return cohortVotes*len(t.windows) + fixed }

// A poll is the votes on one row, and the scratch memory for them.
type poll struct {
	x       []float32
	z       []entry
	votes   ballot
	dormant ballot    // cohortVotes for each dormant setting
	own     []float64 // the pooled vote before borrowing
	terms   ballot
	spread  float64 // the error to expect on a numeric target, up to a factor

	tour          tour
	spare         ballot
	answer, hedge []float64
	present       []bool
}

// residualShare of the demon's typical error is added to the trees' disagreement,
// which alone can be zero.
const residualShare = 0.3

// poll gathers every expert's vote on p.x for the next horizon. When learning, it
// also notes where the row fell.
func (t *task) poll(p *poll, learning bool) {
	p.votes.resize(t.near.ballotRows(), t.outputs)
	t.setOut(p)
	vote := func(c *cohort, row int) []int32 {
		ends := p.tour.vote(c.trees, p.votes.rows(row, cohortVotes))
		if learning {
			c.ends = append(c.ends[:0], ends...)
		}
		return ends
	}
	for i := range t.windows {
		vote(&t.windows[i], i*cohortVotes)
	}
	if ends := vote(&t.lifetime, t.row(lifetimeRows)); t.numeric {
		p.spread = t.lifetime.trees.disagreement(ends, p.votes.row(t.row(lifetimeRows) + leafVote)[0]) + residualShare*t.near.sd()
	}
	if active := t.settings.active; active != nil {
		vote(&active.cohort, t.row(activeRows))
	}
	t.pollSettings(p)
	pooled := p.votes.row(t.row(pooledRow))
	p.own = append(p.own[:0], pooled...)
	p.lean(pooled, t.borrowed.trees, t.borrowed.share)
	t.sequence.vote(t.numeric, p.votes.row(t.row(sequenceRow)))
	p.z = t.linear.standardise(p.z, p.x, t.features.list)
	t.linear.vote(p.z, t.numeric, p.votes.rows(t.row(linearRows), len(linearRates)))
	t.near.blend(p.votes)
	t.near.stack(p.votes, t.numeric, &p.terms)
}

// setOut sends p.x down every tree that votes on the next horizon.
func (t *task) setOut(p *poll) {
	for i := range t.windows {
		p.tour.add(t.windows[i].trees)
	}
	p.tour.add(t.lifetime.trees)
	if active := t.settings.active; active != nil {
		p.tour.add(active.trees)
	}
	for _, d := range t.settings.dormant {
		p.tour.add(d.trees.newest(dormantVoters))
	}
	p.tour.descend(p.x)
}

func (t *task) pollSettings(p *poll) {
	s := &t.settings
	lifetime, active := p.votes.rows(t.row(lifetimeRows), cohortVotes), p.votes.rows(t.row(activeRows), cohortVotes)
	if s.active == nil || len(s.active.trees) == 0 {
		copy(active.cells, lifetime.cells)
	}
	mix(p.votes.row(t.row(pooledRow)), lifetime.row(leafVote), active.row(leafVote), t.settingShare())

	p.dormant.resize(cohortVotes*len(s.dormant), t.outputs)
	for i, d := range s.dormant {
		p.tour.vote(d.trees.newest(dormantVoters), p.dormant.rows(i*cohortVotes, cohortVotes))
	}
	if leader := s.leader(); leader >= 0 {
		votes := p.dormant.rows(leader*cohortVotes, cohortVotes)
		mix(p.votes.row(t.row(dormantRow)), votes.row(leafVote), votes.row(cellVote), 0.5)
	} else {
		copy(p.votes.row(t.row(dormantRow)), active.row(cellVote))
	}
}

// settingShare returns the active setting's part in the pooled vote: a vote for
// each tree, or more if the inputs shifted when it began.
func (t *task) settingShare() float64 {
	active := t.settings.active
	if active == nil || len(active.trees) == 0 {
		return 0
	}
	return max(float64(len(active.trees))/float64(len(active.trees)+len(t.lifetime.trees)), t.newShare(active))
}
