package bridge

import (
	"context"

	"example.com/accrete"
	"example.com/accrete/learners"
	"example.com/accrete/match"
	"example.com/accrete/shift"
	"example.com/accrete/tableio"
)

// A request is the first part of a job's message. Each operation reads the fields
// that it needs.
type request struct {
	Op     string
	Model  int64   // to use
	Models []int64 // to merge
	Result int64   // the number for the model that is made
	Rows   []rowsSpec

	Learner string
	Spec    accrete.Spec
	Names   accrete.ImportOptions
	Query   accrete.Query
	Search  accrete.Search
	Merge   accrete.MergeOptions
	Forget  accrete.ForgetOptions
	Match   match.Options
	Shift   shift.Options
	accrete.RowFreeOptions

	Path        string // if empty, the file is a part of the message or of the reply
	Name        string // of a table, a format or a report
	Labels      string // what Python keeps in a model file
	Predictions bool   // are wanted from learning
	Again       bool
	KeepOrder   bool `json:"keep_order"`
	Arrange     bool // rows for a server are put in order, however few
	Ragged      bool // the rows list only the cells that they have
}

// A call is one job at work.
type call struct {
	request
	*reply
	ctx     context.Context
	parts   [][]byte // not yet read
	readers []*tableio.Reader
}

var operations = map[string]func(*call) error{
	"catalog": catalog, "match": matchSites, "shift": testShift, "parts": writeParts, "match_among": matchAmong,
	"new": newModel, "import": importModel, "load": load, "merge": merge,

	"learn": onModel(learn), "predict": onModel(predict), "evaluate": onModel(evaluate), "suggest": onModel(suggest),
	"forecast": onModel(forecast),
	"outline":  onModel(outline), "try_labels": onModel(tryLabels), "inspect": onModel(inspect),
	"match_labels": onModel(matchLabels), "table": onModel(showTable), "forget": onModel(forget),
	"save": onModel(save), "export": onModel(export), "report": onModel(draw), "without_rows": onModel(withoutRows),
}

type kindEntry struct {
	Name        string         `json:"name"`
	Doc         string         `json:"doc"`
	Goals       []accrete.Goal `json:"goals"`
	HasTarget   bool           `json:"has_target"`
	Forecasts   bool           `json:"forecasts"`
	Params      []paramEntry   `json:"params"`
	MergeParams []paramEntry   `json:"merge_params"`
	Importer    *paramEntry    `json:"importer"`
}

type paramEntry struct {
	Name    string `json:"name"`
	Default any    `json:"default"`
	Doc     string `json:"doc"`
}

func catalog(c *call) error { //nolint:unparam // every operation has this signature
	var kinds []kindEntry
	for _, k := range learners.All() {
		entry := kindEntry{
			k.Name, k.Doc, k.Goals, k.HasTarget(), k.Forecasts, describe(k.Params), describe(k.MergeParams), nil,
		}
		if k.Importer != nil {
			entry.Importer = &paramEntry{Name: k.Importer.Name, Doc: "start from this file: " + k.Importer.Doc}
		}
		kinds = append(kinds, entry)
	}
	c.Value = kinds
	return nil
}

func describe(params []accrete.Param) []paramEntry {
	entries := make([]paramEntry, len(params))
	for i, p := range params {
		entries[i] = paramEntry{p.Name, p.Default, p.Describe()}
	}
	return entries
}
