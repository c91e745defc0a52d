package server

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/frontend"
)

// settings is the body that creates a model.
type settings struct {
	Learner string         `json:"learner,omitempty" doc:"By default forest with a target, and features without"`
	Target  string         `json:"target,omitempty" doc:"The column to predict" example:"label"`
	Goal    accrete.Goal   `json:"goal,omitempty" doc:"classify, regress or count; inferred by default"`
	Params  accrete.Params `json:"params,omitempty" doc:"The learner's own settings"`

	Shards    *int   `json:"shards,omitempty" minimum:"1" maximum:"64" doc:"How many parts share the rows; 1 by default"`
	ShardKey  string `json:"shard_key,omitempty" doc:"Rows that agree in this column go to one shard"`
	Follows   string `json:"follows,omitempty" doc:"A model whose rows this one learns too, from now on"`
	Retention string `json:"retention,omitempty" doc:"How long a prediction with an id is kept; 30d by default"`

	Kafka *cluster.Topics `json:"kafka,omitempty" doc:"Its topics, which unlike the rest can be changed later"`

	Task        string   `json:"task,omitempty" doc:"The column that names each row's task"`
	Sequence    string   `json:"sequence,omitempty" doc:"The column that names each row's series or entity"`
	Time        string   `json:"time,omitempty" doc:"The column that says when each row happened"`
	Ahead       int      `json:"ahead,omitempty" doc:"Learn to forecast from 1 to this many steps ahead; needs time"`
	RowWeight   string   `json:"row_weight,omitempty" doc:"The column that says how much each row counts"`
	Ignore      []string `json:"ignore,omitempty"`
	Categorical []string `json:"categorical,omitempty"`
	Numeric     []string `json:"numeric,omitempty"`
	Text        []string `json:"text,omitempty"`
	Decimal     string   `json:"decimal,omitempty" doc:"point or comma"`
	DateOrder   string   `json:"date_order,omitempty" doc:"dmy or mdy"`
	Seed        uint64   `json:"seed,omitempty"`
	MaxMemory   int64    `json:"max_memory,omitempty" doc:"The budget of each shard in bytes; 256 MiB by default"`
	Batch       int      `json:"batch,omitempty" doc:"Rows per update"`
	Delay       delay    `json:"delay,omitzero" doc:"Labels become known this many rows late, or after a time such as 3d"`
	LabelTime   string   `json:"label_time,omitempty" doc:"The column that says when each label became known"`
	Level       float64  `json:"level,omitempty" doc:"The share that intervals cover; 0.9 by default"`
}

// A delay is a number of rows, or a length of time as a string.
type delay struct {
	rows int
	time string
}

// UnmarshalJSON implements [json.Unmarshaler].
func (d *delay) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		return json.Unmarshal(data, &d.rows)
	}
	var spec accrete.Spec
	if err := frontend.SetDelay(&spec, text); err != nil {
		spec.TimeDelay = text // for the model to refuse, as it does other settings
	}
	d.rows, d.time = spec.Delay, spec.TimeDelay
	return nil
}

// Schema implements [huma.SchemaProvider].
func (delay) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeInteger}, {Type: huma.TypeString}}}
}

func (b *settings) plan(kinds []accrete.Kind) cluster.Plan {
	plan := cluster.Plan{Learner: b.Learner, Shards: 1, ShardKey: b.ShardKey, Follows: b.Follows, Spec: accrete.Spec{
		Target: b.Target, Goal: b.Goal, Task: b.Task, Sequence: b.Sequence, RowWeight: b.RowWeight, Params: b.Params,
		Ignore: b.Ignore, Categorical: b.Categorical, Numeric: b.Numeric, Text: b.Text,
		Time: b.Time, Decimal: b.Decimal, DateOrder: b.DateOrder,
		Ahead: b.Ahead,
		Seed:  b.Seed, MaxMemory: b.MaxMemory, Batch: b.Batch, Level: b.Level,
		Delay: b.Delay.rows, TimeDelay: b.Delay.time, LabelTime: b.LabelTime,
	}}
	if plan.Retention = b.Retention; b.Shards != nil {
		plan.Shards = *b.Shards
	}
	suits := func(k accrete.Kind) bool {
		if b.Ahead != 0 {
			return k.Forecasts
		}
		return slices.Contains(k.Goals, b.Goal) || b.Goal == "" && k.HasTarget() == (b.Target != "")
	}
	if plan.Learner == "" {
		plan.Learner = kinds[max(0, slices.IndexFunc(kinds, suits))].Name
	}
	return plan
}

// inherit has a follower read the rows as its leader does, where it does not say otherwise.
func (b *settings) inherit(leader *accrete.Spec, kinds []accrete.Kind) {
	kind := kinds[max(0, slices.IndexFunc(kinds, func(k accrete.Kind) bool { return k.Name == b.Learner }))]
	ignored := leader.Ignore
	if kind.HasTarget() {
		b.Target = cmp.Or(b.Target, leader.Target)
	}
	if b.Target == leader.Target && slices.Contains(kind.Goals, leader.Goal) {
		b.Goal = cmp.Or(b.Goal, leader.Goal)
	} else if !kind.HasTarget() && leader.Target != "" {
		ignored = append(slices.Clone(ignored), leader.Target)
	}
	roles := []string{b.Target, b.Task, b.Sequence, b.RowWeight, b.Time, b.LabelTime}
	own := slices.Concat(roles, b.Ignore, b.Categorical, b.Numeric, b.Text)
	isOwn := func(name string) bool { return slices.Contains(own, name) }
	if b.RowWeight == "" && !slices.Contains(own, leader.RowWeight) {
		b.RowWeight = leader.RowWeight
	}
	if b.Time == "" && !isOwn(leader.Time) {
		b.Time = leader.Time
	}
	switch {
	case leader.LabelTime == "" || isOwn(leader.LabelTime):
	case b.LabelTime == "" && b.Time != "" && b.Target == leader.Target:
		b.LabelTime = leader.LabelTime
	default: // it may give the target away
		ignored = append(slices.Clone(ignored), leader.LabelTime)
	}
	add := func(list *[]string, names []string) {
		*list = append(*list, slices.DeleteFunc(slices.Clone(names), isOwn)...)
	}
	add(&b.Ignore, ignored)
	add(&b.Categorical, leader.Categorical)
	add(&b.Numeric, leader.Numeric)
	add(&b.Text, leader.Text)
	b.Decimal, b.DateOrder = cmp.Or(b.Decimal, leader.Decimal), cmp.Or(b.DateOrder, leader.DateOrder)
}

func describeKinds(kinds []accrete.Kind) string {
	var text strings.Builder
	for _, kind := range kinds {
		text.WriteString("- `" + kind.Name + "`: " + kind.Doc + "\n")
		for _, p := range kind.Params {
			text.WriteString("  - `" + p.Name + "`: " + p.Describe() + "\n")
		}
	}
	return text.String()
}
