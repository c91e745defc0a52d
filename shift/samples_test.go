package shift

import (
	"math"
	"math/rand/v2"
	"testing"
)

// A change turns a row of independent standard normal cells into another.
type change func(random *rand.Rand, row []float64)

func unchanged(*rand.Rand, []float64) {}

func moved(by float64) change {
	return func(_ *rand.Rand, row []float64) { row[0] += by }
}

func scaled(by float64) change {
	return func(_ *rand.Rand, row []float64) {
		for j := range row {
			row[j] *= by
		}
	}
}

func rounded(_ *rand.Rand, row []float64) {
	for j, v := range row {
		row[j] = math.Round(v)
	}
}

func blanked(share float64) change {
	return func(random *rand.Rand, row []float64) {
		if random.Float64() < share {
			row[0] = math.NaN()
		}
	}
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func draw(random *rand.Rand, rows, columns int, apply change) [][]float64 {
	sample := make([][]float64, rows)
	for i := range sample {
		sample[i] = make([]float64, columns)
		for j := range sample[i] {
			sample[i][j] = random.NormFloat64()
		}
		apply(random, sample[i])
	}
	return sample
}

func mustTest(tb testing.TB, a, b [][]float64, opts Options) Result {
	tb.Helper()
	r, err := Test(a, b, opts)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

// rejections holds the share of trials in which each p-value is at most 0.05.
type rejections struct{ multiscale, global, column float64 }

func rejectionsOver(tb testing.TB, trials int, opts Options, samples func(*rand.Rand) (a, b [][]float64)) rejections {
	share := func(p float64) float64 {
		if p <= 0.05 {
			return 1 / float64(trials)
		}
		return 0
	}
	var rates rejections
	for trial := range uint64(trials) {
		opts.Seed = trial
		a, b := samples(seeded(trial))
		r := mustTest(tb, a, b, opts)
		rates.multiscale += share(r.PValue)
		rates.global += share(r.GlobalPValue)
		rates.column += share(r.Columns[0].PValue)
	}
	return rates
}
