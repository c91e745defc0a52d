package mixture

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
)

// Plain k-means would cut these two needles across, as they are much longer than they are apart.
func TestASketchIsDividedInTheMetricWithinGroups(t *testing.T) {
	const groups = 40
	random := rand.New(rand.NewPCG(1, 2))
	l := &learner{settings: settings{budget: 1 << 28}}
	l.dimensions = layout{{Slot: onehot.Number(0)}, {Slot: onehot.Number(1)}}
	needle := func(side int) []float64 {
		along := 10 * random.NormFloat64()
		return []float64{along, along + float64(side) + random.NormFloat64()/10}
	}
	drawn := func(row func(int) []float64) sample {
		cells := slices.Concat(linalg.Tabulate(groups, row)...)
		return sample{linalg.Of(groups, 2, cells), slices.Repeat([]float64{1}, groups)}
	}
	s := &sketch{
		groups: drawn(func(i int) []float64 { return needle(i%2*6 - 3) }),
		within: summarise(drawn(func(int) []float64 { return needle(0) }), 400, 2, nil, nil),
	}
	gaps := linalg.Map(l.divideSketch(s, 2, 400, random), func(c *cluster) float64 { return c.mean[1] - c.mean[0] })
	if len(gaps) != 2 || !(math.Abs(gaps[0]-gaps[1]) > 5.8) {
		t.Errorf("the clusters lie at %v across the needles; want -3 and 3", gaps)
	}
}

func TestNoGroupIsSmall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := leastGroupRows; n < 200; n += 13 {
		groups := group(linalg.Normals(n, 3, random), random)
		sizes := linalg.Map(groups, func(g []int) int { return len(g) })
		if slices.Min(sizes) < leastGroupRows || len(slices.Concat(groups...)) != n {
			t.Errorf("%d rows make groups of %v", n, sizes)
		}
	}
}
