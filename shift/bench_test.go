package shift

import (
	"math"
	"math/rand/v2"
	"testing"
)

func BenchmarkTest(b *testing.B) {
	for _, c := range []struct {
		name          string
		rows, columns int
		level         float64
	}{
		{"64 and 64", 64, 8, 0},
		{"64 and 64 at level 0.01", 64, 8, 0.01},
		{"64 and 64 of 500 columns", 64, 500, 0},
		{"100 and 100", 100, 8, 0},
		{"500 and 500", 500, 8, 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			// Fresh pairs, since how soon the test stops depends on the rows.
			random, pool := seeded(1), draw(seeded(2), 8*c.rows, c.columns, unchanged)
			b.ReportAllocs()
			for b.Loop() {
				rows := pool[random.IntN(6*c.rows):]
				mustTest(b, rows[:c.rows], rows[c.rows:2*c.rows], Options{Level: c.level})
			}
		})
	}
}

// Every alternative after "scale" keeps each column's mean and variance.
var alternatives = []struct {
	name    string
	columns int
	apply   change
}{
	{"none", 2, unchanged},
	{"mean", 2, moved(0.5)},
	{"mean among 20", 20, moved(0.8)},
	{"scale", 2, scaled(1.4)},
	{"correlation", 2, func(_ *rand.Rand, row []float64) { row[1] = 0.8*row[0] + 0.6*row[1] }},
	{"cross", 2, func(_ *rand.Rand, row []float64) { row[1] = math.Copysign(row[0], row[1]) }},
	{"ring", 2, func(random *rand.Rand, row []float64) { scaled(math.Sqrt2/math.Hypot(row[0], row[1]))(random, row) }},
	{"mixture", 2, func(random *rand.Rand, row []float64) {
		row[0] = math.Copysign(0.96, random.NormFloat64()) + 0.28*row[0]
	}},
}

// BenchmarkPower reports the share of 1,000 trials on 64 + 64 rows that reject
// at the 5% level.
func BenchmarkPower(b *testing.B) {
	for _, c := range alternatives {
		b.Run(c.name, func(b *testing.B) {
			var rates rejections
			for b.Loop() {
				rates = rejectionsOver(b, 1000, Options{}, func(random *rand.Rand) (_, _ [][]float64) {
					return draw(random, 64, c.columns, unchanged), draw(random, 64, c.columns, c.apply)
				})
			}
			reportRejections(b, rates)
		})
	}
}

// BenchmarkAutocorrelated reports the false alarms between two stretches of an
// unchanging series in which each row has correlation 0.9 with the last.
func BenchmarkAutocorrelated(b *testing.B) {
	series := func(random *rand.Rand) [][]float64 {
		rows := draw(random, 64, 2, unchanged)
		for i := 1; i < len(rows); i++ {
			for j, last := range rows[i-1] {
				rows[i][j] = 0.9*last + math.Sqrt(1-0.9*0.9)*rows[i][j]
			}
		}
		return rows
	}
	var rates rejections
	for b.Loop() {
		rates = rejectionsOver(b, 1000, Options{}, func(random *rand.Rand) (_, _ [][]float64) {
			return series(random), series(random)
		})
	}
	reportRejections(b, rates)
}

func reportRejections(b *testing.B, rates rejections) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*rates.multiscale, "%multiscale")
	b.ReportMetric(100*rates.global, "%global")
	b.ReportMetric(100*rates.column, "%column")
}
