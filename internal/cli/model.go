package cli

import (
	"os"
	"runtime/debug"

	"github.com/dustin/go-humanize"

	"example.com/accrete"
	"example.com/accrete/learners"
)

// loadModel reads the one model that the process will hold.
func loadModel(path string) (*accrete.Model, error) {
	model, err := readModel(path)
	if err == nil {
		limitMemory(model)
	}
	return model, err
}

func readModel(path string) (*accrete.Model, error) {
	if path == "" {
		return nil, misuse("the model's name is empty; name its .acc file")
	}
	model, err := learners.Load(path)
	if err != nil {
		return nil, explainPath(err, "name a model that accrete learn has saved")
	}
	return model, nil
}

// limitMemory has the collector keep the process under twice the model's budget
// plus 100 MiB. The limit is soft and leaves out the program's code, so it aims lower.
func limitMemory(model *accrete.Model) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(model.Spec().MaxMemory/4*7 + 56*humanize.MiByte)
	}
}

// knownColumns names the columns that the model has met or been told of.
func knownColumns(model *accrete.Model) []string {
	var names []string
	for _, c := range model.Summary().Columns {
		names = append(names, c.Name)
	}
	return names
}
