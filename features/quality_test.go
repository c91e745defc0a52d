//go:build quality

package features_test

import (
	"cmp"
	"encoding/csv"
	"errors"
	"math"
	"os"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"

	"example.com/accrete"
	"example.com/accrete/internal/datasets"
	"example.com/accrete/internal/synthetic"
)

func TestQualityOfMergingFiveSites(t *testing.T) {
	eachFamily(t, func(t *testing.T, family string, params accrete.Params) {
		truth, random := synthetic.Planted{Features: 20, Family: family}.Components(), newRandom(1)
		var sites []*accrete.Model
		var seen [][]float64
		known := map[int]bool{}
		for site := range uint64(5) {
			var own [][]float64
			for _, k := range random.Perm(len(truth))[:8] {
				if own = append(own, truth[k]); !known[k] {
					seen, known[k] = append(seen, truth[k]), true
				}
			}
			sites = append(sites, learn(t, params, madeOf(own, 2000, family == "binary", site)))
		}
		wantRecovery(t, merged(t, sites...), seen, 0.99)
		for i := range sites {
			sites[i] = rowFree(t, sites[i])
		}
		wantRecovery(t, merged(t, sites...), seen, 0.99)
	})
}

func TestQualityOfEveryFamily(t *testing.T) {
	eachFamily(t, func(t *testing.T, family string, params accrete.Params) {
		keepsUnusedFeatures(t, family, params)
		learnsThroughBlanks(t, family, params)
		scoresOutliersWithoutLearningThem(t, family, params)
		keepsIDsAndSigns(t, family, params)
	})
}

func TestQualityManyFeatures(t *testing.T) {
	eachFamily(t, func(t *testing.T, family string, params accrete.Params) {
		for _, count := range []int{20, 30} {
			p := synthetic.Planted{Features: count, Family: family}
			wantRecovery(t, learn(t, params, p.Table(4000, 1)), p.Components(), 0.99)
		}
	})
}

func TestQualityLifelong(t *testing.T) {
	eachFamily(t, func(t *testing.T, family string, params accrete.Params) {
		all := synthetic.Planted{Features: 20, Family: family}
		half := synthetic.Planted{Features: 10, Columns: 100, Activity: 0.2, Family: family}
		m := learn(t, params, half.Table(2000, 1), all.Table(500, 2))
		wantRecovery(t, m, all.Components(), 0.99)
		must(t, m.Learn(half.Table(20000, 3)))
		wantRecovery(t, m, all.Components(), 0.99)
	})
}

// Each limit is the error of the conditional mean under scikit-learn's incremental PCA.
func TestQualityImputation(t *testing.T) {
	for name, limit := range map[string]float64{"digits": 2.74, "fashion14": 22.2, "mice_protein": 0.445} {
		t.Run(name, func(t *testing.T) {
			train, test := load(t, name)
			if name == "mice_protein" {
				train, test = inSDsOf(train, train), inSDsOf(train, test)
			}
			if got := imputationError(t, learn(t, nil, train), hidden(test), test); !(got <= limit) {
				t.Errorf("the error is %.3f; want at most %v", got, limit)
			}
		})
	}
}

func inSDsOf(reference, table *accrete.Table) *accrete.Table {
	sds := make([]float64, len(reference.Columns))
	for j, c := range reference.Columns {
		var values []float64
		for _, v := range c.Numbers {
			if !math.IsNaN(v) {
				values = append(values, v)
			}
		}
		sds[j] = stat.StdDev(values, nil)
	}
	return edited(table, func(_, column int, v float64) float64 { return v / sds[column] })
}

// load reads a data set without its label, and holds out every fifth row.
func load(t *testing.T, name string) (train, test *accrete.Table) {
	file, err := os.Open(datasets.Path(t, name+".csv"))
	must(t, err)
	records, err := csv.NewReader(file).ReadAll()
	must(t, errors.Join(err, file.Close()))
	train, test = new(accrete.Table), new(accrete.Table)
	for j, column := range records[0][:len(records[0])-1] {
		var parts [2][]float64
		for i, record := range records[1:] {
			v, err := strconv.ParseFloat(cmp.Or(record[j], "NaN"), 64)
			must(t, err)
			parts[i%5/4] = append(parts[i%5/4], v)
		}
		train.Columns = append(train.Columns, accrete.Column{Name: column, Numbers: parts[0]})
		test.Columns = append(test.Columns, accrete.Column{Name: column, Numbers: parts[1]})
	}
	return train, test
}
