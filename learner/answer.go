package learner

import (
	"math"

	"example.com/accrete/table"
)

// An Answer is one row of a [Prediction], whose fields these follow. A number that does not apply
// to the model's goal, or that the model cannot tell yet, is NaN.
type Answer struct {
	Label         string             // the likeliest class, or empty
	Probabilities map[string]float64 // by class

	Mean, SD, Lower, Upper float64
	Quantiles              []float64 // as the query lists them

	Component   int             // the id of the cluster, state or topic, or -1
	Memberships map[int]float64 // by id
	Features    map[int]float64 // by id
	Anomaly     float64

	Explanation Explanation    // empty unless the query asks for it
	Findings    table.Findings // of all the prediction's rows
}

// Row returns the answer for row i. It shares p's memory.
func (p *Prediction) Row(i int) Answer {
	nan := math.NaN()
	return Answer{
		Label: at(p.Labels, i, ""), Probabilities: byName(p.Classes, at(p.Probabilities, i, nil)),
		Mean: at(p.Mean, i, nan), SD: at(p.SD, i, nan), Lower: at(p.Lower, i, nan), Upper: at(p.Upper, i, nan),
		Quantiles: at(p.Quantiles, i, nil),
		Component: at(p.Components, i, -1), Memberships: byName(p.ComponentIDs, at(p.Memberships, i, nil)),
		Features: byName(p.FeatureIDs, at(p.Features, i, nil)), Anomaly: at(p.Anomaly, i, nan),
		Explanation: at(p.Explanations, i, Explanation{}), Findings: p.Findings,
	}
}

func at[T any](rows []T, i int, otherwise T) T {
	if rows == nil {
		return otherwise
	}
	return rows[i]
}

func byName[Name comparable](names []Name, values []float64) map[Name]float64 {
	if len(values) == 0 {
		return nil
	}
	named := make(map[Name]float64, len(names))
	for j, name := range names {
		named[name] = values[j]
	}
	return named
}
