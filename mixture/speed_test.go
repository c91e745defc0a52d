package mixture_test

import (
	"fmt"
	"testing"

	"example.com/accrete"
)

// BenchmarkSteadyStream learns rows of clusters that are already known.
func BenchmarkSteadyStream(b *testing.B) {
	for _, width := range []int{2, 10, 100} {
		b.Run(fmt.Sprint(width, " columns"), func(b *testing.B) {
			d := round(8, width, 10, 1).stretched(5, false).rows(50000, 1)
			m := learn(b, accrete.Spec{}, d.Table)
			for b.Loop() {
				must(b, m.Learn(d.Table))
			}
			b.ReportMetric(float64(b.N*d.Len())/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
