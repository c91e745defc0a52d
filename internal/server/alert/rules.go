// Package alert says what is wrong with a server's models now, and tells a webhook when that changes.
// It works from their listings, and so loads none. docs/alerts.md is its manual.
package alert

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/drift"
	"example.com/accrete/internal/phrase"
)

// An Alert is something that is wrong with a model. Its text quotes no cell.
type Alert struct {
	Model  string    `json:"model"`
	Kind   Kind      `json:"kind" enum:"drift,below_baseline,silent,dead_letters,refused,failing"`
	Column string    `json:"column,omitempty" doc:"The one that drifts"`
	Since  time.Time `json:"since"`
	Text   string    `json:"text"`
}

// A Kind is a sort of alert.
type Kind string

// The kinds.
const (
	Drift         Kind = "drift"
	BelowBaseline Kind = "below_baseline"
	Silent        Kind = "silent"
	DeadLetters   Kind = "dead_letters"
	Refused       Kind = "refused"
	Failing       Kind = "failing"
)

// is reports whether two alerts of one model are about the same thing.
func (a Alert) is(b Alert) bool { return a.Kind == b.Kind && a.Column == b.Column }

const (
	// A feed is silent after so many of its usual gaps, but never within the time that a deployment takes.
	silentGaps   = 3
	leastSilence = 5 * time.Minute

	// An event, such as a dead letter or a refusal, is past after this long without another.
	lingering = time.Hour
)

// facts are what a model is judged by.
type facts struct {
	cluster.Symptoms
	firstRow, lastRow, lastDeadLetter time.Time
	usualGap                          time.Duration
	dead                              int64
	failure                           string

	leastSilence time.Duration // if not the usual

	wasBelow bool    // its baseline, at the last look
	sighted  []Alert // by the nodes that took its requests
}

func factsOf(l *cluster.Listing) facts {
	var never time.Time
	return facts{
		Symptoms: l.Symptoms, firstRow: *cmp.Or(l.FirstRow, &never), lastRow: *cmp.Or(l.LastRow, &never),
		lastDeadLetter: *cmp.Or(l.LastDead, &never), usualGap: time.Duration(l.UsualGap * float64(time.Second)),
		dead: l.Dead, failure: l.Error,
	}
}

// alerts returns one for each kind and column, in order. Since is zero where the facts do not tell it.
func (f *facts) alerts(now time.Time) []Alert {
	var all []Alert
	add := func(kind Kind, since time.Time, format string, args ...any) {
		all = append(all, Alert{Kind: kind, Since: since, Text: fmt.Sprintf(format, args...)})
	}
	if f.failure != "" {
		add(Failing, time.Time{}, "%.500s", f.failure)
	}
	// Once it fires it lasts as long as any gap does, or it would come and go at the edge of the test.
	if s := f.Shortfall; s != nil && (s.Significant || f.wasBelow) {
		add(BelowBaseline, time.Time{}, "the %s is %s over the last %s, and would be %s by %s",
			s.Score, phrase.Rounded(s.Loss), phrase.Counted(s.Rows, "labelled row"), phrase.Rounded(s.Bar), s.Baseline)
	}
	// Rows are a feed only once they have kept coming for as long as the silence that would count.
	if limit := max(silentGaps*f.usualGap, cmp.Or(f.leastSilence, leastSilence)); f.usualGap > 0 &&
		now.Sub(f.lastRow) > limit && f.lastRow.Sub(f.firstRow) >= limit {
		add(Silent, f.lastRow, "no row or label has come for %s; it usually pauses for up to %s",
			spell(now.Sub(f.lastRow)), spell(f.usualGap))
	}
	if now.Sub(f.lastDeadLetter) < lingering {
		add(DeadLetters, f.lastDeadLetter, "messages could not be learned, and became dead letters: %s in all",
			phrase.Whole(f.dead))
	}
	return merge(slices.Concat(all, driftAlerts(f.Drifts, "lately learned"), f.sighted))
}

var driftTexts = map[drift.Kind]string{
	drift.Blank:            "%s is blank more often",
	drift.Absent:           "%s is absent",
	drift.Filled:           "%s is blank less often",
	drift.Stuck:            "%s is stuck at one value",
	drift.Rescaled:         "%s has a new scale",
	drift.OutOfRange:       "%s is out of its range",
	drift.NewValue:         "%s often has a new value",
	drift.PredictionsMoved: "the predictions of %s have moved",
	drift.LossRose:         "the errors in %s have risen",
	drift.LabelsFlipped:    "the labels in %s have flipped",
}

func driftAlerts(drifts []cluster.Drift, rows string) (alerts []Alert) {
	for _, d := range drifts {
		text := cmp.Or(driftTexts[d.Kind], "the usual values of %s have changed")
		what := fmt.Sprintf(text, fmt.Sprintf("%q", d.Column))
		alerts = append(alerts, Alert{Kind: Drift, Column: d.Column, Text: what + " in the rows " + rows})
	}
	return alerts
}

// merge makes one alert of those about the same thing, with each text once and the earliest start.
func merge(all []Alert) (merged []Alert) {
	slices.SortFunc(all, func(a, b Alert) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Text, b.Text))
	})
	for i, a := range all {
		if i == 0 || !a.is(all[i-1]) {
			merged = append(merged, a)
			continue
		}
		last := &merged[len(merged)-1]
		if a.Text != all[i-1].Text {
			last.Text += "; " + a.Text
		}
		if last.Since.IsZero() || !a.Since.IsZero() && a.Since.Before(last.Since) {
			last.Since = a.Since
		}
	}
	return merged
}

func spell(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return phrase.Counted(int(d/day), "day")
	case d >= 2*time.Hour:
		return phrase.Counted(int(d/time.Hour), "hour")
	case d >= 2*time.Minute:
		return phrase.Counted(int(d/time.Minute), "minute")
	}
	return phrase.Counted(max(1, int(d/time.Second)), "second")
}
