package forest_test

import (
	"testing"

	"example.com/accrete"
)

// BenchmarkLearn predicts and learns one row per operation, in tables of 1,000, once
// the reservoir is full.
func BenchmarkLearn(b *testing.B) {
	const tableRows, warmTables = 1000, 60
	for _, name := range []string{"hyperplane", "friedman"} {
		stream := generate(name, 200*tableRows, 1)
		var tables []*accrete.Table
		for from := 0; from < stream.Len(); from += tableRows {
			tables = append(tables, stream.Slice(from, from+tableRows))
		}
		for _, preset := range []string{"default", "fast"} {
			b.Run(name+"/"+preset, func(b *testing.B) {
				m := learn(with(0, "preset", preset), tables[:warmTables]...)
				b.ReportAllocs()
				for row := 0; b.Loop(); row++ {
					if row%tableRows == 0 {
						teach(m, tables[(warmTables+row/tableRows)%len(tables)])
					}
				}
				b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "rows/s")
			})
		}
	}
}

func BenchmarkPredict(b *testing.B) {
	train, test := holdOut(generate("hyperplane", 21000, 1), 1000)
	m := learn(accrete.Spec{}, train)
	for b.Loop() {
		must(m.Predict(test))
	}
	b.ReportMetric(float64(b.N*test.Len())/b.Elapsed().Seconds(), "rows/s")
}
