package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"example.com/accrete"
	"example.com/accrete/internal/phrase"
)

func (s *source) about() string {
	learner, target := "The "+s.Learner+" learner, ", s.mention(s.Spec.Target)
	if s.Spec.Ahead > 0 {
		return learner + "forecasting " + target + " up to " + phrase.Counted(s.Spec.Ahead, "step") +
			" ahead. The figures here are for the next step."
	}
	switch s.Goal {
	case accrete.Encode:
		return learner + "finding the features that rows are made of."
	case accrete.Cluster:
		return learner + "sorting rows into " + plural(s.noun()) + "."
	case accrete.Classify:
		return learner + "predicting the class in " + target + ". Each row is scored before it is learned."
	}
	return learner + "predicting " + target + ". Each row is scored before it is learned."
}

// noun says what the model's components are.
func (s *source) noun() string {
	switch {
	case s.Goal == accrete.Encode:
		return "feature"
	case s.tables["transitions"] != nil:
		return "state"
	case s.tables["words"] != nil:
		return "topic"
	}
	return "cluster"
}

type headline struct {
	metric, label string
	format        func(float64) string
	baseline      string // the metric of a guess that ignores the columns
}

func (s *source) headlines() []headline {
	all := []headline{{"accuracy", "Accuracy", percent, "majority_accuracy"}}
	if s.isLopsided() {
		all = append(all, headline{"roc_auc", "Ranking (ROC AUC; 0.5 is luck)", rounded, ""})
	}
	all = append(all, headline{"log_loss", "Log loss (lower is better)", rounded, ""})
	all = append(all, headline{"mae", "Average error (MAE)", rounded, "mean_mae"},
		headline{"r2", "R² (1 is perfect)", rounded, ""})
	return append(all, headline{"coverage", "Inside the " + percent(s.Spec.Level) + " interval", percent, ""})
}

// factOf leads with the score that predictions can expect, and sets it against a guess on the same rows.
func (s *source) factOf(h headline) Fact {
	var details []string
	fact, scores := Fact{Label: h.label}, s.Metrics
	if _, ok := s.Far[h.metric]; ok {
		scores, details = s.Far, []string{"to expect now"}
		fact.Other = h.format(s.Metrics[h.metric]) + " over all rows"
	} else if recent, ok := s.Recent[h.metric]; ok && recent != s.Metrics[h.metric] {
		fact.Other = h.format(recent) + " lately"
	}
	if guess, ok := scores[h.baseline]; ok {
		details = append(details, "guessing gets "+h.format(guess))
	}
	fact.Value, fact.Detail = h.format(scores[h.metric]), strings.Join(details, "; ")
	return fact
}

func (s *source) facts() []Fact {
	facts := []Fact{{Label: "Rows", Value: whole(s.Rows)}}
	if s.Scored > 0 && s.Scored != s.Rows {
		facts[0].Detail = whole(s.Scored) + " scored"
	}
	for _, h := range s.headlines() {
		if _, ok := s.Metrics[h.metric]; ok {
			facts = append(facts, s.factOf(h))
		}
	}
	addCount := func(label string, n int) {
		if n > 0 {
			facts = append(facts, Fact{Label: label, Value: whole(n)})
		}
	}
	addCount("Classes", len(s.Classes))
	addCount("Tasks", len(s.Tasks))
	addCount(capitalised(plural(s.noun())), len(s.FeatureIDs)+len(s.ComponentIDs))
	addCount("Sites", len(s.records("sites")))
	used, budget := humanize.IBytes(uint64(s.Bytes)), humanize.IBytes(uint64(s.Spec.MaxMemory))
	return append(facts, Fact{Label: "Memory", Value: used, Detail: "of " + budget})
}

func (s *source) notes() []string {
	const most = 8
	sentence := func(doubt string) string { return capitalised(clip(doubt, longestSentence)) + "." }
	notes := mapped(first(s.Doubts, most), sentence)
	if len(s.Doubts) > most {
		notes = append(notes, fmt.Sprintf("The command accrete inspect lists %s more doubts.", whole(len(s.Doubts)-most)))
	}
	return notes
}

func (s *source) stage() string {
	switch {
	case s.Rows == 0:
		return "The model has learned no rows yet. More appears here as it does."
	case s.Spec.Target == "" || s.Scored > 0:
		return ""
	case s.tables["sites"] != nil:
		return "A merged model's scores start afresh, and appear once it learns labelled rows."
	}
	return "No row has been scored yet. Scores appear once rows come with labels."
}

func columnsView(s *source) *View {
	list := &listChart{Columns: []string{"Read as", "Columns"}}
	for _, g := range groupBy(s.records("columns", "column", "type"), textOf("type")) {
		list.Rows = append(list.Rows, []string{g.key, s.mentionSome(mapped(g.records, textOf("column")), 12)})
	}
	if s.Rows == 0 || len(list.Rows) == 0 {
		return nil
	}
	const guide = "What the model takes each column to be."
	return &View{ID: "columns", Title: "Columns", Guide: guide, Charts: []chart{{List: list}}}
}

func layersView(s *source) *View {
	v := &View{ID: "layers", Title: "Layers", Guide: "The network, from its inputs to its outputs."}
	layers := s.records("layers", "layer", "inputs", "neurons")
	return v.withList(cut(v, layers, 20, "layers"), []string{"Layer", "Inputs", "Neurons"}, func(r record) []string {
		return []string{r.name("layer"), whole(r.number("inputs")), whole(r.number("neurons"))}
	})
}

func (v *View) withList(records []record, columns []string, cells func(record) []string) *View {
	if len(records) > 0 {
		v.Charts = []chart{{List: &listChart{columns, mapped(records, cells)}}}
	}
	return v
}
