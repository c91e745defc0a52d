package server

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/preview"
	"example.com/accrete/tableio"
)

// LessonRequest is what a request to learn a file, or to preview that, may say.
type LessonRequest struct {
	FileRequest
	Settings  string `query:"settings" doc:"Those of a new model, as the JSON that creates one"`
	KeepOrder bool   `query:"keep_order" doc:"Learn the rows as they come, even if sorted by target or newest first"`
}

// plan returns that of the new model. Like the command's flags, the spellings are also settings.
func (in *LessonRequest) plan(kinds []accrete.Kind) (cluster.Plan, error) {
	var b settings
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(in.Settings, "{}")))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&b); err != nil {
		return cluster.Plan{}, refused("`settings` cannot be read (%v); give the JSON that creates a model", err)
	}
	if b.Follows != "" || b.Shards != nil && *b.Shards < 1 {
		return cluster.Plan{}, refused("a new model of a file has rows of its own; leave out `follows` and `shards`")
	}
	if b.Kafka != nil {
		return cluster.Plan{}, refused("a file cannot give a model topics; leave out `kafka`, and attach them afterwards")
	}
	in.Decimal, in.DateOrder = cmp.Or(in.Decimal, b.Decimal), cmp.Or(in.DateOrder, b.DateOrder)
	b.Decimal, b.DateOrder = in.Decimal, in.DateOrder
	return b.plan(kinds), nil
}

func (in *LessonRequest) options() accrete.LearnOptions {
	return accrete.LearnOptions{
		KeepOrder: in.KeepOrder, Strict: in.Strict, Accept: in.Accept, Decimal: in.Decimal, DateOrder: in.DateOrder,
	}
}

// Advice is a message's parts, for a client that offers its remedies.
type Advice struct {
	Finding  string         `json:"finding,omitempty" doc:"The message without its advice, if there are remedies"`
	Remedies []fault.Remedy `json:"remedies,omitempty" doc:"The settings or options that it advises"`
}

func adviceIn(message string) (a Advice) {
	a.Finding, a.Remedies = fault.Remedies(message)
	return a
}

// A remark is something that the user should check.
type remark struct {
	Text   string  `json:"text"`
	Column *string `json:"column,omitempty" doc:"The one that it is about"`
	Advice
}

func notesOf(messages []string, columns []accrete.ColumnInfo) (notes []remark) {
	for _, message := range messages {
		n := remark{Text: message, Advice: adviceIn(message)}
		var about []string // several, if long names differ only where messages cut them
		for _, c := range columns {
			if strings.HasPrefix(message, "column "+fault.Quote(c.Name)+" ") {
				about = append(about, c.Name)
			}
		}
		if len(about) == 1 {
			n.Column = &about[0]
		}
		notes = append(notes, n)
	}
	return notes
}

type previewed struct {
	preview.Preview
	Notes []remark `json:"notes,omitempty" doc:"What reading had to guess, and any column that gives the target away"`
}

func (f *wholeFiles) preview(_ context.Context, c *call, in *LessonRequest) (*reply[previewed], error) {
	plan, err := in.plan(f.config.Kinds)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(f.config.Kinds, func(k accrete.Kind) bool { return k.Name == plan.Learner })
	if at < 0 {
		return nil, refused("no learner is called %.60q; /v1/learners lists them", plan.Learner)
	}
	model, err := preview.NewModel(f.config.Kinds[at], plan.Spec)
	if err != nil {
		return nil, refused("%v", err)
	}
	file, err := f.receive(c, &in.FileRequest, f.asking)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	defer f.startReply(c, Watched{}).stop()
	file.open(model, tableio.Options{SkipBlank: true})
	p, err := preview.Of(c.request.Context(), model, in.options(), file)
	if err == nil && p.Rows == 0 {
		err = errNoRows
	}
	if err != nil {
		return nil, file.refuse(err)
	}
	return &reply[previewed]{previewed{*p, notesOf(append(file.Notes(), p.Doubts...), model.Columns())}}, nil
}
