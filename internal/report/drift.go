package report

import (
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/drift"
)

func driftView(s *source) *View {
	const mostColumns, mostSpells = 16, 30
	v := &View{
		ID: "drift", Title: "Drift by column", Wide: true,
		Guide: "When each column was unlike its past. A taller bar means that more rows were affected.",
	}
	var columns []string
	byColumn := map[string][]accrete.Change{}
	for _, c := range slices.SortedStableFunc(slices.Values(s.changes), ongoingFirst) {
		if c.Kind == drift.Normal {
			continue
		}
		if byColumn[c.Column] == nil {
			columns = append(columns, c.Column)
		}
		byColumn[c.Column] = append(byColumn[c.Column], c)
	}
	if len(columns) == 0 {
		return nil
	}
	x, place := s.axisOfRows(1, float64(s.Rows))
	spells := &spellChart{X: x}
	for _, column := range cut(v, columns, mostColumns, "columns, the most changed") {
		changes := byColumn[column]
		lane := spellLane{Name: s.name(column), State: stateOf(changes[0]), Ongoing: changes[0].Ongoing}
		for _, c := range first(changes, mostSpells) {
			end := float64(c.Until)
			if c.Ongoing {
				end = float64(s.Rows)
			} else if c.Learned > 0 { // its rows are not the model's
				end = 0
			}
			lane.Spells = append(lane.Spells, spell{
				From: number(place(startOf(c))), To: number(place(max(end, startOf(c)))), Size: number(c.Size),
				Fault: c.Kind.IsFault(), Detail: clip(c.Detail, longestSentence),
			})
		}
		spells.Lanes = append(spells.Lanes, lane)
	}
	v.Charts = []chart{{Spells: spells}}
	return v
}

func ongoingFirst(a, b accrete.Change) int {
	switch {
	case a.Ongoing == b.Ongoing:
		return drift.Compare(a, b)
	case a.Ongoing:
		return -1
	}
	return 1
}

func stateOf(c accrete.Change) string {
	when, rows := "earlier", "rows"
	if c.Ongoing {
		when = "now"
	}
	if c.Learned > 0 {
		rows = "the rows predicted"
	}
	return when + ": " + plainly(string(c.Kind)) + ", affecting " + roughPercent(c.Size) + " of " + rows
}
