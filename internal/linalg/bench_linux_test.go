package linalg

import (
	"math"
	"testing"

	"golang.org/x/sys/unix"
)

// BenchmarkBestCPUTime reports the least CPU time of one call on one thread, which
// other load on the machine disturbs least. bench/linalg.py reads it.
func BenchmarkBestCPUTime(b *testing.B) {
	for _, r := range routines(512) {
		b.Run(r.name, func(b *testing.B) {
			useThreads(b, 1)
			out, best := r.input.Clone(), int64(math.MaxInt64)
			for b.Loop() {
				copyRows(out, r.input)
				before := cpuNanoseconds(b)
				r.run(out)
				best = min(best, cpuNanoseconds(b)-before)
			}
			b.ReportMetric(float64(best), "best-cpu-ns")
		})
	}
}

func cpuNanoseconds(b *testing.B) int64 {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now); err != nil {
		b.Fatal(err)
	}
	return now.Nano()
}
