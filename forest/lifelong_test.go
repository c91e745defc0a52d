package forest_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/accrete"
)

func with(seed uint64, name string, value any) accrete.Spec {
	return accrete.Spec{Seed: seed, Params: accrete.Params{name: value}}
}

func TestReturningConceptIsRemembered(t *testing.T) {
	slow(t)
	scores := means(3, func(seed uint64) []float64 {
		stream := generate("recurring", 9000, seed)
		m := learn(accrete.Spec{Seed: seed}, stream.Slice(0, 0))
		cold := running(m, stream.Slice(0, 300))
		back := running(teach(m, stream.Slice(300, 6000)), stream.Slice(6000, 6300))
		changed, returned := events(m, "new setting"), events(m, "setting returned")
		if len(changed) != 1 || len(returned) != 1 || math.Abs(changed[0]-3000) > 100 || math.Abs(returned[0]-6000) > 100 {
			t.Errorf("seed %d: changes noticed at %v and returns at %v, want 3000 and 6000", seed, changed, returned)
		}
		return []float64{cold, back}
	})
	t.Logf("first 300 rows: %.1f from cold, %.1f on return", scores[0], scores[1])
	atLeast(t, "points gained on return", scores[1]-scores[0], 5)
}

func TestFarHorizonFollowsAConceptChange(t *testing.T) {
	slow(t)
	stream := generate("recurring", 12000, 1)
	atLeast(t, "accuracy 1,000 rows after the change", accuracy(learn(accrete.Spec{}, stream.Slice(0, 5000)), stream.Slice(5000, 8000)), 82)
}

func TestUnlabelledRowsFindClusters(t *testing.T) {
	slow(t)
	errors := means(20, func(seed uint64) []float64 {
		stream, test := unlabel(generate("xor", 5020, seed), func(row int) bool { return row%251 == 0 }), generate("xor", 1000, 100+seed)
		return []float64{
			100 - accuracy(learn(with(seed, "unlabelled", false), stream), test),
			100 - accuracy(learn(with(seed, "unlabelled", true), stream), test),
		}
	})
	t.Logf("error with 20 labels: %.1f, and with 5,000 unlabelled rows: %.1f", errors[0], errors[1])
	atMost(t, "share of the error left", errors[1]/errors[0], 0.8)
}

func TestShiftIsNoticed(t *testing.T) {
	slow(t)
	stream := generate("sensor", 10000, 1)
	for name, after := range map[string]*accrete.Table{"labelled": stream.Slice(5000, 10000), "unlabelled": unlabel(stream.Slice(5000, 10000), never)} {
		if rows := events(learn(accrete.Spec{}, stream.Slice(0, 5000), after), "shift"); len(rows) != 1 || rows[0] < 5000 || rows[0] > 7100 {
			t.Errorf("%s: shifts noticed at %v, want one within 2,048 rows of 5000", name, rows)
		}
	}
}

func TestOldAndNewTreesBeatEitherAlone(t *testing.T) {
	slow(t)
	for name, change := range map[string]int{"with a shift": 4000, "without": 2500} {
		for _, rows := range []int{100, 500} {
			scores := means(3, func(seed uint64) []float64 {
				stream, spec := generate("sensor", 8000, seed), accrete.Spec{Seed: seed}
				fresh, test := stream.Slice(change, change+rows), stream.Slice(change+500, change+1500)
				m := learn(spec, stream.Slice(change-2500, change))
				return []float64{accuracy(m, test), accuracy(learn(spec, fresh), test), accuracy(teach(m, fresh), test)}
			})
			what := fmt.Sprintf("%s, %d new rows: old %.1f, new %.1f, both %.1f; margin", name, rows, scores[0], scores[1], scores[2])
			// Three tests of 1,000 rows cannot tell scores closer than this apart.
			atLeast(t, what, scores[2]-max(scores[0], scores[1]), -0.5)
		}
	}
}

func TestAdaptationWithoutLabels(t *testing.T) {
	slow(t)
	scores := means(3, func(seed uint64) []float64 {
		stream := generate("sensor", 8000, seed)
		m := learn(with(seed, "adapt", true), stream.Slice(0, 3000))
		before, test := accuracy(m, stream.Slice(3000, 4000)), stream.Slice(7000, 8000)
		stale, steady := accuracy(m, test), accuracy(teach(m, unlabel(generate("sensor", 4000, 100+seed).Slice(0, 2000), never)), stream.Slice(3000, 4000))
		return []float64{before, stale, steady, accuracy(teach(m, unlabel(stream.Slice(4000, 6000), never)), test)}
	})
	t.Logf("before the change %.1f, after it %.1f, adapted %.1f", scores[0], scores[1], scores[3])
	atMost(t, "points lost by adapting to no change", scores[0]-scores[2], 0.5)
	atLeast(t, "share of the loss recovered", (scores[3]-scores[1])/(scores[0]-scores[1]), 0.5)
}

// gain returns the held-out accuracy with one value of a parameter, less that with another.
func gain(t *testing.T, seeds int, train, test *accrete.Table, name string, from, to any) float64 {
	t.Helper()
	scores := means(seeds, func(seed uint64) []float64 {
		return []float64{accuracy(learn(with(seed, name, from), train), test), accuracy(learn(with(seed, name, to), train), test)}
	})
	t.Logf("%s %q: %.1f, %q: %.1f", name, fmt.Sprint(from), scores[0], fmt.Sprint(to), scores[1])
	return scores[1] - scores[0]
}

func TestPatchesBeatPlainSplitsOnSequences(t *testing.T) {
	slow(t)
	train, test := holdOut(generate("patterns", 3000, 1), 2000)
	atLeast(t, "points gained", gain(t, 2, train, test, "groups", "", "series=t0..t39:sequence"), 3)
}

func TestPatchesBeatPlainSplitsOnImages(t *testing.T) {
	slow(t)
	images := public(t, "fashion14")
	atLeast(t, "points gained", gain(t, 2, images.Slice(0, 1000), images.Slice(5000, 10000), "groups", "", "image=p0..p195:14x14"), 0.1)
}

func TestPosteriorsFindUsefulColumns(t *testing.T) {
	slow(t)
	train, test := holdOut(generate("needle", 3000, 1), 1500)
	atLeast(t, "points gained", gain(t, 1, train, test, "posteriors", false, true), 1)

	useful := 0
	for _, name := range learn(accrete.Spec{}, train).Tables()["importance"].Column("column").Text[:10] {
		if strings.HasSuffix(name, "25") || strings.HasSuffix(name, "75") {
			useful++
		}
	}
	atLeast(t, "useful columns among the ten most important", float64(useful), 8)
}

func TestAbsentModality(t *testing.T) {
	slow(t)
	train, test := holdOut(public(t, "letter").Slice(0, 5000), 2000)
	var halves [2][]string
	for i, c := range train.Columns[:16] {
		halves[i/8] = append(halves[i/8], c.Name)
	}
	both := learn(with(0, "groups", "a="+strings.Join(halves[0], ",")+";b="+strings.Join(halves[1], ",")), train)
	ungrouped := learn(accrete.Spec{}, train)
	for _, absent := range halves {
		drop := func(name string) bool { return slices.Contains(absent, name) }
		rest := without(test, drop)
		alone, grouped := accuracy(learn(accrete.Spec{}, without(train, drop)), rest), accuracy(both, rest)
		t.Logf("trained on the other half alone %.1f, with groups %.1f, without %.1f", alone, grouped, accuracy(ungrouped, rest))
		atMost(t, "points lost", alone-grouped, 2)
	}
}
