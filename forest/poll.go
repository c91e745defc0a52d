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
	z       linearRow
	votes   ballot
	dormant ballot    // cohortVotes for each dormant setting
	own     []float64 // the pooled vote before borrowing
	terms   ballot
	decided bool
	spread  float64 // the error to expect on a numeric target, up to a factor

	tour          tour
	voters        []voter
	spare         ballot
	answer, hedge []float64
	present       []bool
}

// residualShare of the demon's typical error is added to the trees' disagreement,
// which alone can be zero.
const residualShare = 0.3

// poll gathers every expert's vote on p.x for the next horizon. When learning, it
// also notes where the row fell. [task.decide] makes an answer of the votes.
func (t *task) poll(p *poll, learning bool) {
	p.votes.resize(t.near.ballotRows(), t.outputs)
	t.pollTrees(p, learning)
	t.pollSettings(p)
	pooled := p.votes.row(t.row(pooledRow))
	p.own = append(p.own[:0], pooled...)
	p.lean(pooled, t.borrowed.trees, t.borrowed.share)
	t.sequence.vote(t.numeric, p.votes.row(t.row(sequenceRow)))
	t.linear.standardise(&p.z, p.x, t.features.list)
	t.linear.vote(&p.z, t.numeric, p.votes.rows(t.row(linearRows), len(linearRates)))
	p.decided = false
}

// decide has the demon answer a poll, unless it already has.
func (t *task) decide(p *poll) {
	if !p.decided {
		t.near.decide(p.votes, t.numeric, &p.terms)
		p.decided = true
	}
}

// pollTrees has each cohort vote, unless it has done so in advance.
func (t *task) pollTrees(p *poll, learning bool) {
	p.dormant.resize(cohortVotes*len(t.settings.dormant), t.outputs)
	p.voters = t.voters(p.voters)
	foreseen := func(v voter) bool { return learning && v.forecast.covers(t.rowsSeen, t.outputs) }
	for _, v := range p.voters {
		if !foreseen(v) {
			p.tour.add(v.voting)
		}
	}
	p.tour.descend(p.x)
	awake := len(p.voters) - len(t.settings.dormant)
	for i, v := range p.voters {
		from := p.votes
		if i >= awake {
			from, i = p.dormant, i-awake
		}
		out := from.rows(i*cohortVotes, cohortVotes)
		var ends []int32
		if foreseen(v) {
			t.awaitOutlook()
			var votes ballot
			votes, ends = v.forecast.at(int(t.rowsSeen - v.forecast.from))
			copy(out.cells, votes.cells)
		} else {
			ends = p.tour.vote(v.voting, out)
		}
		if learning {
			v.ends = append(v.ends[:0], ends...)
		}
		if v.cohort == &t.lifetime && t.numeric {
			p.spread = v.trees.disagreement(ends, out.row(leafVote)[0]) + residualShare*t.near.sd()
		}
	}
	clear(p.voters)
}

func (t *task) pollSettings(p *poll) {
	s := &t.settings
	lifetime, active := p.votes.rows(t.row(lifetimeRows), cohortVotes), p.votes.rows(t.row(activeRows), cohortVotes)
	if s.active == nil || len(s.active.trees) == 0 {
		copy(active.cells, lifetime.cells)
	}
	mix(p.votes.row(t.row(pooledRow)), lifetime.row(leafVote), active.row(leafVote), t.settingShare())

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
