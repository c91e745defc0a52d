package server

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/report"
)

const modelPath = "/v1/models/{name}"

func operation(id, method, path, tag, summary, description string) huma.Operation {
	return huma.Operation{OperationID: id, Method: method, Path: path, Tags: []string{tag}, Summary: summary, Description: description}
}

func (s *Server) addModelRoutes() {
	const tag = "models"
	handle(s, route{access: Read, Operation: operation("list", http.MethodGet, "/v1/models", tag,
		"List the models", "Rows counts what all shards or sites have learned, whether merged yet or not.")}, s.list)
	handle(s, route{access: Write, limit: 1 << 20, Operation: operation("create", http.MethodPut, modelPath, tag,
		"Create a model", "Answers 201, or 200 if the model exists with the same settings.\n\n"+describeKinds(s.config.Kinds))}, s.create)
	handle(s, route{access: Read, place: whereServed, Operation: operation("inspect", http.MethodGet, modelPath, tag,
		"Describe a model", "The object of accrete inspect --json, and how the model's learning stands.")}, s.inspect)
	handle(s, route{access: Write, place: whereverKnown, Operation: operation("delete", http.MethodDelete, modelPath, tag,
		"Delete a model", "Its log, snapshots and sites go too.")}, s.delete)
	handle(s, route{access: Write, place: whereverKnown, Operation: operation("merge", http.MethodPost, modelPath+"/merge", tag,
		"Merge the shards or sites now", "Answers once the nodes serve a merge of everything acknowledged before.")}, s.merge)
	handle(s, route{access: Read, place: whereServed, Operation: operation("compare", http.MethodGet, modelPath+"/compare/{other}", tag,
		"Compare two models", "This is fair if one follows the other, as their recent scores are then of the same rows.")}, s.compare)

	views := operation("views", http.MethodGet, modelPath+"/views", tag, "Get what the dashboard draws", "Its form may change in any release.")
	views.Responses = answers("The views", content(&huma.Schema{Type: huma.TypeObject}, jsonType))
	handle(s, route{access: Read, place: whereServed, Operation: views}, s.views)
}

// settings is the body that creates a model.
type settings struct {
	Learner string         `json:"learner,omitempty" doc:"By default forest with a target, and features without"`
	Target  string         `json:"target,omitempty" doc:"The column to predict"`
	Goal    accrete.Goal   `json:"goal,omitempty" doc:"classify, regress or count; inferred from the first labels by default"`
	Params  accrete.Params `json:"params,omitempty" doc:"The learner's own settings"`

	Shards   *int   `json:"shards,omitempty" minimum:"1" maximum:"64" doc:"How many parts learn the rows between them; 1 by default"`
	ShardKey string `json:"shard_key,omitempty" doc:"Rows that agree in this column go to one shard; by default they are dealt evenly"`
	Follows  string `json:"follows,omitempty" doc:"A model whose rows this one learns too, from now on"`

	Task        string   `json:"task,omitempty" doc:"The column that names each row's task"`
	Sequence    string   `json:"sequence,omitempty" doc:"The column that names each row's sequence"`
	Ignore      []string `json:"ignore,omitempty"`
	Categorical []string `json:"categorical,omitempty"`
	Numeric     []string `json:"numeric,omitempty"`
	Text        []string `json:"text,omitempty"`
	Decimal     string   `json:"decimal,omitempty" doc:"point or comma"`
	DateOrder   string   `json:"date_order,omitempty" doc:"dmy or mdy"`
	Seed        uint64   `json:"seed,omitempty"`
	MaxMemory   int64    `json:"max_memory,omitempty" doc:"The budget of each shard in bytes; 256 MiB by default"`
	Batch       int      `json:"batch,omitempty" doc:"Rows per update"`
	Delay       int      `json:"delay,omitempty" doc:"Each label becomes known this many rows late"`
	Level       float64  `json:"level,omitempty" doc:"The share that intervals cover; 0.9 by default"`
}

func (b *settings) plan(kinds []accrete.Kind) cluster.Plan {
	plan := cluster.Plan{Learner: b.Learner, Shards: 1, ShardKey: b.ShardKey, Follows: b.Follows, Spec: accrete.Spec{
		Target: b.Target, Goal: b.Goal, Task: b.Task, Sequence: b.Sequence, Params: b.Params,
		Ignore: b.Ignore, Categorical: b.Categorical, Numeric: b.Numeric, Text: b.Text, Decimal: b.Decimal, DateOrder: b.DateOrder,
		Seed: b.Seed, MaxMemory: b.MaxMemory, Batch: b.Batch, Delay: b.Delay, Level: b.Level,
	}}
	if b.Shards != nil {
		plan.Shards = *b.Shards
	}
	suits := func(k accrete.Kind) bool {
		return slices.Contains(k.Goals, b.Goal) || b.Goal == "" && k.HasTarget() == (b.Target != "")
	}
	if plan.Learner == "" {
		plan.Learner = kinds[max(0, slices.IndexFunc(kinds, suits))].Name
	}
	return plan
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

// A description is a model's inspection and its status.
type description struct {
	report.Inspection
	cluster.Status
}

type createdReply struct {
	Status int
	Body   listing
}

func (s *Server) create(ctx context.Context, _ *call, in *struct {
	Named
	Body settings
},
) (*createdReply, error) {
	if leader := in.Body.Follows; leader != "" && in.Body.Target == "" {
		if m, err := s.node.Model(ctx, leader); err == nil && s.hasTarget(in.Body.Learner) {
			in.Body.Target = m.Plan().Spec.Target
		}
	}
	m, created, err := s.node.Create(ctx, in.Name, in.Body.plan(s.config.Kinds))
	if err != nil {
		return nil, err
	}
	return s.created(ctx, m, created), nil
}

// hasTarget is true too of a learner that is not named.
func (s *Server) hasTarget(learner string) bool {
	return !slices.ContainsFunc(s.config.Kinds, func(k accrete.Kind) bool { return k.Name == learner && !k.HasTarget() })
}

func (s *Server) created(ctx context.Context, m *cluster.Model, isNew bool) *createdReply {
	out := &createdReply{http.StatusOK, s.listings(ctx, m)[0]}
	if isNew {
		out.Status = http.StatusCreated
	}
	return out
}

// A listing is a model in brief.
type listing struct {
	cluster.Status
	cluster.Scores
	Learner string `json:"learner"`
	Target  string `json:"target"`
	Rows    int64  `json:"rows"`
}

func (s *Server) listings(ctx context.Context, models ...*cluster.Model) []listing {
	all := []listing{}
	for _, r := range s.node.Reports(ctx, models...) {
		all = append(all, listing{r.Status, r.Scores, r.Learner, r.Target, r.Rows})
	}
	return all
}

type modelList struct {
	Models []listing `json:"models"`
}

func (s *Server) list(ctx context.Context, _ *call, _ *struct{}) (*reply[modelList], error) {
	return &reply[modelList]{modelList{s.listings(ctx, s.node.Models()...)}}, nil
}

func (s *Server) inspect(ctx context.Context, c *call, _ *Named) (*reply[description], error) {
	_, _ = c.model.Latest(ctx) // if the sites do not merge, the status says why
	model, err := c.model.Serving(ctx)
	if err != nil {
		return nil, err
	}
	l := s.listings(ctx, c.model)[0]
	d := description{report.Inspect(model, model.Tables()), l.Status}
	if c.model.IsMerged() { // a merge has scored no rows itself
		d.Scored, d.Metrics, d.Recent = l.Scored, l.Metrics, l.Recent
	}
	return &reply[description]{d}, nil
}

func (s *Server) delete(ctx context.Context, c *call, _ *Named) (*struct{}, error) {
	return nil, c.model.Delete(ctx)
}

func (s *Server) merge(ctx context.Context, c *call, _ *Named) (*reply[listing], error) {
	if err := c.model.MergeNow(ctx); err != nil {
		return nil, err
	}
	return &reply[listing]{s.listings(ctx, c.model)[0]}, nil
}

func (s *Server) views(ctx context.Context, c *call, _ *Named) (*rawReply, error) {
	model, err := c.model.Serving(ctx)
	if err != nil {
		return nil, err
	}
	return jsonReply(report.Build(c.model.Name(), model))
}
