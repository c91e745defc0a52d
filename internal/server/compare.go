package server

import (
	"cmp"
	"context"
	"fmt"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/paired"
	"example.com/accrete/internal/phrase"
)

type comparison struct {
	Models   []cluster.Listing `json:"models"`
	SameRows bool              `json:"same_rows" doc:"The models learn from one stream"`
	Score    string            `json:"score,omitempty" enum:"log_loss,mae" doc:"The loss that they are judged by"`
	Better   string            `json:"better,omitempty" doc:"The model with the lower loss, if the verdict is different"`
	Reason   string            `json:"reason" doc:"The verdict in a sentence"`
	paired.Result
}

// Paired is a request that names two models.
type Paired struct {
	Named
	Other string `path:"other" doc:"The other model's name"`
}

func (s *Server) compare(ctx context.Context, c *call, in *Paired) (*reply[comparison], error) {
	other, err := s.node.Model(ctx, in.Other)
	if err != nil {
		return nil, err
	}
	stream := func(m *cluster.Model) string { return cmp.Or(m.Plan().Follows, m.Name()) }
	result := comparison{SameRows: stream(c.model) == stream(other) && other.Plan().Shards > 0}
	var losses [2]paired.Record
	for i, m := range []*cluster.Model{c.model, other} {
		if !result.SameRows { // and so the other may have another home
			break
		}
		if losses[i], err = m.Losses(ctx); err != nil {
			return nil, err
		}
	}
	result.Models = s.node.List(ctx, c.model, other)
	if result.Reason = result.whyIncomparable(); result.Reason != "" {
		result.Result = paired.Result{Verdict: paired.Incomparable, Curve: []paired.Point{}}
	} else {
		result.judge(paired.Test(losses[0], losses[1]))
	}
	return &reply[comparison]{result}, nil
}

func (c *comparison) whyIncomparable() string {
	switch a, b := &c.Models[0], &c.Models[1]; {
	case !c.SameRows:
		return "The models do not learn from the same rows. Create one with \"follows\" to compare it with another."
	case a.Target == "" || b.Target == "":
		return "A model without a target has no loss to compare."
	case !cell.SameName(a.Target, b.Target):
		return fmt.Sprintf("One model predicts %q, and the other %q.", a.Target, b.Target)
	case a.Goal != "" && b.Goal != "" && a.Goal.Numeric() != b.Goal.Numeric():
		return "One model predicts a class, and the other a number."
	}
	return ""
}

func (c *comparison) judge(test paired.Result) {
	c.Result, c.Score = test, "log_loss"
	loss, rows := "log loss", phrase.Counted(int64(test.Rows), "row")
	if c.Models[0].Goal.Numeric() {
		c.Score, loss = "mae", "mean absolute error"
	}
	switch test.Verdict {
	case paired.Different:
		better := 0
		if test.Difference > 0 {
			better = 1
		}
		c.Better = c.Models[better].Name
		c.Reason = fmt.Sprintf("%q is better: its %s is %.3g against %.3g, on the same %s.",
			c.Better, loss, test.Losses[better], test.Losses[1-better], rows)
	case paired.NoDifference:
		c.Reason = fmt.Sprintf("The models are alike: their %s is within 2%%, on the same %s.", loss, rows)
	default:
		c.Reason = fmt.Sprintf("It is too early to say: on %s, any difference could be chance.", rows)
	}
}

func (s *Server) promote(ctx context.Context, c *call, in *Paired) (*reply[cluster.Listing], error) {
	follower, err := s.node.Model(ctx, in.Other)
	if err != nil {
		return nil, err
	}
	return s.brief(ctx, c, c.model.Promote(ctx, follower))
}
