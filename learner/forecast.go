package learner

import (
	"slices"

	"example.com/accrete/table"
)

// A Forecaster is the [Learner] of a kind that sets [Kind.Forecasts].
type Forecaster interface {
	Learner

	// Forecast answers for the next q.Steps steps of every series. The rows of known give
	// inputs, each to the step of its series that has its time, or of all series if shared.
	Forecast(known *Batch, shared bool, q Query) (*Forecast, error)

	// Doubts lists what the user should check of the series.
	Doubts() []string
}

// A Forecast has a row for each series and step ahead. Its Mean is the value that an observation
// is as likely to be above as below, which has the least absolute error.
type Forecast struct {
	Prediction
	Series []string
	Times  []Time
	Steps  []int // from 1

	// Notes says what was assumed, as of inputs that were not given.
	Notes []string

	// The names of the model's columns. The first is empty if it has one series.
	SequenceColumn, TimeColumn string
}

// Table returns the forecast as columns: the sequence, if the model has one, the time, step,
// and those of [Prediction.Table]. Dates are text, as in RFC 3339. If one of the first two has
// the name of a later one, it gets an underscore at its end. The table shares f's memory.
func (f *Forecast) Table() *table.Table {
	times, steps := table.Column{Name: f.TimeColumn}, table.Column{Name: "step"}
	clock := slices.ContainsFunc(f.Times, func(t Time) bool { return len(t.String()) > len("2025-04-03") })
	for i, t := range f.Times {
		steps.Numbers = append(steps.Numbers, float64(f.Steps[i]))
		switch text := t.String(); {
		case !t.IsDate():
			times.Numbers = append(times.Numbers, t.Value)
		case clock && len(text) == len("2025-04-03"): // so that midnight is spelled like the rest
			times.Text = append(times.Text, text+"T00:00:00")
		default:
			times.Text = append(times.Text, text)
		}
	}
	t := f.Prediction.Table()
	t.Columns = slices.Insert(t.Columns, 0, steps)
	for _, c := range []table.Column{times, {Name: f.SequenceColumn, Text: f.Series, Categorical: true}} {
		for slices.ContainsFunc(t.Columns, func(other table.Column) bool { return other.Name == c.Name }) {
			c.Name += "_"
		}
		if c.Name != "" {
			t.Columns = slices.Insert(t.Columns, 0, c)
		}
	}
	return t
}
