package server

import (
	"bytes"
	"context"
	"net/http"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
)

// forecastExtras is what a reply holds besides its forecasts.
type forecastExtras struct {
	Version string `json:"version" doc:"Names the exact state of the model that answered"`
	accrete.Findings
	Notes []string `json:"notes,omitempty" doc:"What was assumed, as of inputs that were not given"`
}

func (s *Server) forecast(ctx context.Context, c *call, in *struct {
	RowsRequest
	Versioned
	Steps     int       `query:"steps" minimum:"1" doc:"How many steps ahead; by default the model's ahead"`
	Level     float64   `query:"level" doc:"The share that intervals cover; by default the model's"`
	Quantiles []float64 `query:"quantiles" doc:"Rising shares, each of which adds a column such as q0.9"`
},
) (*rawReply, error) {
	rows, err := in.rows(c, "")
	if err != nil {
		return nil, err
	}
	model, err := c.model.Answering(ctx, in.Snapshot)
	if err != nil {
		return nil, err
	}
	var known *accrete.Table
	if body := bytes.TrimSpace(c.body); len(body) > 0 && string(body) != "{}" {
		if known, err = rows.Parse(model.Model); err != nil {
			return nil, err
		}
	}
	f, err := model.Forecast(known, accrete.Query{
		Steps: in.Steps, Level: in.Level, Quantiles: in.Quantiles, Strict: in.Strict, Accept: []string{"*"},
	})
	if err != nil {
		return nil, newProblem(http.StatusUnprocessableEntity, "%v", err)
	}
	t := f.Table()
	if t.Len()*len(t.Columns) > cluster.MaxCells {
		return nil, newProblem(http.StatusRequestEntityTooLarge,
			"the answer would have more than %d cells; ask for fewer steps", cluster.MaxCells)
	}
	extra := forecastExtras{model.Version(&f.Prediction), f.Findings, append(rows.Notes, f.Notes...)}
	return c.tableReply("forecasts", t, extra)
}
