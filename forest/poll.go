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

	ends          []int32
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
	ends := func(c *cohort) *[]int32 {
		if learning {
			return &c.ends
		}
		return &p.ends
	}
	for i := range t.windows {
		c := &t.windows[i]
		*ends(c) = c.trees.vote(p.x, p.votes.rows(i*cohortVotes, cohortVotes), *ends(c))
	}
	lifetime := p.votes.rows(t.row(lifetimeRows), cohortVotes)
	*ends(&t.lifetime) = t.lifetime.trees.vote(p.x, lifetime, *ends(&t.lifetime))
	if t.numeric {
		p.spread = t.lifetime.trees.disagreement(*ends(&t.lifetime), lifetime.row(leafVote)[0]) + residualShare*t.near.sd()
	}
	t.pollSettings(p, lifetime)
	pooled := p.votes.row(t.row(pooledRow))
	p.own = append(p.own[:0], pooled...)
	p.lean(pooled, t.borrowed.trees, t.borrowed.share)
	t.sequence.vote(t.numeric, p.votes.row(t.row(sequenceRow)))
	p.z = t.linear.standardise(p.z, p.x, t.features.list)
	t.linear.vote(p.z, t.numeric, p.votes.rows(t.row(linearRows), len(linearRates)))
	t.near.blend(p.votes)
	t.near.stack(p.votes, t.numeric, &p.terms)
}

func (t *task) pollSettings(p *poll, lifetime ballot) {
	s := &t.settings
	active := p.votes.rows(t.row(activeRows), cohortVotes)
	if s.active == nil || len(s.active.trees) == 0 {
		copy(active.cells, lifetime.cells)
	} else {
		p.ends = s.active.trees.vote(p.x, active, p.ends)
	}
	mix(p.votes.row(t.row(pooledRow)), lifetime.row(leafVote), active.row(leafVote), t.settingShare())

	p.dormant.resize(cohortVotes*len(s.dormant), t.outputs)
	for i, d := range s.dormant {
		p.ends = d.trees.newest(dormantVoters).vote(p.x, p.dormant.rows(i*cohortVotes, cohortVotes), p.ends)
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
