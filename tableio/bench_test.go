package tableio

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"example.com/accrete/internal/cell"
)

// numericCSV returns 50,000 rows of 10 numbers with the given decimals.
func numericCSV(decimals int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	data := []byte("a,b,c,d,e,f,g,h,i,j\n")
	for range 50_000 {
		for range 10 {
			data = append(strconv.AppendFloat(data, 10*random.NormFloat64(), 'f', decimals, 64), ',')
		}
		data[len(data)-1] = '\n'
	}
	return data
}

func sumWithReader(b *testing.B, data []byte) (sum float64) {
	r := NewReader(bytes.NewReader(data), "in", Options{})
	for {
		t, err := r.Next(b.Context())
		if errors.Is(err, io.EOF) {
			return sum
		}
		check(b, err)
		for _, c := range t.Columns {
			for _, s := range c.Text {
				v, _, _ := cell.Number(cell.Trim(s), false)
				sum += v
			}
		}
	}
}

func sumWithEncodingCSV(b *testing.B, data []byte) (sum float64) {
	r := csv.NewReader(bytes.NewReader(data))
	r.ReuseRecord = true
	for {
		record, err := r.Read()
		if errors.Is(err, io.EOF) {
			return sum
		}
		if err != nil {
			b.Fatal(err)
		}
		for _, s := range record {
			v, _ := strconv.ParseFloat(s, 64) // 0 in the header
			sum += v
		}
	}
}

// BenchmarkCSV times text to numbers. It takes turns with encoding/csv and
// ParseFloat, so that both meet the same load, and reports how many times
// faster than they it is.
func BenchmarkCSV(b *testing.B) {
	for name, decimals := range map[string]int{"short": 4, "full": -1} {
		b.Run(name, func(b *testing.B) {
			data := numericCSV(decimals)
			var theirs time.Duration
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				got := sumWithReader(b, data)
				b.StopTimer()
				start := time.Now()
				want := sumWithEncodingCSV(b, data)
				theirs += time.Since(start)
				if gap := got - want; gap*gap > 1e-12 {
					b.Fatalf("the sum is %v, want %v", got, want)
				}
				b.StartTimer()
			}
			b.ReportMetric(theirs.Seconds()/b.Elapsed().Seconds(), "x-encoding/csv")
		})
	}
}
