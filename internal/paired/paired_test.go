package paired

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

// records gives the second model so much more loss, on rows whose differences come in runs.
func records(seed uint64, rows int, gap, noise float64) (a, b Record) {
	random, drift := rand.New(rand.NewPCG(seed, 0)), 0.0
	for row := range uint64(rows) {
		hardness := 10 * random.ExpFloat64()
		drift = 0.8*drift + noise*random.NormFloat64()
		a.Add(row, time.Time{}, hardness, 1)
		b.Add(row, time.Time{}, hardness+gap+drift, 1)
	}
	return a, b
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		rows       int
		gap, noise float64
		want       Verdict
	}{
		{20, 5, 0, TooEarly},
		{400, 0.3, 0.1, Different}, // which the rows' own spread would hide from an unpaired test
		{400, 0, 0.1, TooEarly},
		{4000, 0, 0.1, NoDifference},
		{4000, 0, 2, TooEarly},
	} {
		if got := Test(records(1, c.rows, c.gap, c.noise)); got.Verdict != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestChanceSeldomMakesADifference(t *testing.T) {
	different := 0
	for seed := range uint64(300) {
		if Test(records(seed, 1000, 0, 1)).Verdict == Different {
			different++
		}
	}
	if different > 2 { // a test that took the rows as independent would find about 80
		t.Errorf("%d of 300 pairs of equal models differ", different)
	}
}

// The runs' differences are 0 to 19, whose standard error is √(35/20). Tables give t = 3.8834.
func TestTheMarginIsStudents(t *testing.T) {
	var a, b Record
	for row := range uint64(400) {
		a.Add(row, time.Time{}, float64(row/20), 1)
		b.Add(row, time.Time{}, 0, 1)
		b.Add(1000+row, time.Time{}, 99, 1) // which the first never had
	}
	if got := Test(a, b); got.Difference != 9.5 || math.Abs(got.Margin-3.8834*math.Sqrt(35./20)) > 1e-3 {
		t.Errorf("got %v ± %v", got.Difference, got.Margin)
	}
}
