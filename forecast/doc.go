// Package forecast learns many series at once, and forecasts each some steps ahead.
//
// It finds the step and the seasons. A bank of exponential smoothers follows each series, and a
// linear model and boosted trees, which all the series share, correct their forecast from its
// lags, the calendar and any inputs that are known in advance. How earlier corrections did on
// values that they had not seen gives their weights, the intervals and the scores.
//
// The learner keeps each series' recent history, and refits from that as it grows.
// docs/forecast.md has the details and the limits.
package forecast
