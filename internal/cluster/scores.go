package cluster

import (
	"maps"

	"example.com/accrete"
	"example.com/accrete/internal/frontend"
)

// Scores says how well a model has predicted its rows before learning them.
type Scores struct {
	Goal      accrete.Goal    `json:"goal"`
	Scored    int64           `json:"scored"`
	Forgotten int64           `json:"forgotten,omitempty" doc:"Of its rows, those that it was asked to forget"`
	Metrics   accrete.Metrics `json:"metrics"`
	Recent    accrete.Metrics `json:"recent"`
	Far       accrete.Metrics `json:"far,omitempty"`
	NextStep  accrete.Metrics `json:"next_step,omitempty" doc:"Of a forecaster: mae and naive_mae, one step ahead"`
}

// update sets the scores to those of a model with this summary.
func (s *Scores) update(model *accrete.Model, now *accrete.Summary) {
	next := s.NextStep
	if next == nil || s.Scored != now.Scored || !maps.Equal(s.Metrics, now.Metrics) { // as it is costly
		next = NextStep(model)
	}
	*s = Scores{now.Goal, now.Scored, now.Forgotten, now.Metrics, now.Recent, now.Far, next}
}

// NextStep returns a forecaster's error one step ahead and the seasonal naive forecast's, or nil.
func NextStep(model *accrete.Model) accrete.Metrics {
	if !model.Kind().Forecasts {
		return nil
	}
	if ahead := frontend.OutlookOf(model, model.Tables()).Ahead; len(ahead) > 0 && ahead[0].Step == 1 {
		return accrete.Metrics{"mae": ahead[0].MAE, "naive_mae": ahead[0].NaiveMAE}
	}
	return nil
}
