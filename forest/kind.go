package forest

import (
	"io"
	"slices"

	"example.com/accrete"
	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/expert/lastlabel"
	"example.com/accrete/forest/internal/expert/linear"
	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/tree"
)

// Kind describes the lifelong forest.
func Kind() accrete.Kind { return kindWith(experts) }

// experts are those that need nothing but their task's rows. They sit after the trees.
var experts = []expert.Maker{
	lastlabel.New,
	linear.New,
}

func kindWith(makers []expert.Maker) accrete.Kind {
	return accrete.Kind{
		Name:  "forest",
		Doc:   "lifelong forest: tables whose concepts drift and return",
		Goals: []accrete.Goal{accrete.Classify, accrete.Regress, accrete.Count},
		Terms: true, Histories: true,
		Params: []accrete.Param{
			{
				Name: "preset", Default: "default", Choices: []string{"default", "fast"},
				Doc: "fast has fewer trees, no concepts, no boosting and no oblique splits",
			},
			{
				Name: "oblique", Default: "learned", Choices: obliquenessNames[:],
				Doc: "how splits on several columns at once are weighted",
			},
			{
				Name: "posteriors", Default: true,
				Doc: "try more often the columns and shapes of split that have won before",
			},
			{Name: "guard", Default: true, Doc: "keep predicting classes that no longer arrive"},
			{Name: "unlabelled", Default: true, Doc: "spread a few labels over the rows without, which also guide splits"},
			{Name: "adapt", Default: false, Doc: "while rows have no labels, undo changes in a column's offset and gain"},
			{Name: "transfer", Default: true, Doc: "let tasks learn from one another"},
			{
				Name: "groups", Default: "",
				Check: func(text string) error { _, err := feature.ParseGroups(text); return err },
				Doc:   "named groups of columns, with any shape: image=p0..p783:28x28;series=t*:sequence;form=age,city",
			},
		},
		New: func(config accrete.Config) (accrete.Learner, error) { return newForest(config, makers) },
		Decode: func(config accrete.Config, s *accrete.Schema, r io.Reader, size int64) (accrete.Learner, error) {
			f, err := newForest(config, makers)
			if err != nil {
				return nil, err
			}
			return f, f.decode(s, r, size)
		},
		Merge: func(m *accrete.Merger) (accrete.Learner, []accrete.Part, error) {
			f, err := newForest(m.Config, makers)
			if err != nil {
				return nil, nil, err
			}
			f.merge(m)
			return f, nil, nil
		},
	}
}

var obliquenessNames = [...]string{tree.LearnedWeights: "learned", tree.RandomWeights: "random", tree.AxisOnly: "off"}

// options are the settings that a forest is made or decoded with.
type options struct {
	goal      accrete.Goal
	maxMemory int64
	oblique   tree.Obliqueness

	fast, posteriors, guard, unlabelled, adapt, transfer bool
}

func newForest(config accrete.Config, makers []expert.Maker) (*forest, error) {
	params := config.Params
	groups, err := feature.ParseGroups(params["groups"].(string))
	f := &forest{
		options: options{
			goal:       config.Goal,
			maxMemory:  config.MaxMemory,
			oblique:    tree.Obliqueness(slices.Index(obliquenessNames[:], params["oblique"].(string))),
			fast:       params["preset"] == "fast",
			posteriors: params["posteriors"].(bool),
			guard:      params["guard"].(bool),
			unlabelled: params["unlabelled"].(bool),
			adapt:      params["adapt"].(bool),
			transfer:   params["transfer"].(bool),
		},
		makers: makers, layout: defaultLayout(), seeds: num.Random(config.Seed),
		features: feature.Set{Groups: groups}, budget: rows.Full,
	}
	if f.options.fast {
		f.layout, f.options.oblique = fastLayout(), tree.AxisOnly
	}
	f.store = &rows.Store{Features: &f.features}
	f.workspace.Aside = func(work func()) { f.batch.Aside(work) }
	return f, err
}
