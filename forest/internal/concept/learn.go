package concept

import (
	"slices"

	"example.com/accrete/forest/internal/event"
	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/monitor"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/tree"
	"example.com/accrete/forest/internal/vote"
)

// Learn changes concept if a challenger has won, or if losses and inputs have jumped together,
// and then lets the active one learn.
func (e *Expert) Learn(l *expert.Lesson) {
	if e.active == nil {
		return
	}
	surged := 0
	if l.Block != nil && e.grown() {
		e.compare(l)
		surged = e.surge.add(e.loss(l, l.VotesOf(e.lifetime)))
		e.active.Remember()
	}
	e.unlearned++
	if i := e.leader(); i >= 0 && e.dormant[i].challenge.won() {
		woken := e.dormant[i]
		e.dormant = slices.Delete(e.dormant, i, i+1)
		e.change(woken, woken.challenge.rows, event.ConceptReturned)
	} else if i := slices.IndexFunc(e.challenges, challenge.won); i >= 0 {
		e.change(e.open(), e.challenges[i].rows, event.NewConcept)
	} else if surged > 0 {
		e.followJump(surged)
	}
	if e.host.Settled() == monitor.TestedRows && e.rows.Count > stableRows {
		e.active.shift = e.host.Shift()
	}
	lag := min(tree.Lag, (e.active.sample.Offered+int64(e.unlearned))/rowsPerLag)
	e.catchUp(min(int(lag), e.rows.Recent.Len()/2))
	if e.rows.Count%cohort.RoundRows == 0 {
		e.active.EndRound()
	}
}

// LearnUnlabelled implements [expert.UnlabelledLearner].
func (e *Expert) LearnUnlabelled(worth float64) {
	if e.grown() {
		e.active.Age(e.source(), worth)
	}
}

// followJump opens a concept for the rows of a surge, if their inputs are new. If they are not, only
// a challenger can tell a new rule from bad luck, or from one that returns.
func (e *Expert) followJump(since int) {
	if e.rows.Count-e.active.woke < leastCalmRows {
		return
	}
	if shift := e.host.Jump(since); shift > 0 {
		e.change(e.open(), since, event.NewConcept)
		e.active.shift = shift
		e.host.Unsettle()
	}
}

// loss scores a cohort's votes on a row.
func (e *Expert) loss(l *expert.Lesson, votes vote.Matrix) float64 {
	e.mean = num.Sized(e.mean, votes.Outputs)
	meanVote(e.mean, votes)
	return l.Label.Loss(e.mean)
}

// compare scores every challenger against the active concept.
func (e *Expert) compare(l *expert.Lesson) {
	concepts := expert.Scratch[scratch](l.Block)
	active := e.loss(l, concepts.of(0, 0))
	e.lateLoss += (num.Clamp(active, 0, 1) - e.lateLoss) / lateRows
	for i, d := range e.dormant {
		d.challenge.add(active - e.loss(l, concepts.of(1+i, 0)))
	}
	if e.active.sample.Offered < leastChallengedRows {
		return
	}
	windows := l.VotesOf(e.windows)
	for i := range e.challenges {
		e.challenges[i].add(active - e.loss(l, windows.Votes(i*tree.Votes, tree.Votes)))
	}
}

// catchUp teaches the active concept all but the latest rows.
func (e *Expert) catchUp(lag int) {
	m, active := e.rows, e.active
	e.unlearned = min(e.unlearned, m.Recent.Len())
	if e.unlearned <= lag {
		return
	}
	due, first := m.Recent.Latest(e.unlearned)[:e.unlearned-lag], m.Count-int64(e.unlearned)+1
	e.unlearned = lag
	grown := e.grown()
	for i, at := range due {
		active.sample.Offer(at, e.capacity(), m.Store, m.Random)
		if grown {
			active.LearnLate(at, first+int64(i))
			active.Age(e.source(), 1)
		}
	}
	if !grown {
		active.RebuildAll(e.source())
	}
}

// change hands the latest rows, since the concept changed, to the incoming one.
func (e *Expert) change(incoming *concept, since int, kind event.Kind) {
	e.catchUp(since)
	outgoing, now := e.active, e.rows.Count
	outgoing.Sleep()
	if now-outgoing.woke >= stableRows {
		e.host.Unsettle()
	}
	incoming.Wake()
	incoming.woke, incoming.shift, outgoing.slept = now, 0, now
	e.active, e.unlearned = incoming, min(since, e.rows.Recent.Len())
	e.dormant = append(e.dormant, outgoing)
	if outgoing.sample.Offered < leastKeptRows {
		e.forget(len(e.dormant) - 1)
	}
	if len(e.dormant) > maxDormant {
		e.Evict()
	}
	e.host.Note(event.Event{Kind: kind, Subject: incoming.id, Size: e.lateLoss}, since-1)
	e.lateLoss = 0
	clear(e.challenges)
	incoming.challenge = challenge{}
	for _, d := range e.dormant {
		d.challenge = challenge{}
	}
}
