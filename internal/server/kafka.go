package server

import (
	"cmp"
	"context"
	"net/http"

	"example.com/accrete/internal/cluster"
)

var (
	kafkaLagMetric   = describe("kafka_lag_offsets", "Offsets of the topic that the model has yet to read.", "topic")
	kafkaDirtyMetric = describe("kafka_dirty_cells_total", "Cells from topics that did not fit, and counted as missing.")
)

func (s *Server) addKafkaRoutes() {
	const tag = "Kafka"
	handle(s, route{
		id: "attach", at: "PUT /v1/models/{name}/kafka", tag: tag, access: Write, place: whereverKnown, limit: 64 << 10,
		summary: "Set the model's Kafka topics",
		doc:     "They replace any others. A topic that the model has read before goes on from where it stopped.",
	}, s.attach)
	handle(s, route{
		id: "detach", at: "DELETE /v1/models/{name}/kafka", tag: tag, access: Write, place: whereverKnown,
		summary: "Stop reading Kafka topics", doc: "The model keeps its offsets. A batch under way may still be learned.",
	}, s.detach)
}

// checkTopics also keeps a team's token from reading another team's topics with the server's credentials.
func (s *Server) checkTopics(c *call, model string, topics *cluster.Topics) error {
	switch kafka := s.config.Kafka; {
	case kafka == nil:
		return newProblem(http.StatusUnprocessableEntity, "the server has no brokers; start it with --kafka")
	case c.token.Model != "" && !kafka.Restricts():
		return forbidden("a token for some models can name topics only once --kafka-topics says which; " +
			"use one for all models")
	default:
		return kafka.Check(model, topics)
	}
}

// createWithTopics checks any topics first, so that refusing them creates nothing.
func (s *Server) createWithTopics(
	ctx context.Context, c *call, name string, b *settings,
) (*cluster.Model, bool, error) {
	plan := b.plan(s.config.Kinds)
	if b.Kafka != nil {
		if err := cmp.Or(s.checkTopics(c, name, b.Kafka), plan.CheckTopics(b.Kafka)); err != nil {
			return nil, false, err
		}
	}
	m, created, err := s.node.Create(ctx, name, plan)
	if err == nil && b.Kafka != nil {
		err = s.config.Kafka.Attach(ctx, m, b.Kafka)
	}
	return m, created, err
}

func (s *Server) attach(ctx context.Context, c *call, in *struct {
	Named
	Body cluster.Topics
},
) (*reply[cluster.Listing], error) {
	if err := s.checkTopics(c, in.Name, &in.Body); err != nil {
		return nil, err
	}
	return s.brief(ctx, c, s.config.Kafka.Attach(ctx, c.model, &in.Body))
}

func (s *Server) detach(ctx context.Context, c *call, _ *Named) (*reply[cluster.Listing], error) {
	return s.brief(ctx, c, c.model.Detach(ctx))
}
