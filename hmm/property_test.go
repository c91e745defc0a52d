package hmm_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"example.com/accrete"
)

// Whatever is learned, dropped and merged, a model reloads and answers soundly.
func TestAnyHistoryLeavesAWorkingModel(t *testing.T) {
	odd := []float64{math.NaN(), 0, 1e100, -1e100, 1e-200, 1}
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		params := accrete.Params{"window": 64, "max_states": 1 + random.IntN(5), "stickiness": 100 * random.IntN(2)}
		table := func() *accrete.Table {
			p, share := plant{3, 1 + random.IntN(3), 10, 5, true, random.Uint64()}, math.Pow(random.Float64(), 2)
			return edited(p.rows(1+random.IntN(1<<random.IntN(8)), random.Uint64N(3)), func(_, _ int, v float64) float64 {
				if random.Float64() < share {
					return odd[random.IntN(len(odd))]
				}
				return v
			})
		}
		m := learn(params, table())
		for range 5 {
			switch random.IntN(4) {
			case 0:
				m = must(m.WithoutRows())
			case 1:
				m = merged(m, learn(params, table()))
			default:
				must(0, m.Learn(table()))
			}
			m = must(m.Clone())
			n := states(m)
			for _, anomaly := range must(m.Predict(table())).Anomaly {
				if n > params["max_states"].(int) || n > 0 && !(anomaly >= 0 && anomaly < math.Inf(1)) {
					t.Fatalf("with %d states, an anomaly is %v", n, anomaly)
				}
			}
		}
	})
}
