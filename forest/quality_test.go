//go:build quality

package forest_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/datasets"
	"example.com/accrete/tableio"
)

// public reads one of the public data sets.
func public(t testing.TB, name string) *accrete.Table {
	t.Helper()
	table, err := tableio.ReadFile(datasets.Path(t, name+".csv"), tableio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// without returns t less the columns for which drop is true.
func without(t *accrete.Table, drop func(name string) bool) *accrete.Table {
	kept := slices.DeleteFunc(slices.Clone(t.Columns), func(c accrete.Column) bool { return drop(c.Name) })
	return &accrete.Table{Columns: kept}
}

func TestQualityOnStreams(t *testing.T) {
	for _, c := range []struct {
		name  string
		delay int
		least float64
	}{{"elec2", 0, 93}, {"weather", 0, 80}, {"outdoor", 0, 94}, {"elec2", 48, 79}, {"outdoor", 100, 57}} {
		t.Run(c.name, func(t *testing.T) {
			slow(t)
			m := learn(accrete.Spec{Delay: c.delay}, public(t, c.name))
			atLeast(t, "accuracy", 100*m.Summary().Metrics["accuracy"], c.least)
			between(t, "the forest's own events", float64(m.Tables()["events"].Len()-len(m.Changes())), 0, 40)
		})
	}
}

func TestQualityOnRawOrders(t *testing.T) {
	slow(t)
	m := learn(accrete.Spec{Target: "label"}, public(t, "orders_messy"))
	atLeast(t, "accuracy", 100*m.Summary().Metrics["accuracy"], 88)
}

func TestQualityOfRegression(t *testing.T) {
	slow(t)
	scores := learn(accrete.Spec{}, public(t, "bike_hourly")).Summary().Metrics
	atMost(t, "mean absolute error", scores["mae"], 29)
	between(t, "coverage", scores["coverage"], 0.87, 0.93)
}

func TestQualityOnHeldOutRows(t *testing.T) {
	for _, c := range []struct {
		name        string
		rows, seeds int
		least       float64
	}{
		{"letter", 4000, 1, 95.5}, {"satellite", 2000, 1, 90.5}, {"soybean", 183, 1, 91}, {"letter_by_class", 4000, 1, 94},
		{"elec2", 9063, 3, 70}, {"weather", 3632, 3, 77}, {"outdoor", 1000, 3, 66.5},
	} {
		t.Run(c.name, func(t *testing.T) {
			slow(t)
			train, test := holdOut(public(t, c.name), c.rows)
			score := func(seed uint64) float64 { return accuracy(learn(accrete.Spec{Seed: seed}, train), test) }
			atLeast(t, "accuracy", mean(c.seeds, score), c.least)
		})
	}
}

// With more rows, the boosted trees make up most of the difference.
func TestQualityOfPatchesOnImages(t *testing.T) {
	slow(t)
	images := public(t, "fashion14")
	train, test := images.Slice(0, 400), images.Slice(5000, 10000)
	atLeast(t, "points gained", gain(t, 2, train, test, "groups", "", "image=p0..p195:14x14"), 1)
}

func TestQualityWithAnAbsentModality(t *testing.T) {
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
		t.Logf("one half alone %.1f, with groups %.1f, without %.1f", alone, grouped, accuracy(ungrouped, rest))
		atMost(t, "points lost", alone-grouped, 2)
	}
}

// share deals a table's rows out to sites, and returns their forests.
func share(rows *accrete.Table, sites int, siteOf func(row int) int) []*accrete.Model {
	var models []*accrete.Model
	for site := range sites {
		part := new(accrete.Table)
		for _, c := range rows.Columns {
			var cells []string
			for i := range rows.Len() {
				if siteOf(i)%sites == site {
					cells = append(cells, c.Cell(i))
				}
			}
			part.Columns = append(part.Columns, accrete.Column{Name: c.Name, Text: cells})
		}
		models = append(models, learn(accrete.Spec{}, part))
	}
	return models
}

func inTurn(row int) int { return row }

func TestQualityOfMergingSplitClasses(t *testing.T) {
	slow(t)
	train, test := holdOut(public(t, "letter"), 4000)
	sites := share(train, 3, func(row int) int { return int(target(train).Cell(row)[0]) })
	atLeast(t, "accuracy", accuracy(merged(sites...), test), 95)
	fromRowFree := merged(rowFree(sites[0]), rowFree(sites[1]), rowFree(sites[2]))
	atLeast(t, "accuracy from row-free sites", accuracy(fromRowFree, test), 88)
}

// One forest of all the rows scores up to 96.6.
func TestQualityOfMergingShards(t *testing.T) {
	slow(t)
	train, test := holdOut(public(t, "letter"), 4000)
	atLeast(t, "accuracy", accuracy(merged(share(train, 4, inTurn)...), test), 96.6-1.5)
}

// A site has only a quarter of the latest rows of a stream that drifts.
func TestQualityOfMergingShardsUnderDrift(t *testing.T) {
	slow(t)
	past, coming := holdOut(public(t, "transient_chessboard").Slice(0, 6000), 200)
	sites := share(past, 4, inTurn)
	whole, site := running(merged(sites...), coming), 0.0
	for _, m := range sites {
		site += running(m, coming) / 4
	}
	atLeast(t, "points gained on the mean site", whole-site, 2)
}
