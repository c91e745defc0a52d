package learner

import "math"

// A Merger is what a [Kind] is given to merge.
type Merger struct {
	Config Config  // for the result: the first site's, with the largest budget
	Schema *Schema // the result's, which unites the sites' by name
	Params Params  // the kind's MergeParams, with every default filled in
	Sites  []Site  // at least two, all with one goal and no history in common
}

// A Site is one of the models in a merge. Its learner is a copy, which the merge
// may change or take apart.
type Site struct {
	Name    string // unique, for messages
	Learner Learner
	Config  Config
	Schema  *Schema
	Rows    int64 // learned, which is 0 for an imported model that has learned none

	// These give, for each index in the site's schema, the index in the united one.
	Inputs, Classes, Tasks []int

	// Categories does so by input and then category, with -1 for a category that
	// found no room, or whose name is withheld. It is nil for an input that is not categorical.
	Categories [][]int

	United *Schema // the same as [Merger.Schema]
}

// Row returns one of the site's rows as a row of the united schema. The row may
// stop short, as one stored before the later inputs appeared does.
func (s *Site) Row(row []float64) []float64 {
	inputs := s.United.Inputs()
	united := make([]float64, len(inputs))
	for i := range inputs {
		united[i] = inputs[i].Absent()
	}
	for i, to := range s.Inputs {
		if i < len(row) {
			united[to] = s.Value(i, row[i])
		} else {
			united[to] = s.Schema.Inputs()[i].Absent()
		}
	}
	return united
}

// Value returns what a value of the site's input becomes in the united schema,
// which differs only for a category.
func (s *Site) Value(input int, v float64) float64 {
	if !s.Schema.Inputs()[input].Categorical {
		return v
	}
	if categories := s.Categories[input]; v >= 0 && v < float64(len(categories)) && categories[int(v)] >= 0 {
		return float64(categories[int(v)])
	}
	return math.NaN()
}

// A Part is something in a merged model, with the sites that it came from.
type Part struct {
	Type  string // in the singular, such as feature, cluster or neuron
	Name  string // its id in the merged model
	Sites []int  // indices in [Merger.Sites], rising
}
