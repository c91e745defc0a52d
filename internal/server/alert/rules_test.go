package alert

import (
	"testing"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/drift"
	"example.com/accrete/internal/rig"
)

func TestRules(t *testing.T) {
	const day = 24 * time.Hour
	now := time.Now()
	feed := func(age, gap, silence time.Duration) facts {
		return facts{firstRow: now.Add(-age), usualGap: gap, lastRow: now.Add(-silence)}
	}
	short := func(significant, was bool) facts {
		return facts{Symptoms: cluster.Symptoms{Shortfall: &accrete.Shortfall{Significant: significant}}, wasBelow: was}
	}
	for name, c := range map[string]struct {
		facts
		want Kind
	}{
		"a new model":               {facts{}, ""},
		"fed once":                  {feed(90*day, 0, 80*day), ""},
		"fed once, in parts":        {feed(day+time.Minute, time.Second, day), ""},
		"fed twice":                 {feed(30*day, day, 29*day), ""},
		"a quick feed that pauses":  {feed(day, time.Second, time.Minute), ""},
		"a quick feed that stopped": {feed(day, time.Second, 6*time.Minute), Silent},
		"a daily feed that is late": {feed(30*day, day, 2*day), ""},
		"a daily feed that stopped": {feed(30*day, day, 4*day), Silent},
		"a new dead letter":         {facts{lastDeadLetter: now.Add(-time.Minute)}, DeadLetters},
		"an old dead letter":        {facts{lastDeadLetter: now.Add(-day), dead: 1}, ""},
		"an error":                  {facts{failure: "the log has failed"}, Failing},
		"a shortfall":               {short(true, false), BelowBaseline},
		"one that may be chance":    {short(false, false), ""},
		"one that has yet to close": {short(false, true), BelowBaseline},
		"one that has closed":       {facts{wasBelow: true}, ""},
	} {
		var got Kind
		for _, a := range c.alerts(now) {
			got += a.Kind
		}
		rig.Want(t, name, got, c.want)
	}
}

func TestAListingGivesTheStartOfASilenceAndOfDeadLetters(t *testing.T) {
	now := time.Now()
	var l cluster.Listing
	l.FirstRow, l.LastRow, l.UsualGap = new(now.Add(-9*time.Hour)), new(now.Add(-3*time.Hour)), 600
	l.LastDead, l.Dead = new(now.Add(-time.Minute)), 2
	f := factsOf(&l)
	rig.Want(t, "alerts", f.alerts(now), []Alert{
		{Kind: DeadLetters, Since: *l.LastDead, Text: "messages could not be learned, and became dead letters: 2 in all"},
		{
			Kind: Silent, Since: *l.LastRow,
			Text: "no row or label has come for 3 hours; it usually pauses for up to 10 minutes",
		},
	})
}

func TestAColumnHasOneAlert(t *testing.T) {
	blank := []cluster.Drift{{Kind: drift.Blank, Column: "a"}, {Kind: drift.Blank, Column: "a"}} // in two shards
	f := facts{Symptoms: cluster.Symptoms{Drifts: blank}, sighted: driftAlerts(blank, "predicted")}
	rig.Want(t, "alerts", f.alerts(time.Now()), []Alert{{
		Kind: Drift, Column: "a",
		Text: `"a" is blank more often in the rows lately learned; "a" is blank more often in the rows predicted`,
	}})
}
