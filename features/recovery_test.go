package features_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete"
	"example.com/accrete/internal/synthetic"
)

const noise = 0.5 // the default of synthetic.Planted

// eachFamily runs check for every family, or under -short for the default.
func eachFamily(t *testing.T, check func(t *testing.T, family string, params accrete.Params)) {
	for _, family := range families {
		if family == families[0] || !testing.Short() {
			t.Run(family, func(t *testing.T) { check(t, family, accrete.Params{"family": family}) })
		}
	}
}

func TestFindsPlantedFeatures(t *testing.T) {
	eachFamily(t, func(t *testing.T, family string, params accrete.Params) {
		for _, p := range []synthetic.Planted{synthetic.Blocks(), {Family: family}} {
			wantRecovery(t, learn(t, params, p.Table(2000, 1)), p.Components(), 0.99)
		}
	})
}

func TestFindsNothingInNoise(t *testing.T) {
	eachFamily(t, func(t *testing.T, _ string, params accrete.Params) {
		wantRecovery(t, learn(t, params, synthetic.Planted{Features: -1}.Table(2000, 1)), nil, 0)
	})
}

func TestNewFeaturesLeaveTheOldTheirIDsAndSigns(t *testing.T) {
	keepsIDsAndSigns(t, "gauss", nil)
}

func keepsIDsAndSigns(t *testing.T, family string, params accrete.Params) {
	few, more := synthetic.Planted{Features: 4, Family: family}, synthetic.Planted{Features: 8, Family: family}
	m := learn(t, params, few.Table(1500, 1))
	before := components(m)
	must(t, m.Learn(more.Table(500, 2)))
	wantRecovery(t, m, more.Components(), 0.95)
	after := components(m)
	for id, part := range before {
		if after[id] == nil || !(floats.Distance(after[id], part, 2) <= 0.2*floats.Norm(part, 2)) {
			t.Errorf("feature %d went from %.2f to %.2f", id, part, after[id])
		}
	}
}

func TestKeepsUnusedFeatures(t *testing.T) {
	keepsUnusedFeatures(t, "gauss", nil)
}

func keepsUnusedFeatures(t *testing.T, family string, params accrete.Params) {
	few, more := synthetic.Planted{Features: 2, Family: family}, synthetic.Planted{Features: 5, Family: family}
	m := learn(t, params, more.Table(1000, 1), few.Table(4000, 2))
	wantRecovery(t, m, more.Components(), 0.99)
	wantImputation(t, m, more)
}

// wantImputation tries the features alone, as the sample would make up for their faults.
func wantImputation(t *testing.T, m *accrete.Model, p synthetic.Planted) {
	t.Helper()
	unseen := p.Table(300, 77)
	if got := imputationError(t, rowFree(t, m), hidden(unseen), unseen) / noise; !(got <= 1.1) {
		t.Errorf("the error of imputation is %.3f times the noise", got)
	}
}

func TestLearnsThroughBlanks(t *testing.T) {
	learnsThroughBlanks(t, "gauss", nil)
}

func learnsThroughBlanks(t *testing.T, family string, params accrete.Params) {
	p := synthetic.Planted{Family: family}
	m := learn(t, params, hidden(p.Table(2000, 1)))
	wantRecovery(t, m, p.Components(), 0.99)
	wantImputation(t, m, p)
}

func TestOutliersAreScoredAndNotLearned(t *testing.T) {
	scoresOutliersWithoutLearningThem(t, "gauss", nil)
}

func scoresOutliersWithoutLearningThem(t *testing.T, family string, params accrete.Params) {
	p, random := synthetic.Planted{Features: 5, Family: family}, newRandom(1)
	odd := func(row int) bool { return row%100 == 5 }
	for _, spread := range []float64{1, 3, 100} {
		spoil := func(row, _ int, v float64) float64 {
			if odd(row) {
				v += spread * random.NormFloat64()
			}
			return v
		}
		learned, asked := edited(p.Table(1500, 1), spoil), edited(p.Table(500, 2), spoil)
		m := learn(t, params, learned)
		wantRecovery(t, m, p.Components(), 0.99)
		scores := scores(t, m, asked)
		for j, column := range asked.Columns { // heavy tails bring outliers of their own
			least, most := slices.Min(learned.Columns[j].Numbers), slices.Max(learned.Columns[j].Numbers)
			for row, v := range column.Numbers {
				if family == "laplace" && !odd(row) && (v < least || v > most) {
					scores[row] = 0
				}
			}
		}
		fifth := slices.Sorted(slices.Values(scores))[len(scores)-5]
		for row, score := range scores {
			if odd(row) != (score >= fifth) {
				t.Errorf("with a spread of %v, row %d scores %v, and the fifth highest %v", spread, row, score, fifth)
			}
		}
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	p := synthetic.Planted{Features: 5}
	table, unit := p.Table(1000, 1), func(column int) float64 { return math.Pow(1000, float64(column%5-2)) }
	scaled := edited(table, func(_, column int, v float64) float64 { return unit(column) * (v + 5) })
	got := components(learn(t, nil, scaled))
	want := components(learn(t, nil, table))
	if len(got) != p.Features || len(want) != p.Features {
		t.Fatalf("found %d features with units and %d without", len(got), len(want))
	}
	for id, part := range got {
		for column := range part {
			part[column] /= unit(column)
		}
		if !floats.EqualApprox(part, want[id], 1e-3) {
			t.Errorf("feature %d is %v; want %v", id, part, want[id])
		}
	}
}

func TestSharedScale(t *testing.T) {
	p := synthetic.Blocks()
	m := learn(t, accrete.Params{"scale": "none", "family": "binary"}, p.Table(1500, 1))
	wantRecovery(t, m, p.Components(), 0.99)
	sds := m.Tables()["noise"].Column("noise").Numbers
	if !(floats.Max(sds)-floats.Min(sds) <= 1e-9) || !(math.Abs(sds[0]-noise) <= 0.02) {
		t.Errorf("the noise is %v; want %v throughout", sds, noise)
	}
	for id, part := range components(m) {
		if !(math.Abs(floats.Max(part)-1) <= 0.15) {
			t.Errorf("feature %d is %.2f; want a shape of brightness 1", id, part)
		}
	}
}

func TestNonnegativeFamily(t *testing.T) {
	table := synthetic.Planted{Features: 4}.Table(500, 1)
	m := learn(t, accrete.Params{"family": "nonneg"}, table)
	values := slices.Concat(predict(t, m, table).Features...)
	for _, part := range components(m) {
		values = append(values, part...)
	}
	if len(values) == 0 || floats.Min(values) < 0 {
		t.Errorf("there are no features, or a feature or a code is negative")
	}
}

func TestPublishedFilterMissesTheBlocks(t *testing.T) {
	m := learn(t, accrete.Params{"method": "filter", "family": "binary"}, synthetic.Blocks().Table(2000, 1))
	if count, cosine := recovery(m, synthetic.Blocks().Components()); count < 1 || count > 2 || cosine > 0.5 {
		t.Errorf("found %d features at a cosine of %.3f; the docs say that it fails", count, cosine)
	}
}

var publishedMethods = []accrete.Params{
	{"method": "filter", "family": "binary", "alpha": 1}, {"method": "filter", "alpha": 1}, {"method": "means"},
}

func TestPublishedMethodsFindALoneFeature(t *testing.T) {
	for _, params := range publishedMethods {
		p := synthetic.Planted{Features: 1, Family: "binary"}
		m := learn(t, params, p.Table(100, 1), hidden(p.Table(300, 2)))
		if _, cosine := recovery(m, p.Components()); cosine < 0.95 {
			t.Errorf("%v: the cosine is %.3f", params, cosine)
		}
	}
}
