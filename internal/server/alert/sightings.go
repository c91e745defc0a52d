package alert

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/accrete/internal/cluster"
)

// Only the node that takes a request sees that it is refused, or that its rows have drifted.
// So each node reports such sightings in a record of its own.

// A report is a node's sightings, by the ids of their models.
type report struct {
	Time   time.Time          `json:"time"`
	Alerts map[string][]Alert `json:"alerts"`
}

const (
	reportKeys = "node." // and a node's id

	// A report outlives its node by this long, in which one that restarts can see the same again.
	reportLife = 10 * time.Minute

	reportBytes = 512 << 10 // of alerts in a report, which must stay under NATS's 1 MiB

	leastRefusals = 5           // in a row, which is more than a slip at a terminal
	leastOverload = time.Minute // for which a server must have been busy or away
)

// A streak is the requests that a route has refused since it last took one.
type streak struct {
	first, last time.Time
	count       int
	status      int // of the last
}

func (s *streak) fires(now time.Time) bool {
	passing := s.status == http.StatusTooManyRequests || s.status >= http.StatusInternalServerError
	return s.count >= leastRefusals && now.Sub(s.last) < lingering && (!passing || s.last.Sub(s.first) >= leastOverload)
}

// Observe takes the status with which this node answered a request that sent rows to a model.
func (m *Monitor) Observe(name, route string, status int) {
	model := m.node.Known(name)
	if model == nil {
		return
	}
	m.refusing.Lock()
	defer m.refusing.Unlock()
	streaks := m.streaks[model.ID()]
	if streaks == nil {
		streaks = map[string]streak{}
		m.streaks[model.ID()] = streaks
	}
	if status < http.StatusBadRequest {
		streaks[route] = streak{}
		return
	}
	s, now := streaks[route], m.config.Now()
	if s.count == 0 {
		s.first = now
	}
	streaks[route] = streak{s.first, now, s.count + 1, status}
}

func refusing(route string) string { return "every request to " + route + " is refused" }

// disproves reports whether an alert is of refusals at a route that last took a request here.
func (m *Monitor) disproves(id string, a Alert) bool {
	m.refusing.Lock()
	defer m.refusing.Unlock()
	for route, s := range m.streaks[id] {
		if s.count == 0 && strings.HasPrefix(a.Text, refusing(route)) {
			return true
		}
	}
	return false
}

// sightings returns this node's own.
func (m *Monitor) sightings(model *cluster.Model, now time.Time) []Alert {
	alerts := driftAlerts(cluster.Drifts(model.Watcher.Changes()), "predicted")
	m.refusing.Lock()
	defer m.refusing.Unlock()
	streaks := m.streaks[model.ID()]
	for _, route := range slices.Sorted(maps.Keys(streaks)) {
		if s := streaks[route]; s.fires(now) {
			text := fmt.Sprintf("%s, the last with %d %s", refusing(route), s.status, http.StatusText(s.status))
			alerts = append(alerts, Alert{Kind: Refused, Since: s.first, Text: text})
		}
	}
	return alerts
}

// report stores this node's sightings, if they have changed or will soon expire.
func (m *Monitor) report(ctx context.Context) error {
	now, size, exists := m.config.Now(), 0, map[string]bool{}
	r := report{Time: now, Alerts: map[string][]Alert{}}
	for _, model := range m.node.Models() {
		exists[model.ID()] = true
		if alerts := m.sightings(model, now); alerts != nil && size < reportBytes {
			text, _ := json.Marshal(alerts) // it holds only text and times
			r.Alerts[model.ID()], size = alerts, size+len(text)
		}
	}
	m.refusing.Lock()
	maps.DeleteFunc(m.streaks, func(id string, _ map[string]streak) bool { return !exists[id] })
	m.refusing.Unlock()

	same := maps.EqualFunc(r.Alerts, m.reported.Alerts, slices.Equal)
	if same && (size == 0 || now.Sub(m.reported.Time) < reportLife/4) {
		return nil
	}
	err := m.store(ctx, reportKeys+m.node.ID(), r, size == 0)
	if err == nil {
		m.reported = r
	}
	return err
}

// othersSightings returns those of the other nodes by model, and the keys of the reports that have expired.
func (m *Monitor) othersSightings(stored map[string]json.RawMessage, now time.Time) (map[string][]Alert, []string) {
	sighted := map[string][]Alert{}
	var expired []string
	for key, value := range stored {
		if !strings.HasPrefix(key, reportKeys) || key == reportKeys+m.node.ID() {
			continue
		}
		var r report
		if json.Unmarshal(value, &r) != nil || now.Sub(r.Time) > reportLife {
			expired = append(expired, key)
			continue
		}
		stopped := !m.node.IsLive(strings.TrimPrefix(key, reportKeys))
		for id, alerts := range r.Alerts {
			alerts = slices.DeleteFunc(alerts, func(a Alert) bool { return stopped && m.disproves(id, a) })
			sighted[id] = append(sighted[id], alerts...)
		}
	}
	return sighted, expired
}
