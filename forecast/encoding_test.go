package forecast

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/rig"
)

// A spy notes what its learner is given.
type spy struct {
	*forecaster
	schema *accrete.Schema
}

func (s *spy) Learn(b *accrete.Batch) error {
	s.schema = b.Schema()
	return s.forecaster.Learn(b)
}

func TestDamagedStateGivesAnErrorOrAWorkingLearner(t *testing.T) {
	var watched spy
	kind, random := Kind(), rand.New(rand.NewPCG(1, 2))
	kind.New = func(config accrete.Config) (accrete.Learner, error) {
		watched.forecaster = newForecaster(config)
		return &watched, nil
	}
	rows := accrete.NewTable("t", "shop", "kind", "y")
	for i := range 200 {
		rows.AddRow(i/4, i%4, []string{"a", "b"}[random.IntN(2)], float64(i/4%5)+random.Float64())
	}
	rig.Must(t, rig.NewModel(t, kind, accrete.Spec{Target: "y", Time: "t", Sequence: "shop", Ahead: 2}).Learn(rows))
	var state bytes.Buffer
	rig.Must(t, watched.Encode(&state))
	var none accrete.Batch
	none.Reset(watched.schema, 0)
	opened := 0
	for range 150 {
		damaged := bytes.Clone(state.Bytes())
		damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
		if l, err := decode(watched.config, watched.schema, bytes.NewReader(damaged), int64(len(damaged))); err == nil {
			_, err = l.(*forecaster).Forecast(&none, false, accrete.Query{Steps: 2, Level: 0.9})
			rig.Must(t, err)
			opened++
		}
	}
	rig.Want(t, "some open and some do not", opened > 0 && opened < 150, true)
}
