package forest

import "example.com/accrete"

// The near demon learns to predict the next row, and so leans on the latest labels.
// The far demon must not. It learns from a probe: a copy of the slower experts,
// frozen for up to a thousand rows, which is in just the position of a saved model
// that is asked about later rows. Its weights are then applied to the live experts.

// The experts' rows in a far ballot. Each cohort casts its leaf and cell votes.
const (
	farLifetime = 2 * iota
	farSetting
	farWindow
	farPooled
	farLinear  = farPooled + 1
	farExperts = farLinear + len(linearRates)
)

// Until it knows better, the far demon trusts the vote most like a batch forest's.
var farTemper = temper{
	paces: [blends]pace{{0.97, 1}, {0.99, 0.5}, {0.999, 0.2}}, doubt: 0.02, drift: 7.5e-6,
	favourite: farPooled, favour: 2,
}

// A panel is the experts of the far horizon.
type panel struct {
	lifetime, setting, window, borrowed grove
	settingShare, borrowedShare         float64 // of the pooled vote
	linear                              *linear

	// maturity discounts a setting that is young because settings keep changing.
	// It says little of rows far ahead, and defers to the lifetime trees.
	maturity float64
}

func (t *task) panel() panel {
	live := panel{
		lifetime: t.lifetime.trees, window: t.windows[len(t.windows)-1].trees, borrowed: t.borrowed.trees,
		settingShare: t.settingShare(), borrowedShare: t.borrowed.share, linear: &t.linear,
	}
	if active := t.settings.active; active != nil && len(active.trees) > 0 {
		live.setting = active.trees
		live.maturity = min(1, float64(active.reservoir.offered+longestLag)/float64(min(t.probe.settled+1, matureRows)))
	}
	return live
}

func (p panel) join(t *tour) { t.add(p.lifetime, p.setting, p.window) }

// farTrust returns the far demon's share of an answer; the fixed mixture has the rest.
// Where classes come in turn, as in a sorted file, an expert that only follows the
// present ones scores as well as one that tells all apart, and the demon is misled.
func (t *task) farTrust() float64 {
	const few, many = 0.1, 0.3 // of all rows
	var asleep float64
	for class, count := range t.reservoir.classes {
		if t.sequence.asleep(class, accrete.Far) {
			asleep += float64(count.offered) / float64(t.reservoir.offered)
		}
	}
	return t.probe.echo.trust() * clamp((many-asleep)/(many-few), 0, 1)
}

// pollFar gathers a panel's votes on p.x.
func (t *task) pollFar(p *poll, from panel) {
	p.votes.resize(t.far.ballotRows(), t.outputs)
	from.join(&p.tour)
	p.tour.descend(p.x)
	// Each cohort's fast vote lands in the next one's rows, and is overwritten.
	ends := p.tour.vote(from.lifetime, p.votes.rows(farLifetime, cohortVotes))
	if t.numeric {
		p.spread = from.lifetime.disagreement(ends, p.votes.row(farLifetime + leafVote)[0]) + residualShare*t.far.sd()
	}
	p.tour.vote(from.setting, p.votes.rows(farSetting, cohortVotes))
	setting := p.votes.rows(farSetting, 2).cells
	mix(setting, p.votes.rows(farLifetime, 2).cells, setting, from.maturity)
	p.tour.vote(from.window, p.votes.rows(farWindow, cohortVotes))
	lifetime := p.votes.row(farLifetime + leafVote)
	mix(p.votes.row(farPooled), lifetime, p.votes.row(farSetting+leafVote), from.settingShare)
	p.lean(p.votes.row(farPooled), from.borrowed, from.borrowedShare)
	from.linear.standardise(&p.z, p.x, t.features.list)
	from.linear.vote(&p.z, t.numeric, p.votes.rows(farLinear, len(linearRates)))
	t.far.decide(p.votes, t.numeric, &p.terms)
}

const (
	longestProbe  = 1024 // rows
	probeScorings = 128  // rows on which each probe is scored
	practisedRows = 8192 // under one concept, after which half as many will do

	stableRows = 1000 // for which a setting must have held, for its end to be news
	matureRows = 2048
)

// A probe is a frozen panel. Each lasts a quarter as long as the concept has.
type probe struct {
	panel
	echo      echo
	age, life int64 // in labelled rows
	settled   int64 // labelled rows since the start, or the end of a stable setting
}

// unsettle readies the far demon for a new concept: what it knows of the experts no
// longer holds, and the next probes are short, so that it soon finds out again.
func (t *task) unsettle() {
	t.probe.settled, t.probe.life = 0, 1
	t.probe.echo.demon, t.probe.echo.hedged = 0, 0
	t.far.forget()
}

func (t *task) renewProbe() {
	p := &t.probe
	p.settled++
	if p.age++; p.age >= p.life {
		t.takeProbe()
	}
}

func (t *task) takeProbe() {
	p, frozen, w := &t.probe, t.panel(), &t.workshop
	frozen.lifetime, frozen.setting = p.lifetime.copyOf(frozen.lifetime, w), p.setting.copyOf(frozen.setting, w)
	frozen.window, frozen.borrowed = p.window.copyOf(frozen.window, w), p.borrowed.copyOf(frozen.borrowed, w)
	frozen.linear = p.linear.copyOf(frozen.linear)
	p.panel = frozen
	const shortest = 32 // once the stream is under way
	p.age, p.life = 0, min(max(p.settled/4, min(t.sequence.rows/4, shortest), 1), longestProbe)
}

// reviewProbe scores the probe on a labelled row, if its turn has come.
func (t *task) reviewProbe(p *poll, j judge) {
	scorings := int64(probeScorings)
	if t.probe.settled > practisedRows {
		scorings /= 2
	}
	// Evenly spaced rows could fall in step with a cycle of classes.
	if len(t.probe.lifetime) == 0 || int64(t.rng.below(int(t.probe.life))) >= scorings {
		return
	}
	t.pollFar(p, t.probe.panel)
	t.far.calibrate(p, j)
	p.hedge = hedge(p.hedge, p.votes)
	t.probe.echo.add(t.far.answer(p.votes), p.hedge, j)
	t.far.learn(p.votes, p.terms, j)
}

func (p *probe) size() int64 {
	if p.linear == nil {
		return 0
	}
	return p.lifetime.size() + p.setting.size() + p.window.size() + p.borrowed.size() + p.linear.size()
}
