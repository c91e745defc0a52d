package cli

import (
	"cmp"
	"fmt"

	"example.com/accrete"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/report"
)

// A columnGroup is a type of column and its heading.
type columnGroup struct{ kind, heading string }

var columnGroups = []columnGroup{
	{"task", "Task"},
	{"sequence", "Sequence"},
	{"number", "Numbers"},
	{"boolean", "Booleans"},
	{"category", "Categories"},
	{"time", "Times"},
	{"text", "Free text"},
	{"id", "Ids, set aside"},
	{"empty", "Empty so far"},
	{"ignored", "Ignored"},
}

// addColumns says what the model takes its target and its inputs to be.
func (p *page) addColumns(s *accrete.Summary) {
	target := "none"
	if s.Spec.Target != "" {
		target = shown(s.Spec.Target)
	}
	goal := cmp.Or(string(s.Goal), "unknown until a row has a label")
	if s.GoalInferred {
		goal += " (inferred; --goal sets it)"
	}
	p.paragraph("  Target\t%s", target)
	p.line("  Goal\t%s", goal)
	if s.Goal == accrete.Encode {
		p.line("  Features\t%s", whole(len(s.FeatureIDs)))
	}
	if s.Goal == accrete.Cluster {
		p.line("  Components\t%s", whole(len(s.ComponentIDs)))
	}
	if len(s.Classes) > 0 {
		p.line("  Classes\t%s", listed(s.Classes))
	}
	if len(s.Tasks) > 0 {
		p.line("  Tasks\t%s", listed(s.Tasks))
	}
	names := columnsByType(s)
	for _, group := range columnGroups {
		if len(names[group.kind]) > 0 {
			p.line("  %s\t%s", group.heading, listed(names[group.kind]))
		}
	}
}

func columnsByType(s *accrete.Summary) map[string][]string {
	names := map[string][]string{}
	for _, c := range s.Columns {
		names[c.Type] = append(names[c.Type], c.Name)
	}
	return names
}

// addEvents shows the latest few events. The model's path may be empty.
func (p *page) addEvents(events []report.Event, path string) {
	const most = 5
	if len(events) == 0 {
		return
	}
	heading := "Changes in the stream"
	if len(events) > most {
		all := "--json"
		if path != "" {
			all = fmt.Sprintf("accrete inspect %s --table events", oneLine(path))
		}
		heading += fmt.Sprintf(", the last %d of %s (%s lists all)", most, whole(len(events)), all)
	}
	p.paragraph("%s:", heading)
	for _, e := range events[max(0, len(events)-most):] {
		p.line("  row %s\t%s\t%s", whole(e.Row), e.Event, oneLine(fault.AsFlags(e.Detail)))
	}
}

func (p *page) addSaved(path string, s *accrete.Summary) {
	if s.RowFree {
		p.paragraph("Saved %s. It stores no training rows, but is not private: it holds what was learned from them.", oneLine(path))
	} else {
		p.paragraph("Saved %s. It may contain training rows, so share it only as you would the data.", oneLine(path))
	}
}

func (p *page) addNotes(notes []string) {
	if len(notes) == 0 {
		return
	}
	p.paragraph("Worth checking:")
	for _, note := range notes {
		p.line("  %s", fault.AsFlags(note))
	}
}
