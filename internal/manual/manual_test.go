package manual

import "testing"

func TestShownOutputMustBePrinted(t *testing.T) {
	page := Parse("page.md", "```sh\nrun\n```\n```output\nLearned 20 rows.\n\n  loss  0.25\nid,...,yes\n```\n")
	for printed, real := range map[string]bool{
		"Learned 20 rows.\nloss 0.25\nid,a,yes\n":                true,
		"note\nLearned 20 rows.\nmore\nloss   1e-05\nid,a,b,yes": true,
		"Learned 21 rows.\nloss 0.25\nid,a,yes\n":                false,
		"Learned 20 rows!\nloss 0.25\nid,a,yes\n":                false,
		"Learned 20 rows.\nloss NaN\nid,a,yes\n":                 false,
		"Learned 20 rows.\nloss 0.25\nid,a,no\n":                 false,
		"loss 0.25\nLearned 20 rows.\nid,a,yes\n":                false,
		"": false,
	} {
		if err := page.CheckOutput(printed); (err == nil) != real {
			t.Errorf("%q: %v", printed, err)
		}
	}
}
