package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/cluster/refusal"
)

var (
	topicName = regexp.MustCompile(`^[\w.-]{1,249}$`)
	notInName = regexp.MustCompile(`[^\w.-]`)
)

// Restricts reports whether the operator has said which topics models may name.
func (s *Service) Restricts() bool { return len(s.config.Topics) > 0 }

// Check returns the reason why a model of this name cannot have these topics, if there is one.
func (s *Service) Check(model string, t *cluster.Topics) error {
	if err := s.check(model, t); err != nil {
		return refusal.Of(err)
	}
	return nil
}

func (s *Service) check(model string, t *cluster.Topics) error {
	switch {
	case s.client == nil:
		return errNoBrokers
	case len(t.Inputs()) == 0:
		return errors.New("no topic is to be read; give `rows`, `labels` or `requests`")
	case (t.Requests == "") != (t.Predictions == ""):
		return errors.New("`requests` and `predictions` go together; give both topics")
	}
	named := slices.Concat(slices.Sorted(maps.Values(t.Inputs())), []string{t.Predictions, t.DeadLetters})
	named = slices.DeleteFunc(named, func(topic string) bool { return topic == "" })
	for i, topic := range named {
		switch {
		case !topicName.MatchString(topic) || strings.Trim(topic, ".") == "" || strings.HasPrefix(topic, "__"):
			return fmt.Errorf("%.260q cannot name a model's topic; use up to 249 letters, digits, dots, dashes and "+
				"underscores, and none of Kafka's own topics", topic)
		case slices.Contains(named[:i], topic):
			return fmt.Errorf("topic %q is named twice; give each use a topic of its own", topic)
		case !s.allows(model, topic):
			return fmt.Errorf("this server does not let the model use topic %q; choose one that --kafka-topics allows", topic)
		}
	}
	for input, outputs := range flowsOf(t) {
		if !topicName.MatchString(outputs[0]) || slices.Contains(named, outputs[0]) && t.DeadLetters == "" {
			return fmt.Errorf("the dead letters of %q cannot go to %q; name a topic in `dead_letters`", input, outputs[0])
		}
	}
	return s.checkLoops(model, t)
}

func (s *Service) allows(model, topic string) bool {
	return !s.Restricts() || slices.ContainsFunc(s.config.Topics, func(pattern string) bool {
		if strings.Contains(pattern, "{model}") && notInName.MatchString(model) { // it could be a pattern itself
			return false
		}
		matches, _ := path.Match(strings.ReplaceAll(pattern, "{model}", model), topic) // a bad one allows nothing
		return matches
	})
}

// flowsOf returns the topics to which the records of each input lead, that of dead letters first.
func flowsOf(t *cluster.Topics) map[string][]string {
	flows := map[string][]string{}
	for role, topic := range t.Inputs() {
		if flows[topic] = []string{deadLetterTopic(t.DeadLetters, topic)}; role == cluster.RequestsRole {
			flows[topic] = append(flows[topic], t.Predictions)
		}
	}
	return flows
}

// checkLoops refuses topics that would have models answer one another without end.
func (s *Service) checkLoops(model string, t *cluster.Topics) error {
	flows := flowsOf(t)
	for _, m := range s.node.Models() {
		if theirs := m.Attachment().Topics; m.Name() != model {
			for input, outputs := range flowsOf(&theirs) {
				flows[input] = append(flows[input], outputs...)
			}
		}
	}
	for input, pending := range flowsOf(t) {
		for seen := map[string]bool{}; len(pending) > 0; pending = pending[1:] {
			if pending[0] == input {
				return fmt.Errorf("what the model writes would come back to it in %q, through another model; "+
					"choose other topics", input)
			} else if !seen[pending[0]] {
				seen[pending[0]], pending = true, append(pending, flows[pending[0]]...)
			}
		}
	}
	return nil
}

// Attach has a model use these topics in place of any others. It asks the brokers only
// if the model is to start at the latest records, which are those of this moment.
func (s *Service) Attach(ctx context.Context, m *cluster.Model, t *cluster.Topics) error {
	if err := s.Check(m.Name(), t); err != nil {
		return err
	}
	return m.Attach(ctx, t, func(role cluster.Role, topic string) (map[string]int64, error) {
		v, ends := s.look(ctx, topic)[topic], map[string]int64{}
		if errors.Is(v.err, errNoTopic) { // so all of its records are yet to come
			return ends, nil
		} else if v.err != nil {
			return nil, fmt.Errorf("cannot find the latest record of %q: %w", topic, v.err)
		}
		for p, b := range v.partitions {
			ends[feedName(role, topic, v, p)] = b.end
		}
		return ends, nil
	})
}
