package forest

import "example.com/accrete"

// Kind describes the lifelong forest.
func Kind() accrete.Kind {
	return accrete.Kind{
		Name:  "forest",
		Doc:   "lifelong forest: tables whose concepts drift and return",
		Goals: []accrete.Goal{accrete.Classify, accrete.Regress, accrete.Count},
		Params: []accrete.Param{
			{
				Name: "preset", Default: "default", Choices: []string{"default", "fast"},
				Doc: "fast has fewer trees, no settings and no oblique splits",
			},
			{
				Name: "oblique", Default: "learned", Choices: obliquenessNames[:],
				Doc: "how splits on several columns at once are weighted",
			},
			{Name: "posteriors", Default: true, Doc: "try more often the columns and shapes of split that have won before"},
			{Name: "guard", Default: true, Doc: "keep predicting classes that no longer arrive"},
			{Name: "unlabelled", Default: true, Doc: "let rows without labels guide the splits"},
			{Name: "adapt", Default: false, Doc: "while rows have no labels, undo changes in a column's offset and gain"},
			{Name: "transfer", Default: true, Doc: "let tasks borrow one another's partitions"},
			{
				Name: "groups", Default: "", Check: func(text string) error { _, err := parseGroups(text); return err },
				Doc: "named groups of columns, with any shape: image=p0..p783:28x28;series=t*:sequence;form=age,city",
			},
		},
		New:    func(config accrete.Config) (accrete.Learner, error) { return newForest(config) },
		Decode: decode,
		Merge:  merge,
	}
}

var obliquenessNames = [...]string{learnedProjections: "learned", randomProjections: "random", noProjections: "off"}
