package server

import (
	"context"
	"encoding/json"
	"net/http"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/frontend"
)

type search struct {
	Bounds   []string         `json:"bounds" doc:"Each as x=0:1, rate=1e-5:1e-1:log, n=1..8 or arm=a|b|c"`
	Given    json.RawMessage  `json:"given,omitempty" doc:"One row of other columns, which are held fixed"`
	Pending  json.RawMessage  `json:"pending,omitempty" doc:"The rows of the trials that are under way"`
	Minimize bool             `json:"minimize,omitempty" doc:"Seek a low target, not a high one"`
	Count    int              `json:"count,omitempty" doc:"How many points to try at once; 1 by default"`
	Strategy accrete.Strategy `json:"strategy,omitempty" enum:"ei,ucb,thompson" doc:"ei by default"`
	Seed     uint64           `json:"seed,omitempty"`
}

func (s *Server) suggest(ctx context.Context, c *call, in *struct {
	Named
	Versioned
	Body search
},
) (*rawReply, error) {
	served, err := c.model.Answering(ctx, in.Snapshot)
	if err != nil {
		return nil, err
	}
	model := served.Model
	asked := &in.Body
	q := accrete.Search{Minimize: asked.Minimize, Count: asked.Count, Strategy: asked.Strategy, Seed: asked.Seed}
	if q.Bounds, err = frontend.ParseBounds(asked.Bounds); err != nil {
		return nil, newProblem(http.StatusUnprocessableEntity, "the bounds have %v", err)
	}
	if q.Given, err = optionalRows(model, asked.Given); err != nil {
		return nil, err
	}
	if q.Pending, err = optionalRows(model, asked.Pending); err != nil {
		return nil, err
	}
	points, err := model.Suggest(q)
	if err != nil {
		return nil, newProblem(http.StatusUnprocessableEntity, "%v", err)
	}
	return c.tableReply("points", points, struct{}{})
}

// optionalRows returns nil if a field has no rows.
func optionalRows(model *accrete.Model, field json.RawMessage) (t *accrete.Table, err error) {
	if len(field) > 0 && string(field) != "null" {
		t, err = (&cluster.Rows{Data: field, Format: "json"}).Parse(model)
	}
	if t != nil && t.Len() == 0 {
		t = nil
	}
	return t, err
}
