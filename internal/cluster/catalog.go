package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/refusal"
	"example.com/accrete/internal/timeline"
)

// A Plan says what model to create.
type Plan struct {
	Learner  string       `json:"learner"`
	Spec     accrete.Spec `json:"spec"`
	Shards   int          `json:"shards"`              // 0 if the model is merged from sites
	ShardKey string       `json:"shard_key,omitempty"` // the column that picks a row's shard
	Follows  string       `json:"follows,omitempty"`   // the model whose log it shares

	Retention string `json:"retention,omitempty"` // of predictions with ids, such as 30d
}

// A definition is a model's record. It never changes.
type definition struct {
	Plan
	Name    string    `json:"name"`
	ID      string    `json:"id"` // tells it from earlier models of that name
	Log     string    `json:"log"`
	From    uint64    `json:"from"` // the position in the log at which it starts
	Created time.Time `json:"created"`
}

func (d *definition) isFederated() bool { return d.Shards == 0 }

const usualRetention = "30d"

func (d *definition) retention() time.Duration {
	span, _ := timeline.ParseSpan(cmp.Or(d.Retention, usualRetention)) // define has checked it
	const longest = 100 * 365 * 24 * time.Hour
	return time.Duration(min(span.Length, longest.Seconds()) * float64(time.Second))
}

func (d *definition) is(other definition) bool { return d.ID == other.ID }

func (d *definition) checkTakesRows() error {
	if d.isFederated() {
		return refusal.Conflict("model %q is merged from its sites; learn at a site, and push its model", d.Name)
	}
	return nil
}

// Model returns the model with this name.
func (n *Node) Model(ctx context.Context, name string) (*Model, error) {
	if m := (*n.models.Load())[name]; m != nil {
		return m, nil
	}
	if err := checkName("model", name); err != nil {
		return nil, err
	}
	err := jet.Retry(ctx, func() error {
		if err := n.store.Sync(ctx); err != nil || n.store.models.Get(token(name)).ID == "" {
			return err
		}
		return n.reconcile(ctx)
	})
	if m := (*n.models.Load())[name]; m != nil || err != nil {
		return m, err
	}
	return nil, refusal.NotFound("there is no model called %q; create it with PUT /v1/models/{name}", name)
}

// Models returns every model, in order of name.
func (n *Node) Models() []*Model {
	byName := func(a, b *Model) int { return strings.Compare(a.def.Name, b.def.Name) }
	return slices.SortedFunc(maps.Values(*n.models.Load()), byName)
}

// A catalog is the definitions at one time. It is kept, as there may be thousands.
type catalog struct {
	changes int // as counted by their table
	all     map[string]definition
	readers map[string][]string // by log, the keys of its models
}

func (n *Node) catalog() *catalog {
	changes := n.store.models.ChangeCount()
	if c := n.listed.Load(); c != nil && c.changes == changes {
		return c
	}
	c := &catalog{changes: changes, all: n.store.models.All(), readers: map[string][]string{}}
	for key, def := range c.all {
		c.readers[def.Log] = append(c.readers[def.Log], key)
	}
	n.listed.Store(c)
	return c
}

// readersOf returns the models that learn from a log, in order of name.
func (n *Node) readersOf(log string) (all []definition) {
	c := n.catalog()
	for _, key := range c.readers[log] {
		all = append(all, c.all[key])
	}
	slices.SortFunc(all, func(a, b definition) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// Create makes a model, and reports whether it is new. To ask again for one that
// exists, with the same plan, changes nothing.
func (n *Node) Create(ctx context.Context, name string, plan Plan) (_ *Model, created bool, err error) {
	n.creating.Lock()
	defer n.creating.Unlock()
	def, err := n.define(ctx, name, plan)
	if err != nil {
		return nil, false, err
	}
	err = n.store.models.Update(ctx, token(name), func(existing *definition) error {
		switch created = existing.ID == "" || existing.ID == def.ID; {
		case !created && !existing.sameAs(&def.Plan):
			return refusal.Conflict(
				"model %q exists with other settings, which it keeps for life; delete it first, or choose another name", name)
		case existing.ID == "" && len(n.catalog().all) >= n.config.MaxModels:
			return refusal.Conflict("there are %d models, which is the limit; delete one, or raise --max-models",
				n.config.MaxModels)
		case existing.ID == "" && n.storageFault() != nil:
			return n.storageFault()
		case created:
			*existing = def
		}
		return nil
	})
	if err == nil && created && def.Follows == "" && !def.isFederated() {
		if err = n.createLog(ctx, &def); refusal.Is(err) {
			_ = n.store.models.Delete(ctx, token(name), def.is) // else its status says why
		}
	}
	if err != nil {
		return nil, false, err
	}
	n.tellAll(ctx, "")
	m, err := n.Model(ctx, name)
	if errors.Is(err, refusal.ErrNotFound) {
		err = errDeletedAtOnce
	}
	return m, created, err
}

var errDeletedAtOnce = refusal.Conflict("another request deleted the model while it was being created; try again")

// sameAs compares resolved plans, whose numbers may have been through JSON.
func (p *Plan) sameAs(other *Plan) bool {
	a, errA := json.Marshal(p)
	b, errB := json.Marshal(other)
	return errA == nil && errB == nil && string(a) == string(b)
}

// define checks a plan, and fills in its defaults.
func (n *Node) define(ctx context.Context, name string, plan Plan) (definition, error) {
	def := definition{Plan: plan, Name: name, ID: jet.NewID(), Created: time.Now().UTC()}
	def.Log = def.ID
	if err := checkName("model", name); err != nil {
		return def, err
	}
	model, err := n.newModel(&def, 0)
	switch {
	case err != nil:
		return def, refusal.Unfit("%v", err)
	case plan.Shards < 0 || plan.Shards > MaxShards:
		return def, refusal.Unfit("there cannot be %d shards; use 1 to %d", plan.Shards, MaxShards)
	case plan.Shards != 1 && model.Kind().Merge == nil:
		return def, refusal.Unfit("the %s learner cannot merge models; use one shard", plan.Learner)
	case plan.Shards > 1 && model.Kind().Sequences && !model.Kind().Text && plan.Spec.Sequence == "":
		return def, refusal.Unfit(
			"the rows form one sequence, which shards would cut up; name a sequence column, or use one shard")
	}
	span, err := timeline.ParseSpan(plan.Retention)
	if err != nil || span.Plain || span.Length == 0 && plan.Retention != "" {
		return def, refusal.Unfit("the `retention` is %.60q; write a length of time, such as 12h or 90d", plan.Retention)
	}
	def.Spec = model.Spec()
	if plan.Shards > 1 && !model.Kind().Text {
		def.ShardKey = cmp.Or(plan.ShardKey, def.Spec.Sequence) // so that a sequence stays whole
	}
	if err := n.checkBudget(&def.Spec); err != nil || plan.Follows == "" {
		return def, err
	}
	leader, err := n.Model(ctx, plan.Follows)
	if err != nil {
		return def, err
	}
	if leader.def.isFederated() || leader.def.Follows != "" || plan.Follows == name {
		return def, refusal.Unfit("model %q has no stream of rows of its own; follow one that has", plan.Follows)
	}
	def.Log, def.Retention = leader.def.Log, cmp.Or(def.Retention, leader.def.Retention)
	def.From, err = n.logOf(&def).end(ctx)
	return def, err
}

func (n *Node) checkBudget(spec *accrete.Spec) error {
	if spec.MaxMemory > n.config.MaxMemory {
		return refusal.Unfit("the model's budget is %d bytes, and this server allows %d; "+
			"lower its `max_memory`, or raise the server's --max-memory", spec.MaxMemory, n.config.MaxMemory)
	}
	return nil
}

func (n *Node) newModel(def *definition, shard int) (*accrete.Model, error) {
	var names []string
	for _, kind := range n.config.Kinds {
		if kind.Name == def.Learner {
			return newShardModel(kind, def.Spec, shard)
		}
		names = append(names, kind.Name)
	}
	return nil, refusal.Unfit("no learner is called %.60q; choose from %s", def.Learner, strings.Join(names, ", "))
}

// Delete removes the model, with its log, snapshots and sites.
func (m *Model) Delete(ctx context.Context) error {
	n := m.node
	if err := jet.Retry(ctx, func() error { return n.store.Sync(ctx) }); err != nil {
		return err
	}
	for _, other := range n.store.models.All() {
		if other.Follows == m.def.Name {
			return refusal.Conflict("model %q follows %q; delete it first", other.Name, m.def.Name)
		}
	}
	if err := n.store.models.Delete(ctx, token(m.def.Name), m.def.is); err != nil {
		return err
	}
	defer func() { _ = n.link.Room.Check(ctx) }() // so that the next request finds the room
	n.tellAll(ctx, "")
	if m.def.Log == m.def.ID {
		if err := n.deleteStream(ctx, n.logOf(&m.def).name()); err != nil {
			return err
		}
	}
	return errors.Join(n.deleteRecords(ctx, m.def.ID), n.dropOldJournals(ctx, m.def.ID))
}

func (n *Node) deleteStream(ctx context.Context, name string) error {
	return jet.RetryCall(ctx, func(ctx context.Context) error {
		if err := n.link.JS.DeleteStream(ctx, name); !errors.Is(err, jetstream.ErrStreamNotFound) {
			return err
		}
		return nil
	})
}
