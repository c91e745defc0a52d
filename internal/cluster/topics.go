package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/refusal"
)

// Topics says which Kafka topics a model reads and writes, and how. Package kafka does that.
type Topics struct {
	Rows        string `json:"rows,omitempty" doc:"The topic of rows to learn"`
	Labels      string `json:"labels,omitempty" doc:"The topic of labels for earlier predictions"`
	Requests    string `json:"requests,omitempty" doc:"The topic of rows to predict"`
	Predictions string `json:"predictions,omitempty" doc:"The topic for the answers to those"`
	DeadLetters string `json:"dead_letters,omitempty" doc:"The topic for bad records; by default TOPIC.dead-letters"`

	Start    string `json:"start,omitempty" enum:"earliest,latest" doc:"latest leaves out what the topics hold now"`
	ID       string `json:"id,omitempty" maxLength:"256" doc:"The column with the records' ids; id by default"`
	Remember *bool  `json:"remember,omitempty" doc:"Whether requests with ids are kept for their labels; true by default"`

	Strict    bool     `json:"strict,omitempty" doc:"Make a dead letter of a record with a cell that does not fit"`
	Accept    []string `json:"accept,omitempty" maxItems:"1024" doc:"Columns to take, though they look unlike the model's"`
	Decimal   string   `json:"decimal,omitempty" enum:"point,comma"`
	DateOrder string   `json:"date_order,omitempty" enum:"dmy,mdy"`
}

// A Role is what a model does with the records of a topic.
type Role string

// The roles.
const (
	RowsRole     Role = "rows"
	LabelsRole   Role = "labels"
	RequestsRole Role = "requests"
)

// Inputs returns the topics that are read.
func (t *Topics) Inputs() map[Role]string {
	inputs := map[Role]string{RowsRole: t.Rows, LabelsRole: t.Labels, RequestsRole: t.Requests}
	maps.DeleteFunc(inputs, func(_ Role, topic string) bool { return topic == "" })
	return inputs
}

// Remembers reports whether requests are kept for their labels.
func (t *Topics) Remembers() bool { return t.Remember == nil || *t.Remember }

// An Attachment is the record of a model's topics.
type Attachment struct {
	Topics   Topics           `json:"topics"`
	Revision string           `json:"revision"` // changes with the topics, and is empty if there are none
	Readings map[Role]Reading `json:"readings"`
}

// A Reading is how the reading of one topic stands.
type Reading struct {
	// Offsets has, by feed, one below which nothing is left to read. It shows that a model has
	// no work without loading it, and may be behind the model's own cursors.
	Offsets map[string]int64 `json:"offsets"`

	Lag        int64  `json:"lag"`
	DirtyCells int64  `json:"dirty_cells"`
	Error      string `json:"error,omitempty"`
}

// Attachment returns the model's topics. The result must not be changed.
func (m *Model) Attachment() Attachment { return m.node.store.attachments.Get(m.def.ID) }

// CheckTopics refuses topics that a model of this plan could not use.
func (p *Plan) CheckTopics(t *Topics) error {
	switch {
	case p.Shards == 0:
		return refusal.Conflict("the model is merged from its sites, so it reads no topic; attach a site's model")
	case p.Follows != "":
		return refusal.Conflict("the model learns what the one that it follows does; give that one the topics")
	case t.Labels != "" && p.Spec.Target == "":
		return refusal.Conflict("the model has no target, so it takes no `labels`; send its rows to `rows`")
	}
	return nil
}

// Attach sets the model's topics. For each that is newly to start at its latest record, it takes
// the offsets from ends. To set the same again changes nothing.
func (m *Model) Attach(ctx context.Context, t *Topics, ends func(Role, string) (map[string]int64, error)) error {
	n, plan := m.node, m.def.Plan
	plan.Spec.Target = cmp.Or(n.List(ctx, m)[0].Target, plan.Spec.Target) // an upload may have given it one
	if err := plan.CheckTopics(t); err != nil {
		return err
	}
	err := n.store.attachments.Update(ctx, m.def.ID, func(a *Attachment) (err error) {
		if reflect.DeepEqual(&a.Topics, t) {
			return nil
		}
		before, readings := a.Topics.Inputs(), map[Role]Reading{}
		for role, topic := range t.Inputs() {
			var reading Reading
			if before[role] == topic {
				reading = a.Readings[role]
			}
			if t.Start == "latest" && (before[role] != topic || a.Topics.Start != t.Start) {
				if reading.Offsets, err = ends(role, topic); err != nil {
					return refusal.As(err, err.Error()) // of no kind, so it is not tried again here
				}
			}
			reading.Error = ""
			readings[role] = reading
		}
		*a = Attachment{*t, jet.NewID(), readings}
		return nil
	})
	n.tellAll(ctx, "")
	return err
}

// Detach has the model read no more. It keeps its cursors, to go on from if it is attached again.
func (m *Model) Detach(ctx context.Context) error {
	defer m.node.tellAll(ctx, "")
	return m.node.store.attachments.Delete(ctx, m.def.ID, always)
}

// Report stores a reading, unless the topics have changed since that revision.
func (m *Model) Report(ctx context.Context, revision string, role Role, reading Reading) error {
	return m.node.store.attachments.Update(ctx, m.def.ID, func(a *Attachment) error {
		if a.Revision != revision {
			return refusal.Conflict("the model's topics have changed")
		}
		a.Readings[role] = reading
		return nil
	})
}

// A KafkaStatus is a model's topics, and how reading them stood a few seconds ago.
type KafkaStatus struct {
	Topics
	Lag        map[string]int64 `json:"lag" doc:"By topic, the offsets that are yet to be read"`
	DirtyCells int64            `json:"dirty_cells" doc:"Cells that did not fit their columns, and counted as missing"`
	Error      string           `json:"error,omitempty"`
}

// kafkaStatus returns nil for a model with no topics.
func (m *Model) kafkaStatus() *KafkaStatus {
	a := m.Attachment()
	if a.Revision == "" {
		return nil
	}
	status, inputs := &KafkaStatus{Topics: a.Topics, Lag: map[string]int64{}}, a.Topics.Inputs()
	for _, role := range slices.Sorted(maps.Keys(inputs)) {
		reading := a.Readings[role]
		status.Lag[inputs[role]], status.DirtyCells = reading.Lag, status.DirtyCells+reading.DirtyCells
		if reading.Error != "" && status.Error == "" {
			status.Error = fmt.Sprintf("topic %q: %s", inputs[role], reading.Error)
		}
	}
	return status
}
