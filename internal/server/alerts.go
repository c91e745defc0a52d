package server

import (
	"context"

	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/server/alert"
)

type alertList struct {
	Alerts []alert.Alert `json:"alerts"`
}

func (s *Server) addAlertRoutes() {
	const tag = "alerts"
	all := func(ctx context.Context, c *call, _ *struct{}) (*reply[alertList], error) {
		return s.alertsOf(ctx, s.models(c)...)
	}
	handle(s, route{
		id: "alerts", at: "GET /v1/alerts", tag: tag, access: Read, filters: true,
		summary: "List what is wrong now", doc: "This is also at /alerts.",
	}, all)
	handle(s, route{id: "plain-alerts", at: "GET /alerts", access: Read, filters: true}, all)
	handle(s, route{
		id: "model-alerts", at: "GET /v1/models/{name}/alerts", tag: tag, access: Read, place: whereverKnown,
		summary: "List what is wrong with a model now", doc: "An alert goes once its cause has.",
	}, func(ctx context.Context, c *call, _ *Named) (*reply[alertList], error) {
		return s.alertsOf(ctx, c.model)
	})
}

func (s *Server) alertsOf(ctx context.Context, models ...*cluster.Model) (*reply[alertList], error) {
	listings := s.node.List(ctx, models...)
	if err := ctx.Err(); err != nil { // which would show as every model failing
		return nil, err
	}
	return &reply[alertList]{alertList{s.alerts.Firing(models, listings)}}, nil
}
