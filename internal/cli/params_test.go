package cli

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"example.com/accrete"
	"example.com/accrete/learners"
)

func TestParamsBecomeFlags(t *testing.T) {
	kinds := []accrete.Kind{
		{Name: "one", Params: []accrete.Param{{Name: "leaf_size", Doc: "rows", Default: 5}, {Name: "adapt", Default: false}}},
		{Name: "two", Params: []accrete.Param{{Name: "leaf_size", Doc: "cells", Default: 9}, {Name: "unused", Default: ""}}},
	}
	flags, params := pflag.NewFlagSet("", pflag.ContinueOnError), accrete.Params{}
	addParamFlags(flags, kinds, params)
	if err := flags.Parse([]string{"--adapt", "--leaf-size", "3"}); err != nil {
		t.Fatal(err)
	}
	if want := (accrete.Params{"adapt": "true", "leaf_size": "3"}); !maps.Equal(params, want) {
		t.Errorf("got %v, want %v", params, want)
	}
	if got, want := flags.Lookup("leaf-size").Usage, "one: rows (default: 5)\ntwo: cells (default: 9)"; got != want {
		t.Errorf("the usage is %q, want %q", got, want)
	}
}

func TestNoParamIsHiddenByAnotherFlag(t *testing.T) {
	flags := newLearnCommand(new(console)).Flags()
	for _, kind := range learners.All() {
		for _, p := range kind.Params {
			if _, ok := flags.Lookup(strings.ReplaceAll(p.Name, "_", "-")).Value.(paramValue); !ok {
				t.Errorf("the %s learner's %s has the name of another flag", kind.Name, p.Name)
			}
		}
	}
}

func TestEveryFlagIsDocumented(t *testing.T) {
	doc, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, cmd := range newRootCommand(new(console)).Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if _, own := flag.Value.(paramValue); !own && !strings.Contains(string(doc), "`--"+flag.Name) {
				t.Errorf("docs/commands.md lacks --%s of %s", flag.Name, cmd.Name())
			}
		})
	}
}
