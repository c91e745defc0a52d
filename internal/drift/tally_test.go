package drift

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// The values are those of SciPy's chi2_contingency, without its correction.
func TestStatisticsAgreeWithSciPy(t *testing.T) {
	g := gap{after: share{30, 50}, before: share{120, 400}}
	if got := 2 * g.evidence(); math.Abs(got-16.870143120491) > 1e-9 {
		t.Errorf("G is %v", got)
	}
	if got, freedom := pearson([]int32{10, 0, 25, 15}, &counts{20, 0, 20, 60}, 50, 100); math.Abs(got-16.0) > 1e-9 ||
		freedom != 2 {
		t.Errorf("chi-square is %v on %v degrees of freedom", got, freedom)
	}
}

func TestTheWidestGapIsThatOfAnyRange(t *testing.T) {
	random, ordered := rand.New(rand.NewPCG(1, 1)), newTally(mostBins, true)
	for range 200 {
		var a, b counts
		for bin := range a {
			a[bin], b[bin] = random.Int32N(9), random.Int32N(90)
		}
		got, widest := ordered.compare(&a, &b), 0.0
		for from := range mostBins {
			for to := from; to <= mostBins; to++ {
				g := got.within(from, to, &a, &b, cellsOf(&a), cellsOf(&b))
				widest = max(widest, g.size())
			}
		}
		if math.Abs(got.size()-widest) > 1e-12 {
			t.Fatalf("%v and %v have a gap of %v; want %v", a, b, got.size(), widest)
		}
	}
}

func TestCodesKeepTheOrderOfNumbers(t *testing.T) {
	numbers := []float64{-1e100, -3, -1e-30, math.Copysign(0, -1), 1e-30, 0.5, 7, 1e100}
	codes := make([]code, len(numbers))
	for i, v := range numbers {
		codes[i] = codeOf(v)
	}
	if !slices.IsSorted(codes) || !codes[0].isValue() || codes[3] != 0 || codes[1].number() != -3 {
		t.Errorf("the codes are %v", codes)
	}
	bins := cut(slices.Clone(codes), true)
	for _, c := range codes {
		if want, _ := slices.BinarySearch(bins.edges[:], c); bins.bin(c) != want {
			t.Errorf("%v is in bin %d; want %d", c.number(), bins.bin(c), want)
		}
	}
}
