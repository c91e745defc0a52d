package drift_test

import (
	"path/filepath"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/datasets"
	"example.com/accrete/internal/rig"
	"example.com/accrete/tableio"
)

// BenchmarkFastForest is for a profile, in which Watch.Observe has the share that docs/drift.md gives.
func BenchmarkFastForest(b *testing.B) {
	for _, name := range []string{"elec2", "field/diamonds", "field/flights", "field/lending", "fashion14"} {
		b.Run(filepath.Base(name), func(b *testing.B) {
			for b.Loop() {
				rows, err := tableio.ReadFile(datasets.Path(b, name+".csv"), tableio.Options{})
				rig.Must(b, err)
				spec := accrete.Spec{Target: rows.Columns[len(rows.Columns)-1].Name, Params: accrete.Params{"preset": "fast"}}
				rig.Must(b, rig.NewModel(b, forest.Kind(), spec).Learn(rows))
			}
		})
	}
}
