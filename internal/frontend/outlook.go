package frontend

import (
	"math"

	"example.com/accrete"
)

// An Outlook is what a model that forecasts has found, in words, and how it has done.
type Outlook struct {
	Series  string      `json:"-"`
	Step    string      `json:"step"`
	Seasons string      `json:"seasons"`
	Inputs  string      `json:"-"`
	Ahead   []StepScore `json:"ahead"`
}

// A StepScore is a row of the table ahead.
type StepScore struct {
	Step     int      `json:"step"`
	MAE      float64  `json:"mae"`
	NaiveMAE float64  `json:"naive_mae"`
	Relative *float64 `json:"relative_mae,omitempty"` // nil if the naive forecast never erred
	Coverage float64  `json:"coverage"`
}

// OutlookOf reads a model's tables. It returns nil unless the model forecasts.
func OutlookOf(m *accrete.Model, tables map[string]*accrete.Table) *Outlook {
	if !m.Kind().Forecasts {
		return nil
	}
	o, t := &Outlook{Ahead: []StepScore{}}, tables["ahead"]
	if t == nil {
		return o
	}
	settings := map[string]string{}
	for i, name := range tables["settings"].Columns[0].Text {
		settings[name] = tables["settings"].Columns[1].Text[i]
	}
	o.Series, o.Step, o.Seasons, o.Inputs = settings["series"], settings["step"], settings["seasons"], settings["inputs"]
	for i := range t.Len() {
		at := func(column string) float64 { return t.Column(column).Numbers[i] }
		s := StepScore{Step: int(at("step")), MAE: at("mae"), NaiveMAE: at("naive_mae"), Coverage: at("coverage")}
		if relative := at("relative_mae"); !math.IsNaN(relative) {
			s.Relative = &relative
		}
		o.Ahead = append(o.Ahead, s)
	}
	return o
}
