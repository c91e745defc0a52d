package server

import (
	"context"
	"encoding/json"
	"net/http"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/report"
)

// A description is a model's inspection, with every field of its listing.
type description struct {
	frontend.Inspection
	cluster.Status
	Target string `json:"target"`
}

type createdReply struct {
	Status int
	Body   cluster.Listing
}

const settledLabels = 1000

func (s *Server) create(ctx context.Context, c *call, in *struct {
	Named
	Body settings
},
) (*createdReply, error) {
	c.event.Other = in.Body.Follows
	if err := c.token.mayCreate(&in.Body); err != nil {
		return nil, err
	}
	if in.Body.Follows != "" {
		leader, err := s.node.Model(ctx, in.Body.Follows)
		if err != nil {
			return nil, err
		}
		spec := leader.Plan().Spec
		// A goal that was inferred from few labels may yet be revised, and then the follower's must be.
		if scores := s.node.List(ctx, leader)[0]; scores.Goal != accrete.Classify || scores.Scored >= settledLabels {
			spec.Goal = scores.Goal
		}
		in.Body.inherit(&spec, s.config.Kinds)
	}
	m, created, err := s.createWithTopics(ctx, c, in.Name, &in.Body)
	if err != nil {
		return nil, err
	}
	out := &createdReply{http.StatusOK, s.node.List(ctx, m)[0]}
	if created {
		out.Status = http.StatusCreated
	}
	return out, nil
}

// brief answers with the listing of the request's model, unless there is an error.
func (s *Server) brief(ctx context.Context, c *call, err error) (*reply[cluster.Listing], error) {
	if err != nil {
		return nil, err
	}
	return &reply[cluster.Listing]{s.node.List(ctx, c.model)[0]}, nil
}

type modelList struct {
	Models []cluster.Listing `json:"models"`
}

func (s *Server) list(ctx context.Context, c *call, _ *struct{}) (*reply[modelList], error) {
	return &reply[modelList]{modelList{s.node.List(ctx, s.models(c)...)}}, nil
}

func (s *Server) inspect(ctx context.Context, c *call, _ *Named) (*reply[description], error) {
	model, err := c.model.Latest(ctx)
	if err != nil {
		return nil, err
	}
	l := s.node.List(ctx, c.model)[0]
	d := description{frontend.Inspect(model, c.model.Watcher.Tables(model)), l.Status, l.Target}
	d.Changes = append(d.Changes, c.model.Watcher.Changes()...)
	if c.model.IsMerged() { // a merge has scored no rows itself
		d.Scored, d.Metrics, d.Recent, d.Far = l.Scored, l.Metrics, l.Recent, l.Far
	}
	return &reply[description]{d}, nil
}

func (s *Server) delete(ctx context.Context, c *call, _ *Named) (*struct{}, error) {
	return nil, c.model.Delete(ctx)
}

func (s *Server) merge(ctx context.Context, c *call, _ *Named) (*reply[cluster.Listing], error) {
	return s.brief(ctx, c, c.model.MergeNow(ctx))
}

func (s *Server) views(ctx context.Context, c *call, _ *Named) (*rawReply, error) {
	model, err := c.model.Serving(ctx)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(report.BuildServed(c.model.Name(), model, &c.model.Watcher, c.model.Arrivals().TimeOf))
	return &rawReply{jsonType, body}, err
}
