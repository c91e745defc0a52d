package histtree

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/accrete/internal/modeltest"
)

// A sample is rows with a bin, a residual and a curvature each.
type sample []struct {
	bin                 int
	residual, curvature float64
}

func randomSample(r *rand.Rand, usedBins int, blanks bool) (s sample, h histogram, all Total) {
	s = make(sample, 60+r.IntN(200))
	for i := range s {
		row := &s[i]
		row.bin, row.residual, row.curvature = r.IntN(usedBins), float64(r.IntN(2001)-1000), float64(100+r.IntN(900))
		if blanks && r.IntN(5) == 0 {
			row.bin = missingBin
		}
		h[row.bin] += Pack(row.residual, row.curvature)
		all += Pack(row.residual, row.curvature)
	}
	return s, h, all
}

// score is that of sending some bins right, or 0 if a side is too small.
func (s sample) score(right uint64, l2 float64) (score float64) {
	var sides [2]struct{ rows, residual, curvature float64 }
	for _, row := range s {
		side := &sides[right>>row.bin&1]
		side.rows, side.residual, side.curvature = side.rows+1, side.residual+row.residual, side.curvature+row.curvature
	}
	for _, side := range sides {
		if side.rows < leastLeafRows {
			return 0
		}
		score += side.residual * side.residual / (side.curvature + l2)
	}
	return score
}

func TestNumbersAreCutAtTheBestEdge(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for trial := range 200 {
		used := 2 + r.IntN(missingBin-1)
		s, h, all := randomSample(r, used, trial%2 == 0)
		best := 0.0
		for edge := 1; edge <= used; edge++ {
			right := ^uint64(0) << edge
			best = max(best, s.score(right, 500), s.score(right&^(1<<missingBin), 500))
		}
		got := h.cutNumber(used, all, 500)
		modeltest.Near(t, "the score found", got.gain, best, 1e-9*best)
		modeltest.Near(t, "the score of its Bins", s.score(got.right, 500), best, 1e-9*best)
	}
}

// Ordering categories by their means finds the best of all sets (Fisher 1958).
func TestCategoriesAreCutIntoTheBestSets(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	for range 100 {
		const categories = 5
		s, h, all := randomSample(r, categories, false)
		best := 0.0
		for right := range uint64(1 << categories) {
			best = max(best, s.score(right, 0))
		}
		modeltest.Near(t, "the score", s.score(h.cutCategories(categories, all, 0, 0).right, 0), best, 1e-9*best)
	}
}

func TestBinsKeepTheOrderOfValues(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	for _, distinct := range []int{2, 40, 63, 200, 10_000} {
		values := make([]float32, 3000)
		for i := range values {
			values[i] = float32(math.Exp(float64(r.IntN(distinct)) * 20 / float64(distinct)))
		}
		b := BinNumbers(values)
		slices.Sort(values)
		values = append([]float32{float32(math.NaN())}, values...)
		cells := make([]uint8, len(values))
		b.OfAll(cells, values)
		if !slices.EqualFunc(cells, values, func(cell uint8, v float32) bool { return cell == b.Of(v) }) {
			t.Errorf("%d values have other bins together than alone", distinct)
		}
		cells = cells[1:]
		if !slices.IsSorted(cells) || Coarse(slices.Max(cells), Fineness-1) >= missingBin {
			t.Errorf("%d values are out of order, or count as missing", distinct)
		}
		if got := len(slices.Compact(cells)); got < min(distinct, fineEdges) {
			t.Errorf("%d values have only %d Bins", distinct, got)
		}
	}
}

func TestKernelsMatchTheirTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 0))
	for n := range 200 {
		used := 1 + n%missingBin
		_, h, all := randomSample(r, used, false)
		_, less, extra := randomSample(r, used, false)
		left := extra * Total(n%2)
		last, bestLeft, score := h.scan(used, left, all+left, 500)
		_, wantLeft, wantScore := h.scanGo(used, left, all+left, 500)
		for _, sum := range h[:last+1] {
			left += sum
		}
		if modeltest.Near(t, "the score", score, wantScore, 1e-12*wantScore); bestLeft != wantLeft ||
			score > 0 && left != bestLeft {
			t.Errorf("the left of %d bins has %x up to bin %d; want %x", used, bestLeft, last, wantLeft)
		}

		got, want := []histogram{h, less}, []histogram{h, less}
		subtract(got, []histogram{less, h})
		if subtractGo(want, []histogram{less, h}); !slices.Equal(got, want) {
			t.Error("the differences differ")
		}
	}
}

func TestPartitionKeepsEachSideInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 0))
	for n := range 70 {
		g, right := Grower{Offset: uint8(n % Fineness)}, r.Uint64()
		rows, cells := make([]int32, n), make([]uint8, n)
		var sides [2][]int32
		for i, row := range r.Perm(n) {
			rows[i], cells[row] = int32(row), uint8(r.IntN(fineMissing+1))
			side := &sides[right>>Coarse(cells[row], g.Offset)&1]
			*side = append(*side, int32(row))
		}
		lefts := g.partition(rows, cells, right)
		if !slices.Equal(rows[:lefts], sides[0]) || !slices.Equal(rows[lefts:], sides[1]) {
			t.Errorf("got %v and %v; want %v", rows[:lefts], rows[lefts:], sides)
		}
	}
}
