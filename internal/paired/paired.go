// Package paired tells which of two models predicts better, from their losses on the same rows.
package paired

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/accrete/internal/codec"
)

const (
	// A record has about so many of the latest rows, which is a few dozen of a class as rare as fraud.
	keptRows = 20_000

	// No verdict rests on fewer rows, and none that the models are alike on fewer than settledRows.
	leastRows, settledRows = 200, 1000

	// Neighbouring rows have related losses, so the test is on the means of so many runs of rows.
	runs = 20

	// People look again and again until they see a difference, so one look must seldom mislead.
	confidence = 0.999

	// Losses that surely differ by less than this share are alike.
	negligible = 0.02
)

// A Row is one that a model was scored on.
type Row struct {
	Key          uint64 // the same for every model
	Time         int64  // in seconds since 1970
	Loss, Weight float32
}

// A Record is a model's latest rows, oldest first. Adding to one leaves its copies as they were.
type Record []Row

// Add takes a row, unless it had no loss or no weight.
func (r *Record) Add(key uint64, at time.Time, loss, weight float64) {
	row := Row{key, at.Unix(), float32(loss), float32(weight)}
	if !(row.Loss <= math.MaxFloat32 && row.Weight > 0 && row.Weight <= math.MaxFloat32) {
		return
	}
	*r = append((*r)[max(0, len(*r)+1-keptRows):], row)
}

// Code encodes or decodes the record.
func (r *Record) Code(c *codec.Coder) {
	codec.Slice(c, (*[]Row)(r), func(row *Row) {
		c.Uint64(&row.Key)
		c.Int64(&row.Time)
		c.Float32(&row.Loss)
		c.Float32(&row.Weight)
	})
}

// A Verdict is what a test concludes.
type Verdict string

// The verdicts.
const (
	TooEarly     Verdict = "too early"
	NoDifference Verdict = "no difference"
	Different    Verdict = "different"
	Incomparable Verdict = "not comparable"
)

// A Result is the outcome of a test.
type Result struct {
	Verdict    Verdict    `json:"verdict" enum:"too early,no difference,different,not comparable"`
	Rows       int        `json:"rows" doc:"How many rows the test is on; both models were scored on each"`
	Losses     [2]float64 `json:"losses" doc:"The mean loss of each model on those rows; lower is better"`
	Difference float64    `json:"difference" doc:"The first loss less the second"`
	Margin     float64    `json:"margin" doc:"By which the difference may be off, with 99.9% confidence; 0 for few rows"`
	Curve      []Point    `json:"curve" doc:"The losses over all the rows that both have in memory, oldest first"`
}

// A Point is the mean losses on some rows.
type Point struct {
	Time   time.Time  `json:"time" doc:"When the last of them was scored"`
	Rows   int        `json:"rows" doc:"How many rows there are up to here"`
	Losses [2]float64 `json:"losses"`
}

type pair struct {
	Row
	other float32 // the second model's loss
}

// Test compares two models on the later half of the rows that both have, since one that joined
// late is at first worse than it will be. The rows have the first model's weights.
func Test(a, b Record) Result {
	pairs := join(a, b)
	r := Result{Verdict: TooEarly, Curve: curve(pairs)}
	pairs = pairs[max(0, min(len(pairs)/2, len(pairs)-settledRows)):]
	if r.Rows = len(pairs); r.Rows == 0 {
		return r
	}
	var weight float64
	r.Losses, weight = means(pairs)
	if r.Difference = r.Losses[0] - r.Losses[1]; r.Rows < leastRows {
		return r
	}
	residuals := make([]float64, runs) // of a ratio of sums, as the runs differ in weight
	for i := range residuals {
		losses, w := means(part(pairs, i, runs))
		residuals[i] = (losses[0] - losses[1] - r.Difference) * w / (weight / runs)
	}
	quantile := distuv.StudentsT{Sigma: 1, Nu: runs - 1}.Quantile((1 + confidence) / 2)
	r.Margin = quantile * stat.StdErr(stat.StdDev(residuals, nil), runs)
	switch gap := math.Abs(r.Difference); {
	case gap > r.Margin:
		r.Verdict = Different
	case r.Rows >= settledRows && gap+r.Margin <= negligible*slices.Max(r.Losses[:]):
		r.Verdict = NoDifference
	}
	return r
}

func join(a, b Record) (pairs []pair) {
	others := make(map[uint64]float32, len(b))
	for _, row := range b {
		others[row.Key] = row.Loss
	}
	for _, row := range a {
		if loss, ok := others[row.Key]; ok {
			pairs = append(pairs, pair{row, loss})
		}
	}
	return pairs
}

func part(pairs []pair, i, parts int) []pair {
	return pairs[i*len(pairs)/parts : (i+1)*len(pairs)/parts]
}

func means(pairs []pair) (losses [2]float64, weight float64) {
	for _, p := range pairs {
		w := float64(p.Weight)
		losses[0], losses[1], weight = losses[0]+w*float64(p.Loss), losses[1]+w*float64(p.other), weight+w
	}
	return [2]float64{losses[0] / weight, losses[1] / weight}, weight
}

func curve(pairs []pair) []Point {
	const mostPoints, leastPerPoint = 60, 50
	points, rows := make([]Point, min(mostPoints, (len(pairs)+leastPerPoint-1)/leastPerPoint)), 0
	for i := range points {
		some := part(pairs, i, len(points))
		rows += len(some)
		losses, _ := means(some)
		points[i] = Point{time.Unix(some[len(some)-1].Time, 0).UTC(), rows, losses}
	}
	return points
}
