package display

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/phrase"
)

// columnGroups has each type of column, with its heading.
var columnGroups = []struct{ kind, heading string }{
	{"task", "Task"},
	{"sequence", "Sequence"},
	{"weight", "Row weight"},
	{"label time", "Label time"},
	{"number", "Numbers"},
	{"boolean", "Booleans"},
	{"category", "Categories"},
	{"time", "Times"},
	{"text", "Free text"},
	{"id", "Ids, set aside"},
	{"empty", "Empty so far"},
	{"ignored", "Ignored"},
}

// AddColumns says what the model takes its target and its inputs to be.
func (p *Page) AddColumns(s *accrete.Summary) {
	target := "none"
	if s.Spec.Target != "" {
		target = phrase.Shown(s.Spec.Target)
	}
	goal := cmp.Or(string(s.Goal), "unknown until a row has a label")
	if s.GoalInferred {
		goal += " (inferred; --goal sets it)"
	}
	p.Paragraph("  Target\t%s", target)
	p.Line("  Goal\t%s", goal)
	if s.Goal == accrete.Encode {
		p.Line("  Features\t%s", phrase.Whole(len(s.FeatureIDs)))
	}
	if s.Goal == accrete.Cluster {
		p.Line("  Components\t%s", phrase.Whole(len(s.ComponentIDs)))
	}
	if len(s.Classes) > 0 {
		p.Line("  Classes\t%s", phrase.Listed(s.Classes))
	}
	if len(s.Tasks) > 0 {
		p.Line("  Tasks\t%s", phrase.Listed(s.Tasks))
	}
	if s.Since != "" {
		p.Line("  Period\t%s to %s, by %s", s.Since, s.Until, phrase.Shown(s.Spec.Time))
	}
	if delay := describeDelay(&s.Spec); delay != "" {
		p.Line("  Labels known\t%s; %s still waiting", delay, phrase.Counted(s.Pending, "row"))
	}
	if s.Entities > 0 {
		p.Line("  Histories\t%s, by %s", phrase.Whole(s.Entities), phrase.Shown(s.Spec.Sequence))
	}
	names := map[string][]string{}
	for _, c := range s.Columns {
		names[c.Type] = append(names[c.Type], c.Name)
	}
	for _, group := range columnGroups {
		if len(names[group.kind]) > 0 {
			p.Line("  %s\t%s", group.heading, phrase.Listed(names[group.kind]))
		}
	}
	if s.Wide {
		p.Line("  Sparse\tall other numeric columns, which are too many to list")
	}
}

func describeDelay(s *accrete.Spec) string {
	var ways []string
	if s.LabelTime != "" {
		ways = append(ways, "at "+phrase.Shown(s.LabelTime))
	}
	if s.TimeDelay != "" {
		ways = append(ways, "after "+s.TimeDelay)
	}
	timed := strings.Join(ways, ", or else ")
	if s.Delay == 0 {
		return timed
	}
	return strings.TrimPrefix(timed+", and then "+phrase.Counted(s.Delay, "row")+" late", ", and then ")
}

// AddEvents shows the latest few events. The model's path may be empty.
func (p *Page) AddEvents(events []frontend.Event, path string) {
	const most = 5
	if len(events) == 0 {
		return
	}
	heading := "Changes in the stream"
	if len(events) > most {
		heading += fmt.Sprintf(", the last %d of %s (%s lists all)", most, phrase.Whole(len(events)), allEvents(path))
	}
	p.Paragraph("%s:", heading)
	for _, e := range events[max(0, len(events)-most):] {
		when := strings.TrimSuffix(phrase.Whole(e.Row)+", "+e.Time, ", ")
		p.Line("  row %s\t%s\t%s", when, e.Event, phrase.OneLine(fault.AsFlags(e.Detail)))
	}
}

// AddChanges shows the first few changes, which come largest first. The model's path may be empty.
func (p *Page) AddChanges(changes []accrete.Change, path string) {
	const most = 8
	if len(changes) == 0 {
		return
	}
	heading := "Changes in the data, largest first"
	if len(changes) > most {
		heading += fmt.Sprintf(", %d of %s (%s lists all)", most, phrase.Whole(len(changes)), allEvents(path))
	}
	p.Paragraph("%s:", heading)
	for _, c := range changes[:min(most, len(changes))] {
		p.Line("  %s", phrase.OneLine(c.Detail))
	}
}

func allEvents(path string) string {
	if path == "" {
		return "--json"
	}
	return fmt.Sprintf("accrete inspect %s --table events", phrase.OneLine(path))
}

// AddSaved says where a model was saved, and with whom it may be shared.
func (p *Page) AddSaved(path string, rowFree bool) {
	caution := "It may contain training rows, so share it only as you would the data."
	if rowFree {
		caution = "It stores no training rows, but is not private: it holds what was learned from them."
	}
	p.Paragraph("Saved %s. %s", phrase.OneLine(path), caution)
}

// AddNotes lists what is worth checking, if anything is.
func (p *Page) AddNotes(notes []string) {
	if len(notes) == 0 {
		return
	}
	p.Paragraph("Worth checking:")
	for _, note := range notes {
		p.Line("  %s", fault.AsFlags(note))
	}
}

// DescribeFindings returns a note for each thing that was amiss in the rows.
func DescribeFindings(found accrete.Findings) []string {
	var notes []string
	if len(found.Absent) > 0 {
		notes = append(notes, DescribeAbsent("the input", found.Absent))
	}
	if found.DirtyCells > 0 {
		note := phrase.Counted(found.DirtyCells, "cell") + " did not fit and counted as missing (--strict stops instead):"
		for _, example := range found.Examples {
			note += "\n    " + phrase.OneLine(example)
		}
		notes = append(notes, note)
	}
	for _, evidence := range found.Unlike {
		notes = append(notes, phrase.OneLine(evidence)+"; it was taken as it is")
	}
	return notes
}

// DescribeAbsent returns a note on the model's columns that an input lacks.
func DescribeAbsent(input string, columns []string) string {
	return fmt.Sprintf("%s lacks %s of the model, taken as missing: %s",
		input, phrase.Counted(len(columns), "column"), phrase.Listed(columns))
}
