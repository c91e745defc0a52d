package features

import (
	"math"
	"slices"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
)

// A detector scores rows as [empirical.Detector] does.
type detector interface {
	Score(x []float64) float64
	Deviations(x []float64) []float64
}

// A judge is a detector, and the form in which it takes rows: the first so many dimensions,
// and then their others.
type judge struct {
	detector
	layout  *layout
	width   int
	others  others
	ignored []int32
}

func (l *learner) judge(d *dictionary, s *accrete.Schema, horizon accrete.Horizon) *judge {
	j := &judge{layout: &l.layout, width: len(l.layout.Dimensions)}
	if l.wellSampled() {
		j.width = l.sample.width
	}
	j.others = l.layout.others(j.width)
	for place, slot := range l.layout.Dimensions[:j.width] {
		if tellsTime(&s.Inputs()[slot.Input]) {
			j.ignored = append(j.ignored, int32(place))
		}
	}
	if j.detector = (modelDetector{d, j.others, l.learned}); l.wellSampled() {
		j.detector = l.detector(j, horizon)
	}
	return j
}

// tellsTime is true of a time's hour, weekday and month, by which every new month would be an
// anomaly. It is false of the gap between two dates.
func tellsTime(in *accrete.Input) bool {
	return in.Name != in.Column && !strings.HasPrefix(in.Name, in.Column+".days_after_")
}

func (j *judge) form(x []float64) []float64 {
	x = j.others.extend(x[:j.width])
	for _, place := range j.ignored {
		x[place] = blank
	}
	return x
}

// read returns row i of b, in which a category that the model has never seen is no blank.
func (j *judge) read(b *accrete.Batch, i int) []float64 {
	row, x := slices.Clone(b.Row(i)), make([]float64, len(j.layout.Dimensions))
	if _, unsampled := j.detector.(modelDetector); unsampled {
		// Nothing says how usual the known categories without a dimension are.
		for s := range j.layout.Lacking(b.Row(i), b.Schema().Inputs(), math.MaxInt32) {
			row[s.Input] = blank
		}
	}
	for _, input := range b.Unseen(i) {
		row[input] = math.MaxInt32 // no category
	}
	j.layout.spread(x, row)
	return j.form(x)
}

// input returns the input that a place in such a row comes from.
func (j *judge) input(place int) int {
	if place >= j.width {
		place = j.others[place-j.width][0]
	}
	return j.layout.Dimensions[place].Input
}

// others lists the dimensions of each categorical input.
type others [][]int

// others covers the first so many dimensions.
func (l *layout) others(width int) (all others) {
	places := map[int]int{}
	for j, d := range l.Dimensions[:width] {
		if d.Numeric() {
			continue
		}
		if _, ok := places[d.Input]; !ok {
			places[d.Input], all = len(all), append(all, nil)
		}
		all[places[d.Input]] = append(all[places[d.Input]], j)
	}
	return all
}

// extend returns x and then, for each categorical input, 1 if it has none of its categories.
func (o others) extend(x []float64) []float64 {
	return slices.Concat(x, linalg.Map(o, func(dimensions []int) float64 {
		other := 1.0
		for _, j := range dimensions {
			other -= x[j]
		}
		return other
	}))
}

// A modelDetector serves while there is no sample. It takes a row's squared residuals and
// amounts to add up to a χ² variable, as they do in factor analysis.
type modelDetector struct {
	*dictionary
	others others
	rows   int64
}

func (m modelDetector) Score(x []float64) float64 {
	residuals, amounts := m.fit(x)
	cells := 0.0
	for j, gain := range m.gain {
		if gain > 0 && !math.IsNaN(x[j]) {
			cells++
		}
	}
	rarity := chiSquareRarity(squaredNorm(residuals)+squaredNorm(amounts), max(cells, 1))
	// A few rows cannot show that anything is much rarer than one in so many.
	shown := math.Log10(float64(m.rows + 1))
	return min(rarity, shown) + math.Log1p(max(rarity-shown, 0))
}

func (m modelDetector) Deviations(x []float64) []float64 {
	residuals, _ := m.fit(x)
	return residuals
}

func (m modelDetector) fit(x []float64) (residuals, amounts []float64) {
	width := len(m.gain)
	residuals, amounts = make([]float64, len(x)), m.amounts(x[:width])
	missing := m.centre(residuals[:width], x[:width])
	linalg.MulVec(residuals[:width], -1, m.parts, transposed, amounts, 1)
	zeroAt(residuals, missing)
	departure := math.Sqrt(float64(m.rows)) // the sds by which a lone one from a constant lies out
	for j, gain := range m.gain {
		if gain == 0 && math.Abs(x[j]-m.origin[j]) > 0 {
			residuals[j] = departure
		}
	}
	for at, dimensions := range m.others {
		if x[width+at] > 0 && len(dimensions) < onehot.FreeCategories {
			residuals[width+at] = departure
		}
	}
	return residuals, amounts
}

// chiSquareRarity returns −log₁₀ of the chance that a χ² variable exceeds v, by Wilson and
// Hilferty's approximation.
func chiSquareRarity(v, freedom float64) float64 {
	const underflow = 30 // in sds; beyond it, the normal tail's leading term serves
	variance := 2 / (9 * freedom)
	z := (math.Cbrt(v/freedom) - 1 + variance) / math.Sqrt(variance)
	near := min(z, underflow)
	return math.Log10(2/math.Erfc(near/math.Sqrt2)) + (z*z-near*near)/2/math.Ln10
}
