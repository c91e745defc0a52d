package contrast

import (
	"math"
	"testing"

	"example.com/accrete"
)

func TestReservoirIsUniformAndBounded(t *testing.T) {
	const rows, size, trials = 40, 10, 2000
	table := &accrete.Table{Columns: []accrete.Column{{Name: "x", Numbers: make([]float64, rows)}}}
	var chosen [rows]float64
	for seed := range uint64(trials) {
		r := newReservoir("", size, seed)
		for from := 0; from < rows; from += 8 {
			r.add(table.Slice(from, from+8))
		}
		if len(r.rows) != size {
			t.Fatalf("holds %d rows, want %d", len(r.rows), size)
		}
		for _, row := range r.rows {
			chosen[row.number-1]++
		}
	}
	const share = float64(size) / rows
	for row, times := range chosen {
		if math.Abs(times-trials*share) > 4*math.Sqrt(trials*share*(1-share)) {
			t.Errorf("row %d was chosen %v times in %d, want about %v", row+1, times, trials, trials*share)
		}
	}
}
