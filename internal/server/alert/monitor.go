package alert

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/accrete/internal/cluster"
)

// Any node works out the alerts when it is asked. The first node also does so on a timer, and
// keeps each model's in a record, which is how their starts last and the webhook is told once.

// A Config says how a monitor runs. The zero value is ready.
type Config struct {
	Webhook string           // a URL
	Every   time.Duration    // the least time between looks
	Now     func() time.Time // for tests

	LeastSilence time.Duration // for tests, which cannot keep a feed going for minutes
}

const (
	defaultEvery = 5 * time.Second
	restShare    = 20 // a look at many models is followed by a rest this many times as long

	recordKeys = "model." // and a model's id
)

// A Monitor is one node's part in alerting. It is safe for concurrent use.
type Monitor struct {
	node   *cluster.Node
	config Config

	refusing sync.Mutex
	streaks  map[string]map[string]streak // by the model's id, and the route
	reported report                       // which belongs to report's job

	mu      sync.Mutex
	seen    map[string]view    // at this node's last look, by the model's id, as are the rest
	records map[string]*record // nil unless this node keeps them; they may be ahead of the store
	unsaved map[string]bool

	saving   sync.Mutex
	failures atomic.Int64 // of the webhook

	// These belong to look's job.
	wasFirst bool
	rested   time.Time
}

// A view is a model's alerts at some time.
type view struct {
	alerts   []Alert
	time     time.Time
	position uint64 // in its log, as of which they were judged
}

// A record is what is kept of a model's alerts.
type record struct {
	Firing   []Alert  `json:"firing,omitempty"`
	Position uint64   `json:"position,omitempty"` // in the log, when they last changed
	Told     bool     `json:"told,omitempty"`     // there was a webhook when they fired
	Outbox   []notice `json:"outbox,omitempty"`   // oldest first
}

// Start returns a monitor, which runs until the node closes.
func Start(node *cluster.Node, config Config) *Monitor {
	m := newMonitor(node, config)
	node.Every(m.config.Every, "report what this node sees", m.report)
	node.Every(m.config.Every, "keep the alerts", m.look)
	if config.Webhook != "" {
		node.Every(m.config.Every/5, "call the webhook", newSender(m).deliver)
	}
	return m
}

func newMonitor(node *cluster.Node, config Config) *Monitor {
	if config.Every = cmp.Or(config.Every, defaultEvery); config.Now == nil {
		config.Now = time.Now
	}
	return &Monitor{
		node: node, config: config,
		streaks: map[string]map[string]streak{}, seen: map[string]view{}, unsaved: map[string]bool{},
	}
}

// Firing returns the alerts of some models, given their listings, in the same order.
func (m *Monitor) Firing(models []*cluster.Model, listings []cluster.Listing) []Alert {
	return append([]Alert{}, slices.Concat(m.judge(models, listings, m.config.Now())...)...)
}

// judge returns each model's alerts, from listings that are no older than now.
func (m *Monitor) judge(models []*cluster.Model, listings []cluster.Listing, now time.Time) [][]Alert {
	stored := m.node.AlertRecords()
	sighted, _ := m.othersSightings(stored, now)
	all := make([][]Alert, len(models))
	for i, model := range models {
		f := factsOf(&listings[i])
		f.leastSilence = m.config.LeastSilence
		f.sighted = append(m.sightings(model, now), sighted[model.ID()]...)
		all[i] = m.judgeModel(model, &f, stored[recordKeys+model.ID()], now)
	}
	return all
}

// A node that does not keep the records looks only when it is asked. It believes its last look for
// this long, as an alert may have ended and begun again since.
const ownMemory = time.Minute

func (m *Monitor) judgeModel(model *cluster.Model, f *facts, stored json.RawMessage, now time.Time) []Alert {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.records[model.ID()]
	if r == nil {
		r = decode(stored)
	}
	earlier := slices.Clone(r.Firing)
	last := m.seen[model.ID()]
	if m.records != nil || now.Sub(last.time) < ownMemory {
		earlier = append(earlier, last.alerts...)
	}
	f.wasBelow = slices.ContainsFunc(earlier, Alert{Kind: BelowBaseline}.is)
	alerts, position := f.alerts(now), max(f.Position, r.Position, last.position)
	if f.Position < position { // a checkpoint, while the model loads or moves, must not undo what was seen after it
		ofRows := func(a Alert) bool { return a.Kind != Failing && a.Kind != Refused }
		alerts = slices.DeleteFunc(alerts, ofRows)
		latest := r.Firing
		if last.position >= r.Position {
			latest = last.alerts
		}
		for _, a := range latest {
			if ofRows(a) {
				alerts = append(alerts, a)
			}
		}
		alerts = merge(alerts)
	}
	for i := range alerts {
		a := &alerts[i]
		if at := slices.IndexFunc(earlier, a.is); at >= 0 {
			a.Since = earlier[at].Since
		}
		a.Model, a.Since = model.Name(), cmp.Or(a.Since, now).UTC().Truncate(time.Second)
	}
	if !now.Before(last.time) { // or a slow look would undo what a request has seen since
		m.seen[model.ID()] = view{alerts, now, position}
	}
	return alerts
}

func decode(stored json.RawMessage) *record {
	r := new(record)
	_ = json.Unmarshal(stored, r) // one that is absent or damaged starts afresh
	return r
}

// look brings the records up to date, if this node is the one to keep them. It sits out its first
// turn, so that the last keeper has stopped and its records have arrived.
func (m *Monitor) look(ctx context.Context) error {
	first, was := m.node.IsFirst(), m.wasFirst
	if m.wasFirst = first; !first || !was {
		m.resign()
		return nil
	}
	start := time.Now()
	if start.Before(m.rested) {
		return nil
	}
	m.takeOver()
	now, models := m.config.Now(), m.node.Models()
	listings := m.node.List(ctx, models...)
	if ctx.Err() != nil || !m.node.IsFirst() { // so the listings may tell of this node's own trouble
		return nil
	}
	m.update(models, m.judge(models, listings, now))
	m.rested = time.Now().Add(min(restShare*time.Since(start), 12*m.config.Every))

	err := m.save(ctx)
	_, expired := m.othersSightings(m.node.AlertRecords(), m.config.Now())
	for _, key := range expired {
		if err == nil {
			err = m.node.SetAlertRecord(ctx, key, nil)
		}
	}
	return err
}

func (m *Monitor) resign() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.records = nil
	clear(m.unsaved)
	now := m.config.Now()
	maps.DeleteFunc(m.seen, func(_ string, v view) bool { return now.Sub(v.time) >= ownMemory })
}

func (m *Monitor) takeOver() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.records == nil {
		m.records = map[string]*record{}
		for key, stored := range m.node.AlertRecords() {
			if id, ok := strings.CutPrefix(key, recordKeys); ok {
				m.records[id] = decode(stored)
			}
		}
	}
}

// update takes the alerts of every model. Those of a model that was deleted are resolved.
func (m *Monitor) update(models []*cluster.Model, alerts [][]Alert) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now, firing := m.config.Now(), map[string][]Alert{}
	for i, model := range models {
		// A failure must last a while, as a log also fails for the moment in which NATS changes its leader.
		firing[model.ID()] = slices.DeleteFunc(slices.Clone(alerts[i]), func(a Alert) bool {
			return a.Kind == Failing && now.Sub(a.Since) < 2*m.config.Every
		})
		if len(firing[model.ID()]) > 0 && m.records[model.ID()] == nil {
			m.records[model.ID()] = new(record)
		}
	}
	maps.DeleteFunc(m.seen, func(id string, _ view) bool { _, exists := firing[id]; return !exists })
	for id, r := range m.records {
		if r.update(firing[id], m.config.Webhook != "", now) {
			m.unsaved[id], r.Position = true, m.seen[id].position
		}
	}
}

// update reports whether anything has changed but the texts, which are not worth a write.
func (r *record) update(firing []Alert, tell bool, now time.Time) (changed bool) {
	changed = tell && !r.Told || !slices.EqualFunc(r.Firing, firing, Alert.is)
	for _, a := range r.Firing {
		if tell && r.Told && !slices.ContainsFunc(firing, a.is) {
			r.Outbox = append(r.Outbox, newNotice(a, "resolved", now))
		}
	}
	for _, a := range firing {
		if tell && (!r.Told || !slices.ContainsFunc(r.Firing, a.is)) {
			r.Outbox = append(r.Outbox, newNotice(a, "firing", now))
		}
	}
	r.Firing, r.Told = firing, r.Told || tell
	for len(r.Outbox) > mostNotices || len(r.Outbox) > 0 && now.Sub(r.Outbox[0].Time) > noticeLife {
		r.Outbox, changed = r.Outbox[1:], true
	}
	return changed
}

// save stores the records that have changed, and deletes those that are empty.
func (m *Monitor) save(ctx context.Context) error {
	m.mu.Lock()
	ids := slices.Collect(maps.Keys(m.unsaved))
	m.mu.Unlock()
	for _, id := range ids {
		if err := m.saveRecord(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

func (m *Monitor) saveRecord(ctx context.Context, id string) error {
	m.saving.Lock()
	defer m.saving.Unlock()
	m.mu.Lock()
	if !m.unsaved[id] {
		m.mu.Unlock()
		return nil
	}
	r := *m.records[id]
	delete(m.unsaved, id)
	m.mu.Unlock()

	empty := len(r.Firing)+len(r.Outbox) == 0
	err := m.store(ctx, recordKeys+id, r, empty)
	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil && m.records[id] != nil {
		m.unsaved[id] = true
	} else if empty && !m.unsaved[id] {
		delete(m.records, id)
	}
	return err
}

func (m *Monitor) store(ctx context.Context, key string, value any, empty bool) error {
	if empty {
		return m.node.SetAlertRecord(ctx, key, nil)
	}
	stored, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return m.node.SetAlertRecord(ctx, key, stored)
}
