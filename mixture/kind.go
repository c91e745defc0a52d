package mixture

import "example.com/accrete"

// Kind describes the learner of clusters.
func Kind() accrete.Kind {
	return accrete.Kind{
		Name:  "mixture",
		Doc:   "Gaussian mixture: the clusters that rows fall into, however many, without a target",
		Goals: []accrete.Goal{accrete.Cluster},
		Batch: 64,
		Params: []accrete.Param{
			{Name: "max_clusters", Default: 100, Min: 1, Max: 1000, Doc: "the cap on the number of clusters"},
			{
				Name: "separation", Default: 1.0, Min: 0, Max: 10,
				Doc: "how clearly apart clusters must be; 0 splits whatever is not Gaussian",
			},
		},
		New:    func(config accrete.Config) (accrete.Learner, error) { return newLearner(config), nil },
		Decode: decode,
		Merge:  merge,
	}
}

// settings are a model's parameters.
type settings struct {
	maxClusters int
	separation  float64
	seed        uint64
	budget      int64 // in bytes
}

func newLearner(config accrete.Config) *learner {
	return &learner{settings: settings{
		maxClusters: config.Params["max_clusters"].(int), separation: config.Params["separation"].(float64),
		seed: config.Seed, budget: config.MaxMemory,
	}}
}
