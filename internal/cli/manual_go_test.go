package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/manual"
	"example.com/accrete/tableio"
)

// Each block of Go is an excerpt of one function that is compiled and run.
func TestManualGoIsCompiled(t *testing.T) {
	var functions []string
	for _, pattern := range []string{"example*_test.go", "*/example*_test.go", "internal/cli/manual_go_test.go"} {
		for _, path := range findInRepository(t, pattern) {
			functions = append(functions, strings.Split(readRepository(t, path), "\nfunc ")...)
		}
	}
	for _, page := range readManual(t) {
		for _, b := range page.Blocks {
			has := func(source string) bool { return isExcerpt(b, source) }
			if b.Language == "go" && !slices.ContainsFunc(functions, has) {
				t.Errorf("%s:%d: no example has these lines, in this order", page.Path, b.Line)
			}
		}
	}
}

func isExcerpt(b manual.Block, source string) bool {
	rest := strings.Split(source, "\n")
	for _, want := range b.Lines {
		if want = strings.TrimSpace(want); want == "" {
			continue
		}
		at := slices.IndexFunc(rest, func(line string) bool { return strings.TrimSpace(line) == want })
		if at < 0 {
			return false
		}
		rest = rest[at+1:]
	}
	return true
}

func Example_readme() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	folder, err := os.MkdirTemp("", "readme")
	check(err)
	defer func() { check(os.RemoveAll(folder)) }()
	before, err := os.Getwd()
	check(err)
	check(os.Chdir(folder))
	defer func() { check(os.Chdir(before)) }()
	check(os.WriteFile("monday.csv", []byte("age,plan,churned\n"+strings.Repeat("25,free,yes\n60,pro,no\n", 30)), 0o666))
	check(os.WriteFile("new.csv", []byte("age,plan\n20,free\n70,pro\n"), 0o666))

	model, err := accrete.New(forest.Kind(), accrete.Spec{Target: "churned"})
	check(err)
	rows, err := tableio.Open("monday.csv", tableio.Options{})
	check(err)
	_, err = model.LearnFrom(context.Background(), accrete.LearnOptions{}, rows)
	check(err)
	err = rows.Close()
	check(err)
	err = model.Save("m.acc")
	check(err)

	fresh, err := tableio.ReadFile("new.csv", tableio.Options{})
	check(err)
	prediction, err := model.Predict(fresh)
	check(err)
	fmt.Println(prediction.Labels)
	// Output: [yes no]
}
