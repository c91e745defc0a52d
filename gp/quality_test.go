//go:build quality

package gp_test

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.com/accrete"
	"example.com/accrete/gp"
	"example.com/accrete/internal/datasets"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/tableio"
)

// public reads a data set whose cells are all numbers.
func public(t *testing.T, name string) *accrete.Table {
	table, err := tableio.ReadFile(datasets.Path(t, name+".csv"), tableio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	numeric := new(accrete.Table)
	for _, c := range table.Columns {
		numbers := column(c.Len(), func(i int) float64 { return must(strconv.ParseFloat(cmp.Or(c.Cell(i), "NaN"), 64)) })
		numeric.Columns = append(numeric.Columns, accrete.Column{Name: c.Name, Numbers: numbers})
	}
	return numeric
}

func rowsAt(table *accrete.Table, rows []int) *accrete.Table {
	return &accrete.Table{Columns: column(len(table.Columns), func(j int) accrete.Column {
		c := table.Columns[j]
		return accrete.Column{Name: c.Name, Numbers: column(len(rows), func(i int) float64 { return c.Numbers[rows[i]] })}
	})}
}

func TestQualityOnBanana(t *testing.T) {
	for _, replay := range []int{500, 40} {
		spec := accrete.Spec{Target: "label", Goal: accrete.Classify, Batch: 100, Params: accrete.Params{"replay": replay}}
		wantBetween(t, "accuracy", accuracy(trained(t, spec, public(t, "banana_train")), public(t, "banana_test")), 0.89, 1)
	}
}

func TestQualityOfMergingBananaHalves(t *testing.T) {
	spec, rows := accrete.Spec{Target: "label", Goal: accrete.Classify, Batch: 100}, public(t, "banana_train")
	left, right := trained(t, spec, rows.Slice(0, 200)), trained(t, spec, rows.Slice(200, 400))
	wantBetween(t, "accuracy", accuracy(merged(left, right), public(t, "banana_test")), 0.89, 1)
	bare := merged(rowFree(left), rowFree(right))
	wantBetween(t, "accuracy from row-free sites", accuracy(bare, public(t, "banana_test")), 0.89, 1)
}

func TestQualityOnMagnetometer(t *testing.T) {
	m := trained(t, accrete.Spec{Target: "field", Batch: 1000}, public(t, "magnetometer_train"))
	test := public(t, "magnetometer_test")
	wantBetween(t, "RMSE", rmse(m, test), 0, 4.2)
	wantBetween(t, "coverage", coverage(m, test), 0.86, 0.97)
}

func TestQualityOfGrowthOnConcrete(t *testing.T) {
	table := public(t, "small/concrete")
	train, test := table.Slice(0, 824), table.Slice(824, table.Len()) // the file is shuffled
	errorWith := func(params accrete.Params) float64 {
		return rmse(trained(t, accrete.Spec{Target: "compressive_strength", Batch: 412, Params: params}, train), test)
	}
	wantBetween(t, "the ratio of errors", errorWith(nil)/errorWith(fixedSize), 0, 0.95)
}

func TestQualityOnRowsSortedByAge(t *testing.T) {
	for name, most := range map[string]float64{"mammographic": 0.41, "bank": 0.26} {
		table := public(t, name)
		losses := column(5, func(fold int) float64 { return foldLoss(t, table, fold) })
		wantBetween(t, name+": log loss", stat.Mean(losses, nil), 0, most)
	}
}

func foldLoss(t *testing.T, table *accrete.Table, fold int) (loss float64) {
	var train, test []int
	for i := range table.Len() {
		if i%5 == fold {
			test = append(test, i)
		} else {
			train = append(train, i)
		}
	}
	age, label := table.Column("age").Numbers, table.Column("label")
	slices.SortStableFunc(train, func(a, b int) int { return cmp.Compare(age[a], age[b]) })
	spec := accrete.Spec{Target: "label", Goal: accrete.Classify, Batch: (len(train) + 9) / 10}
	m := trained(t, spec, rowsAt(table, train))
	p := must(m.Predict(rowsAt(table, test)))
	for i, row := range test {
		loss -= math.Log(p.Probabilities[i][slices.Index(p.Classes, label.Cell(row))]) / float64(len(test))
	}
	return loss
}

// The stream starts at run 5, and the points do not grow, for speed.
func TestQualityOfForgetting(t *testing.T) {
	runs := public(t, "magnetometer_runs")
	start := func(run float64) int { return slices.Index(runs.Column("run").Numbers, run) }
	errorWith := func(factor float64) float64 {
		params := accrete.Params{"forgetting": factor, "inducing": 100}
		spec := accrete.Spec{Target: "field", Ignore: []string{"run", "time"}, Params: params}
		later := runs.Slice(start(6), runs.Len())
		p := must(trained(t, spec, runs.Slice(start(5), start(6))).PredictThenLearn(later))
		return floats.Distance(p.Mean, later.Column("field").Numbers, 2)
	}
	wantBetween(t, "the ratio of errors", errorWith(0.9999)/errorWith(1), 0, 0.95)
}

func TestQualityOnBranin(t *testing.T) {
	branin := func(a, b float64) float64 {
		valley := b - 5.1/(4*math.Pi*math.Pi)*a*a + 5/math.Pi*a - 6
		return valley*valley + 10*(1-1/(8*math.Pi))*math.Cos(a) + 10
	}
	bounds := []accrete.Bound{{Column: "a", Lower: -5, Upper: 10}, {Column: "b", Upper: 15}}
	regrets := column(10, func(seed int) float64 {
		return optimise(t, accrete.Search{Bounds: bounds, Minimize: true, Seed: uint64(seed)}, 40, branin) - 0.397887
	})
	slices.Sort(regrets)
	wantBetween(t, "the median regret", (regrets[4]+regrets[5])/2, 0, 0.05)
}

func TestQualityOfCalibration(t *testing.T) {
	kind := gp.Kind()
	// Batches and fewer inducing points save most of the time.
	inducing := slices.IndexFunc(kind.Params, func(p accrete.Param) bool { return p.Name == "inducing" })
	kind.Batch, kind.Params[inducing].Default = 250, 30
	modeltest.Calibration(t, kind)
}
