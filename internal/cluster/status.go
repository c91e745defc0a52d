package cluster

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete"
)

// A Status says how a model's learning stands. What other nodes learn is as of their
// last heartbeat, and the scores of such shards as of their last checkpoint.
type Status struct {
	Name     string `json:"name"`
	Follows  string `json:"follows,omitempty" doc:"The model whose rows it also learns"`
	ShardKey string `json:"shard_key,omitempty"`
	Subject  string `json:"subject,omitempty" doc:"The NATS subject for producers' JSON rows; a lone server has none"`

	Shards []ShardStatus `json:"shards"`
	Lag    uint64        `json:"lag" doc:"Messages in the log that the slowest shard has yet to learn"`
	Sites  int           `json:"sites"`
	Merged *time.Time    `json:"merged,omitempty" doc:"When the shards or sites were last merged"`
	Notes  []string      `json:"notes,omitempty"`
	Error  string        `json:"error,omitempty"`

	Kafka *KafkaStatus `json:"kafka,omitempty"`
	Counts
	Activity

	Version string `json:"version" doc:"Of the model as it has learned so far"`
	Serving string `json:"serving,omitempty" doc:"The snapshot that answers instead, if one is pinned"`
	Loaded  bool   `json:"loaded" doc:"False while it is idle and in no node's memory; any request loads it"`
}

// A Listing is what any node knows of a model without loading it.
type Listing struct {
	Status
	Scores
	Learner string `json:"learner"`
	Target  string `json:"target"`
	Rows    int64  `json:"rows"` // learned by all shards or sites, whether merged yet or not

	Symptoms Symptoms `json:"-"`
}

// A ShardStatus says how one shard's learning stands.
type ShardStatus struct {
	Shard int    `json:"shard"`
	Node  string `json:"node" doc:"Empty while no node learns it, as when it is idle"`
	Rows  int64  `json:"rows"`
	Lag   uint64 `json:"lag" doc:"Messages in the log that it has yet to learn"`
	Gaps  int64  `json:"gaps"`
}

// List returns the listing of each model.
func (n *Node) List(ctx context.Context, models ...*Model) []Listing {
	beats := map[string]heartbeat{}
	beatOf := func(node string) heartbeat {
		if _, asked := beats[node]; !asked && n.isLive(node) {
			beats[node], _ = n.heartbeatOf(ctx, node) // its shards then show no node
		}
		return beats[node]
	}
	listings := make([]Listing, len(models))
	for i, m := range models {
		if listings[i] = m.listing(); !m.def.isFederated() {
			listings[i].addShards(ctx, m, beatOf)
		}
	}
	return listings
}

func (m *Model) listing() Listing {
	def, store := &m.def, m.node.store
	r := Listing{
		Status:  Status{Name: def.Name, Follows: def.Follows, ShardKey: def.ShardKey, Shards: []ShardStatus{}},
		Scores:  Scores{Goal: def.Spec.Goal, Metrics: accrete.Metrics{}, Recent: accrete.Metrics{}},
		Learner: def.Learner, Target: def.Spec.Target,
	}
	if s, merge := &r.Status, store.merges.Get(def.ID); merge.Revision > 0 {
		s.Merged, s.Notes, s.Error = &merge.Time, merge.Notes, cmp.Or(merge.Error, strings.Join(merge.LeftOut, "; "))
	}
	if merge := store.merges.Get(def.ID); m.IsMerged() {
		r.Version = Served{generation: def.storedGeneration(merge.File)}.version(merge.Rows)
		r.Loaded = m.merged.Load() != nil
	}
	r.Serving = m.pinned().ID
	if r.Kafka = m.kafkaStatus(); r.Kafka != nil {
		r.Error = cmp.Or(r.Error, r.Kafka.Error)
	}
	for _, site := range store.sites.Get(def.ID) {
		r.Sites, r.Rows = r.Sites+1, r.Rows+site.Rows
		r.Learner, r.Target = cmp.Or(site.Learner, r.Learner), site.Target
	}
	return r
}

func (r *Listing) addShards(ctx context.Context, m *Model, beatOf func(node string) heartbeat) {
	s, def := &r.Status, &m.def
	if !m.node.link.IsLone() { // or no producer could connect
		s.Subject = rowsSubjects + token(cmp.Or(def.Follows, def.Name))
	}
	var log jetstream.StreamState
	var err error
	if s.Loaded = !m.isUnloaded(); s.Loaded {
		log, err = m.node.logOf(def).state(ctx)
	}
	if err = cmp.Or(m.node.storageFault(), err); err != nil {
		s.Error = "the log has failed: " + err.Error()
	}
	var scores []Scores
	for i := range def.Shards {
		node, shard := m.latestOf(i, beatOf)
		lag := log.LastSeq - min(log.LastSeq, max(def.From, shard.Position))
		s.Shards = append(s.Shards, ShardStatus{Shard: i, Node: node, Rows: shard.Rows, Lag: lag, Gaps: shard.Counts.Gaps})
		r.Rows, s.Lag, s.Error = r.Rows+shard.Rows, max(s.Lag, lag), cmp.Or(shard.Error, s.Error)
		scores = append(scores, shard.Scores)
		r.Symptoms.add(shard.Symptoms)
		if i == 0 {
			s.Counts, s.Activity = shard.Counts, shard.Activity // every shard counts the same
			s.Version = cmp.Or(s.Version, Served{generation: def.generation(shard.progress)}.version(shard.Rows))
		}
		if i == 0 && shard.Learner != "" { // an upload may have changed these
			r.Learner, r.Target = shard.Learner, shard.Target
		}
	}
	r.Scores = pool(r.Scores, scores)
}

// latestOf returns the name of a shard's node, and its record brought up to date.
func (m *Model) latestOf(index int, beatOf func(string) heartbeat) (node string, record shardRecord) {
	key := shardKey(m.def.ID, index)
	record = m.node.store.shards.Get(key)
	record.Symptoms.Position = record.Position
	s := m.node.localShard(key)
	if s == nil {
		beat := beatOf(record.Owner)
		if latest, ok := beat.Shards[key]; ok && latest.Position >= record.Position {
			record.progress = latest
		}
		return beat.Name, record
	}
	if served := s.serving.Load(); served != nil {
		position := s.currentProgress().Position
		record.describe(served.Model)
		record.Symptoms.Position = position
	}
	record.progress = s.currentProgress()
	return m.node.config.Name, record
}

// meanScores are those that are means over rows, and so can be pooled.
var meanScores = strings.Fields(
	"accuracy majority_accuracy repeat_accuracy log_loss mae mean_mae repeat_mae coverage rmse")

func pool(all Scores, shards []Scores) Scores {
	if len(shards) == 1 && shards[0].Metrics != nil {
		return shards[0]
	}
	for _, s := range shards {
		all.Goal, all.Scored, all.Forgotten = cmp.Or(s.Goal, all.Goal), all.Scored+s.Scored, all.Forgotten+s.Forgotten
	}
	for _, s := range shards {
		share := float64(s.Scored) / float64(all.Scored)
		addShare(all.Metrics, s.Metrics, share)
		addShare(all.Recent, s.Recent, share)
	}
	// A shard that has no far scores yet would count as scoring 0.
	if all.Scored > 0 && !slices.ContainsFunc(shards, func(s Scores) bool { return s.Scored > 0 && s.Far == nil }) {
		all.Far = accrete.Metrics{}
		for _, s := range shards {
			addShare(all.Far, s.Far, float64(s.Scored)/float64(all.Scored))
		}
	}
	return all
}

func addShare(sum, scores accrete.Metrics, share float64) {
	for _, name := range meanScores {
		switch v, ok := scores[name]; {
		case !ok || !(share > 0):
		case name == "rmse":
			sum[name] = math.Hypot(sum[name], v*math.Sqrt(share))
		default:
			sum[name] += v * share
		}
	}
}
