package display

import (
	"fmt"
	"slices"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/metrics"
	"example.com/accrete/internal/phrase"
)

// A score says how to show one metric.
type score struct {
	metric, label string
	format        func(float64) string
}

// MainScores has each goal's usual measure, with its baselines beneath it.
var MainScores = []score{
	{"accuracy", "accuracy", phrase.Percent},
	{"majority_accuracy", "  guessing the majority class", phrase.Percent},
	{"repeat_accuracy", "  repeating the last label", phrase.Percent},
	{"balanced_accuracy", "balanced accuracy", phrase.Percent},
	{"log_loss", "log loss", threePlaces},
	{"roc_auc", "ROC AUC", threePlaces},
	{"average_precision", "average precision", threePlaces},
	{"chance_precision", "  guessing at random", threePlaces},

	{"mae", "mean absolute error", phrase.Rounded},
	{"mean_mae", "  guessing the mean", phrase.Rounded},
	{"repeat_mae", "  repeating the last label", phrase.Rounded},
	{"rmse", "root mean square error", phrase.Rounded},
	{"coverage", "interval coverage", phrase.Percent},
}

// AllScores adds the less usual measures.
var AllScores = slices.Concat(MainScores, []score{
	{"macro_f1", "macro F1", threePlaces},
	{"kappa", "kappa", threePlaces},
	{"temporal_kappa", "temporal kappa", threePlaces},
	{"calibration_error", "calibration error", threePlaces},
	{"r2", "R²", threePlaces},
	{"imputation_r2", "R² of hidden numbers", threePlaces},
	{"mean_anomaly", "mean anomaly score", phrase.Rounded},
})

func threePlaces(v float64) string { return fmt.Sprintf("%.3f", v) }

// AddScores shows a column for each set of metrics, and a line for each score that any has.
func (p *Page) AddScores(scores []score, sets ...accrete.Metrics) {
	for _, s := range scores {
		cells := ""
		for _, set := range sets {
			cells += "\t"
			if v, ok := set[s.metric]; ok {
				cells += s.format(v)
			}
		}
		if cells = strings.TrimRight(cells, "\t"); cells != "" {
			p.Line("  %s%s", s.label, cells)
		}
	}
}

const runningHeading = "Predicted before learning"

// AddRunningScores shows how well rows were predicted before they were learned.
func (p *Page) AddRunningScores(s *accrete.Summary, scores []score) {
	switch {
	case s.Spec.Target == "":
	case s.Scored == 0 && s.Pending > 0 && describeDelay(&s.Spec) != "":
		p.Paragraph("There is no score yet: it needs rows that come after some label is known.")
	case s.Scored == 0:
		p.Paragraph("There is no score yet: it needs labelled rows.")
	case s.Far != nil:
		addHorizons(p, s, scores)
	case s.Scored <= metrics.Window:
		p.Paragraph("%s\t%s", runningHeading, phrase.Counted(s.Scored, "row"))
		p.AddScores(scores, s.Metrics)
	default:
		p.Paragraph("%s\tall %s\tlast %s", runningHeading, phrase.Whole(s.Scored), phrase.Whole(metrics.Window))
		p.AddScores(scores, s.Metrics, s.Recent)
	}
}

// addHorizons leads with the scores that predict will get.
func addHorizons(p *Page, s *accrete.Summary, scores []score) {
	heading, sets := "next row", []accrete.Metrics{s.Far, s.Metrics}
	if s.Scored > metrics.Window {
		heading = fmt.Sprintf("next row, all %s\tlast %s", phrase.Whole(s.Scored), phrase.Whole(metrics.Window))
		sets = append(sets, s.Recent)
	}
	p.Paragraph("%s\tlater rows\t%s", runningHeading, heading)
	p.AddScores(scores, sets...)
	if s.Entities > 0 {
		p.Line("Expect the first column from predict for the next row of each %s, and worse for those after it.",
			phrase.Shown(s.Spec.Sequence))
	} else {
		p.Line("Expect the first column from predict, or worse once a drifting stream has moved on.")
	}
	p.Line("It is how earlier states of the model did on %s of the last %s.",
		phrase.Whole(s.FarScored), phrase.Counted(s.FarRows, "row"))
	if s.Spec.Time != "" && s.Spec.Delay == 0 {
		p.Line("The others take each label to be known at once; --delay scores with the wait that you will have.")
	}
}

// RecentScore returns a clause for the progress bar.
func RecentScore(summary accrete.Summary) string {
	if summary.Goal == accrete.Encode {
		return ", " + phrase.Counted(len(summary.FeatureIDs), "feature")
	}
	if summary.Goal == accrete.Cluster {
		return ", " + phrase.Counted(len(summary.ComponentIDs), "component")
	}
	latest := summary.Far
	if latest == nil {
		latest = summary.Recent
	}
	for _, s := range MainScores {
		if v, ok := latest[s.metric]; ok {
			return fmt.Sprintf(", %s %s", s.label, s.format(v))
		}
	}
	return ""
}
