package report

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/accrete"
	"example.com/accrete/features"
	"example.com/accrete/forecast"
	"example.com/accrete/forest"
	"example.com/accrete/gp"
	"example.com/accrete/hmm"
	"example.com/accrete/mixture"
	"example.com/accrete/mlp"
	"example.com/accrete/synth"
	"example.com/accrete/topics"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// A specimen is a small model of one kind, and the views that its page must have.
type specimen struct {
	name, views string
	learn       func(testing.TB) *accrete.Model
}

var specimens = []specimen{
	{"untrained", "", func(t testing.TB) *accrete.Model { return learned(t, forest.Kind(), accrete.Spec{Target: "y"}) }},
	{"drift", "score calibration confusion importance experts events", func(t testing.TB) *accrete.Model {
		return learned(t, forest.Kind(), accrete.Spec{Target: "label"}, generated(t, "recurring", 2400))
	}},
	{"curve", "score surface lengthscales", func(t testing.TB) *accrete.Model {
		return learned(t, gp.Kind(), accrete.Spec{Target: "y"}, sampled(200, "x y", func(r *rand.Rand, _ int) []any {
			x := 6 * r.Float64()
			return []any{x, math.Sin(x) + 0.1*r.NormFloat64()}
		}))
	}},
	{"field", "score surface lengthscales", func(t testing.TB) *accrete.Model {
		spec := accrete.Spec{Target: "depth"}
		return learned(t, gp.Kind(), spec, sampled(200, "north soil east depth", func(r *rand.Rand, i int) []any {
			east, north := 1000*r.Float64(), r.Float64()
			depth := math.Sin(east/400) + 3*north*north + 0.05*r.NormFloat64()
			return []any{north, []string{"clay", "sand"}[i%2], east, depth}
		}))
	}},
	{"boundary", "score surface calibration confusion", func(t testing.TB) *accrete.Model {
		return learned(t, gp.Kind(), accrete.Spec{Target: "label"}, generated(t, "xor", 200))
	}},
	{"tiles", "components census usage", func(t testing.TB) *accrete.Model {
		spec := accrete.Spec{Params: accrete.Params{"family": "binary", "scale": "none"}}
		return learned(t, features.Kind(), spec, generated(t, "blocks", 600))
	}},
	{"features", "components census usage", func(t testing.TB) *accrete.Model {
		return learned(t, features.Kind(), accrete.Spec{}, generated(t, "sensor", 500))
	}},
	{"clusters", "map components census usage", func(t testing.TB) *accrete.Model {
		return learned(t, mixture.Kind(), accrete.Spec{}, blobs(0, 1, 2))
	}},
	{"sites", "map components sharing sites", func(t testing.TB) *accrete.Model {
		site := func(clusters ...int) *accrete.Model {
			return learned(t, mixture.Kind(), accrete.Spec{}, blobs(clusters...))
		}
		return merged(t, []string{"north", "south", "harbour"}, site(0, 1), site(1, 2, 3), site(1, 3, 4, 5, 6))
	}},
	{"states", "timeline transitions components usage", func(t testing.TB) *accrete.Model {
		spec := accrete.Spec{Sequence: "day"}
		return learned(t, hmm.Kind(), spec, sampled(900, "day speed tilt", func(r *rand.Rand, i int) []any {
			state := float64(i / 40 * (i / 40) % 7 % 3)
			day := []string{"Monday", "Tuesday"}[i/450]
			return []any{day, 4*state + r.NormFloat64(), 5*math.Mod(state, 2) + r.NormFloat64()}
		}))
	}},
	{"topics", "topics steps", func(t testing.TB) *accrete.Model {
		return learned(t, topics.Kind(), accrete.Spec{Text: []string{"text"}, Sequence: "year"}, documents())
	}},
	{"network", "score inputs layers", func(t testing.TB) *accrete.Model {
		return learned(t, mlp.Kind(), accrete.Spec{Target: "target"}, generated(t, "friedman", 600))
	}},
	{"faults", "score drift events thresholds", faulty},
	{"pictures", "components map", pictures},
	{"tiny", "components map", tiny},
	{"forecast", "forecast ahead", func(t testing.TB) *accrete.Model {
		spec := accrete.Spec{Target: "sales", Time: "day", Ahead: 7}
		return learned(t, forecast.Kind(), spec, sampled(100, "day sales", func(r *rand.Rand, i int) []any {
			return []any{march.AddDate(0, 0, i).Format(time.DateOnly), float64(20+i%7*3) + r.NormFloat64()}
		}))
	}},
	{"shops", "forecast ahead score", func(t testing.TB) *accrete.Model {
		spec := accrete.Spec{Target: "sales", Time: "day", Sequence: "shop", Ahead: 7}
		return learned(t, forecast.Kind(), spec, sampled(8*50, "day shop sales", func(r *rand.Rand, i int) []any {
			day := march.AddDate(0, 0, i/8).Format(time.DateOnly)
			return []any{day, fmt.Sprint("shop ", i%8), float64(100*(1+i%8)) + 5*r.NormFloat64()}
		}))
	}},
	{"awkward tasks", "score confusion transfer importance events", func(t testing.TB) *accrete.Model {
		return awkwardForest(t)
	}},
	{"awkward sites", "sharing sites", func(t testing.TB) *accrete.Model {
		return merged(t, awkward, tabulate(len(awkward), func(i int) *accrete.Model {
			return learned(t, gp.Kind(), accrete.Spec{Target: awkward[0]}, awkwardRows(40, i, 2))
		})...)
	}},
}

var specimenModels = map[string]*accrete.Model{}

// modelOf learns each specimen once.
func modelOf(t testing.TB, name string) *accrete.Model {
	if specimenModels[name] == nil {
		at := slices.IndexFunc(specimens, func(s specimen) bool { return s.name == name })
		specimenModels[name] = specimens[at].learn(t)
	}
	return specimenModels[name]
}

func learned(t testing.TB, kind accrete.Kind, spec accrete.Spec, tables ...*accrete.Table) *accrete.Model {
	m, err := accrete.New(kind, spec)
	must(t, err)
	for _, table := range tables {
		must(t, m.Learn(table))
	}
	return m
}

func merged(t testing.TB, names []string, models ...*accrete.Model) *accrete.Model {
	m, _, err := accrete.Merge(models, accrete.MergeOptions{Names: names})
	must(t, err)
	return m
}

func generated(t testing.TB, name string, rows int) *accrete.Table {
	g, err := synth.Lookup(name)
	must(t, err)
	return g.Table(rows, 1)
}

// sampled makes a table whose rows hold numbers and strings.
func sampled(rows int, columns string, row func(r *rand.Rand, i int) []any) *accrete.Table {
	named := func(name string) accrete.Column { return accrete.Column{Name: name} }
	t := &accrete.Table{Columns: mapped(strings.Fields(columns), named)}
	r := rand.New(rand.NewPCG(1, uint64(rows)))
	for i := range rows {
		for j, cell := range row(r, i) {
			if c := &t.Columns[j]; reflect.TypeOf(cell).Kind() == reflect.String {
				c.Text = append(c.Text, cell.(string))
			} else {
				c.Numbers = append(c.Numbers, reflect.ValueOf(cell).Convert(reflect.TypeFor[float64]()).Float())
			}
		}
	}
	return t
}

// blobs has slanted clusters, which rise to the right.
func blobs(clusters ...int) *accrete.Table {
	return sampled(120*len(clusters), "noise width height", func(r *rand.Rand, i int) []any {
		k, along := clusters[i%len(clusters)], r.NormFloat64()
		return []any{r.NormFloat64(), float64(10*k) + along, float64(100*(k%3)) + 8*along + 4*r.NormFloat64()}
	})
}

func documents() *accrete.Table {
	subjects := mapped([]string{
		"sail mast harbour anchor tide captain deck voyage wave storm rope crew",
		"flour oven butter sugar dough bake salt honey bread crust yeast cream",
		"planet orbit comet star moon telescope galaxy eclipse gravity solar rocket crater",
	}, strings.Fields)
	return sampled(300, "year text", func(r *rand.Rand, i int) []any {
		words := subjects[r.IntN(2+i/150)]
		word := func(int) string { return words[r.IntN(1+r.IntN(len(words)))] }
		return []any{fmt.Sprint(2001 + i/50), strings.Join(tabulate(30, word), " ")}
	})
}

var awkward = []string{
	`</script><script>window.ran=1</script>`, `<img src=x onerror="window.ran=1">`, `"it's" <!-- 100% a/b?c#d`,
	"__proto__", "שלום עולם", "a\u202eb", strings.Repeat("W", 900) + "end",
}

// awkwardRows has the awkward names as its columns, and some as the classes in the first.
func awkwardRows(rows, firstClass, classes int) *accrete.Table {
	t := sampled(rows+firstClass, "a b c d e f g", func(r *rand.Rand, _ int) []any {
		class := r.IntN(classes)
		return []any{
			awkward[(firstClass+class)%len(awkward)], r.Float64(), r.Float64(), r.Float64(),
			float64(class) + r.Float64(), r.Float64(), float64(class%2) + r.Float64(),
		}
	})
	for j := range t.Columns {
		t.Columns[j].Name = awkward[j]
	}
	return t
}

func awkwardForest(t testing.TB) *accrete.Model {
	rows := awkwardRows(420, 0, len(awkward))
	tasks := tabulate(rows.Len(), func(i int) string { return awkward[i/60] })
	rows.Columns = append(rows.Columns, accrete.Column{Name: "task", Text: tasks})
	return learned(t, forest.Kind(), accrete.Spec{Target: awkward[0], Task: "task"}, rows)
}

// A showcase is a learner that learns nothing, and describes itself with any tables.
type showcase map[string]*accrete.Table

func (showcase) Learn(*accrete.Batch) error                                 { return nil }
func (showcase) Predict(*accrete.Batch, accrete.Query, *accrete.Prediction) {}
func (s showcase) Describe(*accrete.Schema) map[string]*accrete.Table       { return s }
func (showcase) Encode(io.Writer) error                                     { return nil }
func (showcase) Size() int64                                                { return 0 }

// source offers the tables to the views as if they were all that a model had.
func (s showcase) source(t testing.TB, goal accrete.Goal) *source {
	create := func(accrete.Config) (accrete.Learner, error) { return s, nil }
	kind := accrete.Kind{Name: "showcase", Goals: []accrete.Goal{goal}, New: create}
	var spec accrete.Spec
	if kind.HasTarget() {
		spec.Target = "y"
	}
	m := learned(t, kind, spec, sampled(2, "x y", func(_ *rand.Rand, i int) []any {
		return []any{0.5 + float64(i), 0.5}
	}))
	return newSource(m, s)
}
