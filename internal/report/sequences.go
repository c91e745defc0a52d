package report

import (
	"math"
	"slices"
	"strings"
)

const (
	mostLines = 6
	mostStays = 500 // in one sequence
	mostSteps = 200
)

// topics returns the groups of the words table, the largest topic first, and each
// topic's share of the text.
func (s *source) topics() ([]group, map[string]float64) {
	shares := map[string]float64{}
	for _, r := range s.records("components", "component", "share") {
		shares[r.text("component")] = r.number("share")
	}
	topics := groupBy(s.records("words", "component", "word", "weight"), textOf("component"))
	return largestFirst(topics, func(g group) float64 { return shares[g.key] }), shares
}

func topicsView(s *source) *View {
	v := &View{ID: "topics", Title: "Topics", Wide: true}
	v.Guide = "Each topic's share of the text, and how much of the topic its leading words make up."
	topics, shares := s.topics()
	for _, topic := range cut(v, topics, mostComponents, "topics, the largest") {
		v.Charts = append(v.Charts, chart{
			Label: "Topic " + s.name(topic.key) + " · " + percent(shares[topic.key]),
			Bars:  newBars(first(topic.records, 6), "word", "weight", share),
		})
	}
	v.shareScale()
	return v
}

func stepsView(s *source) *View {
	steps := groupBy(s.records("steps", "step", "component", "share"), textOf("step"))
	topics, _ := s.topics()
	if len(steps) < 2 || len(topics) == 0 {
		return nil
	}
	v := &View{ID: "steps", Title: "Topics over time", Wide: true, Guide: "Each topic's share of the text at each step."}
	steps = latest(v, steps, mostSteps, "steps")
	lines := &lineChart{
		X: chartAxis{Label: "step", Names: mapped(mapped(steps, keyOf), s.name)}, Y: chartAxis{Label: "share", Unit: share},
		At: tabulate(len(steps), func(i int) number { return number(i) }),
	}
	for _, topic := range cut(v, topics, mostLines, "topics, the largest") {
		shares := mapped(steps, func(step group) number {
			if i := slices.IndexFunc(step.records, func(r record) bool { return r.text("component") == topic.key }); i >= 0 {
				return number(step.records[i].number("share"))
			}
			return number(math.NaN())
		})
		words := strings.Join(mapped(first(topic.records, 2), textOf("word")), " ")
		lines.Series = append(lines.Series, lineSeries{Name: s.name(topic.key + ": " + words), Values: shares})
	}
	v.Charts = []chart{{Lines: lines}}
	return v
}

// latest is cut for the last few items.
func latest[T any](v *View, items []T, most int, nouns string) []T {
	return items[len(items)-len(cut(v, items, most, nouns+", the latest")):]
}

func timelineView(s *source) *View {
	stays := s.records("timeline", "sequence", "from_row", "to_row", "component")
	v := &View{ID: "timeline", Title: "States over time", Wide: true}
	v.Guide = "Each state has a lane, which is filled while the sequence is in that state."
	lanes := s.commonest(v, mapped(groupBy(stays, textOf("component")), keyOf), 16)
	places := placesOf(lanes)
	for _, sequence := range latest(v, groupBy(stays, textOf("sequence")), mostPanels, "sequences") {
		records := sequence.records[max(len(sequence.records)-mostStays, 0):]
		if len(records) < len(sequence.records) {
			v.note("Shows only the latest stays of a long sequence.")
		}
		x, place := s.axisOfRows(records[0].number("from_row"), records[len(records)-1].number("to_row"))
		y := chartAxis{Label: "state", Names: mapped(lanes, s.name)}
		c := chart{Lanes: &laneChart{X: x, Y: y, Stays: []laneStay{}}}
		for i, r := range records {
			to := r.number("to_row")
			if x.Unit != count && i+1 < len(records) { // a stay lasts until the next begins
				to = records[i+1].number("from_row")
			}
			if lane, ok := places[r.text("component")]; ok {
				c.Lanes.Stays = append(c.Lanes.Stays, laneStay{lane, number(place(r.number("from_row"))), number(place(to))})
			}
		}
		if sequence.key != "" {
			c.Label = "Sequence " + s.mention(sequence.key)
		}
		v.Charts = append(v.Charts, c)
	}
	return v
}
