package cli

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// surface lists each command, and each way of writing its flags. One that takes a
// value ends in an equals sign.
func surface() []string {
	var lines []string
	for _, cmd := range newRootCommand(new(console)).Commands() {
		lines = append(lines, cmd.Name())
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			takes := ""
			if flag.NoOptDefVal == "" {
				takes = "="
			}
			lines = append(lines, cmd.Name()+" --"+flag.Name+takes)
			if flag.Shorthand != "" {
				lines = append(lines, cmd.Name()+" -"+flag.Shorthand+takes)
			}
		})
	}
	return lines
}

func TestReleasedFlagsStay(t *testing.T) {
	const path = "testdata/released.txt"
	list, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	released, present := strings.Split(strings.TrimSpace(string(list)), "\n"), surface()
	for _, line := range released {
		if !slices.Contains(present, line) {
			t.Errorf("%q is gone, but scripts rely on it", line)
		}
	}
	for _, line := range present {
		if !slices.Contains(released, line) {
			t.Errorf("%q is new; add it to %s if it is to stay for good", line, path)
		}
	}
}
