package forest

import "slices"

const (
	maxDormant    = 6
	dormantVoters = 4

	switchLead     = 6    // in summed loss, at which a rival takes over
	switchDrag     = 0.02 // per row, so that an equal rival never gets there
	leastRivalRows = 128  // before a window may unseat a setting
	leastKeptRows  = 256  // for a setting to be worth remembering
	longestLag     = 64
)

// A setting is a stretch of the stream under one concept, with trees of its own.
// It sleeps when the concept changes and wakes if it returns.
type setting struct {
	cohort
	id          int
	reservoir   reservoir
	woke, slept int64 // the labelled rows at which it last did
	rivalry     rivalry
	shift       float64 // in the inputs, if they changed as it replaced a stable setting
}

// A rivalry is a CUSUM test of whether a cohort has been beating the active setting.
type rivalry struct {
	lead float64
	rows int // since the lead was last zero
}

func (r *rivalry) add(advantage float64) {
	r.lead, r.rows = min(r.lead+advantage-switchDrag, largestValue), min(r.rows+1, manyRows)
	if !(r.lead > 0) {
		*r = rivalry{}
	}
}

// settings tracks which concept holds.
type settings struct {
	active  *setting // nil if the preset has none
	dormant []*setting
	windows []rivalry
	opened  int

	// The active setting learns a little late, so that it can leave the first rows
	// of the next concept alone. This many of the latest are still to come.
	unlearned int
}

// leader returns the dormant setting that is doing best against the active one,
// or -1 if none is ahead.
func (s *settings) leader() int {
	best, lead := -1, 0.0
	for i, d := range s.dormant {
		if d.rivalry.lead > lead {
			best, lead = i, d.rivalry.lead
		}
	}
	return best
}

// standing scores a cohort by the mean of its leaf and cell votes.
func (w *workshop) standing(votes ballot, j judge) float64 {
	w.mean = sized(w.mean, votes.outputs)
	mix(w.mean, votes.row(leafVote), votes.row(cellVote), 0.5)
	return j.loss(w.mean)
}

// compareSettings scores every rival on the row just voted on.
func (t *task) compareSettings(p *poll, j judge) {
	s, w := &t.settings, &t.workshop
	if s.active == nil || len(s.active.trees) == 0 {
		return
	}
	active := w.standing(p.votes.rows(t.row(activeRows), cohortVotes), j)
	for i, d := range s.dormant {
		d.rivalry.add(active - w.standing(p.dormant.rows(i*cohortVotes, cohortVotes), j))
	}
	for i := 0; i < len(s.windows) && s.active.reservoir.offered >= leastRivalRows; i++ {
		s.windows[i].add(active - w.standing(p.votes.rows(i*cohortVotes, cohortVotes), j))
	}
}

// advanceSettings changes setting if a rival has won, and then lets the active
// one learn. The newest row is already in the ring.
func (t *task) advanceSettings() {
	s := &t.settings
	if s.active == nil {
		return
	}
	s.unlearned++
	if i := s.leader(); i >= 0 && s.dormant[i].rivalry.lead > switchLead {
		woken := s.dormant[i]
		s.dormant = slices.Delete(s.dormant, i, i+1)
		t.changeSetting(woken, woken.rivalry.rows, settingReturned)
	} else if i := slices.IndexFunc(s.windows, func(r rivalry) bool { return r.lead > switchLead }); i >= 0 {
		t.changeSetting(t.openSetting(), s.windows[i].rows, newSetting)
	}
	if t.probe.settled == testedRows && t.sequence.rows > stableRows {
		s.active.shift, _ = t.testShift(testedRows)
	}
	t.catchUp(min(int(min(longestLag, (s.active.reservoir.offered+int64(s.unlearned))/8)), t.recent.len()/2))
}

func (t *task) openSetting() *setting {
	t.settings.opened++
	fresh := &setting{cohort: cohort{plan: t.layout.setting}, id: t.settings.opened}
	fresh.record.absorb(&t.lifetime.record)
	return fresh
}

// catchUp teaches the active setting all but the latest rows.
func (t *task) catchUp(lag int) {
	s, w := &t.settings, &t.workshop
	active := s.active
	s.unlearned = min(s.unlearned, t.recent.len())
	if s.unlearned <= lag {
		return
	}
	due, fresh := t.recent.latest(s.unlearned)[:s.unlearned-lag], len(active.trees) == 0
	s.unlearned = lag
	for i, at := range due {
		active.reservoir.offer(at, t.capacity(active.rows), w.store, &w.rng)
		if !fresh {
			active.retrace(w.example(at).x, t.sequence.rows-int64(len(due)+lag-1-i))
			active.learn(w, at)
			active.earn(w, t.settingSource(), 1)
		}
	}
	if fresh {
		active.rebuildAll(w, t.settingSource())
	}
}

// changeSetting hands the latest rows, since the change, to incoming.
func (t *task) changeSetting(incoming *setting, since int, kind eventKind) {
	s, w := &t.settings, &t.workshop
	t.catchUp(since)
	outgoing := s.active
	outgoing.rest(w)
	if t.sequence.rows-outgoing.woke >= stableRows {
		t.unsettle()
	}
	incoming.dropForecast(w)
	incoming.woke, incoming.shift = t.sequence.rows, 0
	outgoing.slept = t.sequence.rows
	s.active, s.unlearned, s.dormant = incoming, min(since, t.recent.len()), append(s.dormant, outgoing)
	if outgoing.reservoir.offered < leastKeptRows {
		t.forgetSetting(len(s.dormant) - 1)
	}
	t.note(kind, t.rowsSeen-int64(since)+1, incoming.id)
	if len(s.dormant) > maxDormant {
		t.forgetSetting(t.leastUsefulSetting())
	}
	clear(s.windows)
	incoming.rivalry = rivalry{}
	for _, d := range s.dormant {
		d.rivalry = rivalry{}
	}
}

// leastUsefulSetting favours settings that lasted long and slept lately.
func (t *task) leastUsefulSetting() int {
	worth := func(d *setting) float64 { return d.worth(t.sequence.rows - d.slept) }
	least := 0
	for i, d := range t.settings.dormant {
		if worth(d) < worth(t.settings.dormant[least]) {
			least = i
		}
	}
	return least
}

func (s *setting) worth(idleRows int64) float64 {
	return float64(s.reservoir.offered) / float64(idleRows+1000)
}

func (t *task) forgetSetting(i int) {
	t.store.releaseAll(t.settings.dormant[i].reservoir.slots)
	t.settings.dormant = slices.Delete(t.settings.dormant, i, i+1)
}

func (s *setting) size() int64 { return s.cohort.size() + int64(4*len(s.reservoir.slots)) }
