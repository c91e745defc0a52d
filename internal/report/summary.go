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
	baselines     []string // the metrics of guesses that ignore the columns; only the first is open to a prediction
}

const errorLabel = "Average error (MAE)"

func (s *source) coverageLabel() string { return "Inside the " + percent(s.Spec.Level) + " interval" }

func (s *source) headlines() []headline {
	all := []headline{{"accuracy", "Accuracy", percent, []string{"majority_accuracy", "repeat_accuracy"}}}
	if s.isLopsided() {
		all = append(all, headline{"roc_auc", "Ranking (ROC AUC; 0.5 is luck)", rounded, nil})
	}
	all = append(all, headline{"log_loss", "Log loss (lower is better)", rounded, nil})
	all = append(all, headline{"mae", errorLabel, rounded, []string{"mean_mae", "repeat_mae"}},
		headline{"r2", "R² (1 is perfect)", rounded, nil})
	return append(all, headline{"coverage", s.coverageLabel(), percent, nil})
}

// factOf leads with the score that predictions can expect, and sets it against a guess on the same rows.
func (s *source) factOf(h headline) Fact {
	var details []string
	fact, scores, baselines := Fact{Label: h.label}, s.Metrics, h.baselines
	if _, ok := s.Far[h.metric]; ok {
		scores, details, baselines = s.Far, []string{"to expect now"}, first(baselines, 1)
	} else if recent, ok := s.Recent[h.metric]; ok && recent != s.Metrics[h.metric] {
		scores, details = s.Recent, []string{"on the latest rows"}
	}
	if details != nil {
		fact.Other = h.format(s.Metrics[h.metric]) + " over all rows"
	}
	var guesses []float64
	for _, name := range baselines {
		if guess, ok := scores[name]; ok {
			guesses = append(guesses, guess)
		}
	}
	if best, highest := extent(guesses); finite(best) {
		if h.metric == "accuracy" {
			best = highest
		}
		details = append(details, "guessing gets "+h.format(best))
	}
	fact.Value, fact.Detail = h.format(scores[h.metric]), strings.Join(details, "; ")
	return fact
}

// scoreFacts gives a forecaster's as the command does: for the next step, beside the seasonal naive forecast.
func (s *source) scoreFacts() (facts []Fact) {
	ahead := s.records("ahead", "step", "mae", "naive_mae", "coverage")
	if len(ahead) > 0 && ahead[0].number("step") == 1 {
		naive := "repeating the last season gets " + rounded(ahead[0].number("naive_mae"))
		return []Fact{
			{Label: errorLabel, Value: rounded(ahead[0].number("mae")), Detail: naive},
			{Label: s.coverageLabel(), Value: percent(ahead[0].number("coverage"))},
		}
	}
	for _, h := range s.headlines() {
		if _, ok := s.Metrics[h.metric]; ok {
			facts = append(facts, s.factOf(h))
		}
	}
	return facts
}

func (s *source) facts() []Fact {
	kept := s.Rows - s.Forgotten
	facts := append([]Fact{{Label: "Rows", Value: whole(kept)}}, s.scoreFacts()...)
	if s.Scored > 0 && s.Scored != kept {
		facts[0].Detail = whole(s.Scored) + " scored"
	}
	if s.Forgotten > 0 {
		facts[0].Other = "after forgetting " + whole(s.Forgotten) + " of " + whole(s.Rows)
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
