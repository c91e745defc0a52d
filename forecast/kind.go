package forecast

import "example.com/accrete"

// Kind describes the learner of forecasts. Its spec needs Time and Ahead.
func Kind() accrete.Kind {
	return accrete.Kind{
		Name:      "forecast",
		Doc:       "forecasts of one series or many, some steps ahead",
		Goals:     []accrete.Goal{accrete.Regress},
		Sequences: true,
		Forecasts: true,
		New:       func(config accrete.Config) (accrete.Learner, error) { return newForecaster(config), nil },
		Decode:    decode,
		Merge:     merge,
	}
}
