package server

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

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
	responses := s.api.OpenAPI().Paths[modelPath].Put.Responses
	responses["201"] = &huma.Response{Description: "Created", Content: responses["200"].Content}
	handle(s, route{access: Read, place: whereServed, Operation: operation("inspect", http.MethodGet, modelPath, tag,
		"Describe a model", "The object of accrete inspect --json, and how the model's learning stands.")}, s.inspect)
	handle(s, route{access: Write, place: whereverKnown, Operation: operation("delete", http.MethodDelete, modelPath, tag,
		"Delete a model", "Its log, snapshots and sites go too.")}, s.delete)
	handle(s, route{access: Write, place: whereverKnown, Operation: operation("merge", http.MethodPost, modelPath+"/merge", tag,
		"Merge the shards or sites now", "Answers once the nodes serve a merge of everything acknowledged before.")}, s.merge)
	handle(s, route{access: Read, place: whereServed, Operation: operation("compare", http.MethodGet, modelPath+"/compare/{other}", tag,
		"Compare two models", "This is fair if one follows the other, as their recent scores are then of the same rows.")}, s.compare)

	// This is the dashboard's own, and may change with it.
	views := huma.Operation{OperationID: "dashboard", Method: http.MethodGet, Path: "/dashboard/{name}", Hidden: true}
	handle(s, route{access: Read, place: whereServed, Operation: views}, s.views)
}

// A description is a model's inspection, with every field of its listing.
type description struct {
	report.Inspection
	cluster.Status
	Target string `json:"target"`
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
	if in.Body.Follows != "" {
		leader, err := s.node.Model(ctx, in.Body.Follows)
		if err != nil {
			return nil, err
		}
		spec := leader.Plan().Spec
		spec.Goal = s.listings(ctx, leader)[0].Goal
		in.Body.inherit(&spec, s.config.Kinds)
	}
	m, created, err := s.node.Create(ctx, in.Name, in.Body.plan(s.config.Kinds))
	if err != nil {
		return nil, err
	}
	return s.created(ctx, m, created), nil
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
	model, err := c.model.Latest(ctx)
	if err != nil {
		return nil, err
	}
	l := s.listings(ctx, c.model)[0]
	d := description{report.Inspect(model, model.Tables()), l.Status, l.Target}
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
