package learners_test

import (
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/learners"
)

func Example() {
	kind, err := learners.Lookup("forest")
	if err != nil {
		log.Fatal(err)
	}
	model, err := accrete.New(kind, accrete.Spec{Target: "label"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Summary().Learner)
	// Output: forest
}

func TestEveryKindIsFoundAndLoaded(t *testing.T) {
	for _, listed := range learners.All() {
		kind, err := learners.Lookup(listed.Name)
		if err != nil || kind.Doc != listed.Doc {
			t.Fatalf("Lookup(%q) = %q, %v", listed.Name, kind.Doc, err)
		}
		var spec accrete.Spec
		if kind.HasTarget() {
			spec.Target = "label"
		}
		if kind.Forecasts {
			spec.Time, spec.Ahead = "day", 1
		}
		model, err := accrete.New(kind, spec)
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "m.acc")
		if err := model.Save(path); err != nil {
			t.Fatal(err)
		}
		loaded, err := learners.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := loaded.Kind().Name; got != kind.Name {
			t.Errorf("saved a %s and loaded a %s", kind.Name, got)
		}
	}
}

func TestUnknownNameListsTheKnown(t *testing.T) {
	_, err := learners.Lookup("shrub")
	if !errors.Is(err, accrete.ErrSpec) || !strings.Contains(err.Error(), "forest") {
		t.Errorf("got %v, want an ErrSpec that names the forest", err)
	}
}
