package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/accrete/internal/server/audit"
)

func auditPage(c client, path string) (page audit.Page) {
	c.Helper()
	must(c, json.Unmarshal(c.ok("GET "+path, "").body, &page))
	return page
}

// actions lists those on a page, each with its outcome unless it was done.
func actions(c client, path string) (all []string) {
	c.Helper()
	for _, e := range auditPage(c, path).Events {
		all = append(all, strings.TrimSuffix(e.Action+":"+string(e.Outcome), ":done"))
	}
	return all
}

func TestTheAuditLogOutlivesTheModelAndTheProcess(t *testing.T) {
	r, admin, team := newTeamRig(t)
	team.ok("PUT our-m", fastModel)
	for i := range 3 {
		team.ok("POST our-m/learn", csvRows(i, 10))
	}
	team.ok("POST our-m/learn", `{"a": 0.5, "b": 0.25, "y": "Quixote"}`)
	bearing(r.client, "p").ok("POST our-m/predict", `{"id": "Sancho", "a": 1}`)
	bearing(r.client, "one").ok("POST our-m/predict", `{"id": 2, "a": 1}`)
	snapshot := team.object("POST our-m/snapshots", "")["id"].(string)
	team.ok("POST our-m/snapshots/"+snapshot+"/rollback", "")
	team.ok("PUT our-m/file", string(admin.ok("GET our-m/file", "").body))
	team.ok("POST our-m/forget?where=y=Quixote&dry_run=true", "")
	team.refuses(http.StatusUnprocessableEntity, "POST our-m/forget?where=Quixote", "")
	bearing(r.client, "one").refuses(http.StatusForbidden, "DELETE our-m", "")
	bearing(r.client, "hunter2").refuses(http.StatusUnauthorized, "DELETE our-m", "")
	team.ok("DELETE our-m", "")
	admin.ok("PUT their", fastModel)

	r = r.restarted()
	admin, team = bearing(r.client, "w"), bearing(r.client, "team")
	var got []string
	for _, e := range auditPage(admin, "our-m/audit").Events {
		got = append(got, fmt.Sprintf("%s %s %s %d/%d", e.Token, e.Action, e.Outcome, e.Rows, e.Requests))
		want(t, "the address", e.From, "127.0.0.1")
		want(t, "a dry run", e.DryRun, e.Action == "forget" && e.Outcome == audit.Done)
		want(t, "the snapshot", e.Snapshot == snapshot, e.Action == "snapshot" || e.Action == "rollback")
	}
	want(t, "events", strings.Join(got, ", "), "team create done 0/0, team snapshot done 0/0, team rollback done 0/0, "+
		"admin download done 0/0, team upload done 0/0, team forget done 1/0, team forget refused 0/0, "+
		"viewer delete denied 0/0,  delete denied 0/0, team delete done 0/0, team learn done 31/4, app predict done 1/1")
	for _, private := range []string{"Quixote", "Sancho", "hunter2"} {
		want(t, private, strings.Contains(string(admin.ok("GET /v1/audit", "").body), private), false)
	}
	want(t, "all, and a team's", []int{len(actions(admin, "/v1/audit")), len(actions(team, "/v1/audit"))}, "[13 12]")
}

func TestTheAuditLogComesInPages(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"a", "b", "c"} {
		r.ok("PUT "+name, fastModel)
		r.ok("POST "+name+"/learn", csvRows(1, 2)) // the sums share a message, which the pages cut
	}
	var got []string
	page := audit.Page{More: true}
	for page.More {
		page = auditPage(r.client, "/v1/audit?limit=2&after="+page.Next)
		for _, e := range page.Events {
			got = append(got, e.Action+" "+e.Model)
		}
		want(t, "events on a page", len(page.Events), 2)
	}
	want(t, "all", got, "[create a create b create c learn a learn b learn c]")
	since := time.Now().Format(time.RFC3339Nano)
	want(t, "nothing new", actions(r.client, "/v1/audit?after="+page.Next), "[]")
	r.ok("DELETE b", "")
	want(t, "what is new", actions(r.client, "/v1/audit?after="+page.Next), "[delete]")
	want(t, "since", actions(r.client, "b/audit?since="+since), "[delete]")
	want(t, "since a date", len(actions(r.client, "b/audit?since=2001-01-01")), 3)
	r.refuses(http.StatusUnprocessableEntity, "GET /v1/audit?since=monday", "", "`since`")
	r.refuses(http.StatusUnprocessableEntity, "GET /v1/audit?after=3-1x", "", "`after`")
}

func TestAFloodOfDenialsIsSummedAndHidesNoOther(t *testing.T) {
	r, admin, team := newTeamRig(t)
	for i := range 50 {
		r.refuses(http.StatusUnauthorized, fmt.Sprint("DELETE m", i), "")
	}
	team.refuses(http.StatusForbidden, "DELETE their", "")
	events := auditPage(admin, "/v1/audit").Events
	want(t, "events", len(events), 22)
	want(t, "the team's, and the sum", []any{events[20].Model, events[21].Requests}, "[their 30]")
}

func TestAFullStoreStillDeletesAndRecordsThat(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.config.MaxDisk = 1
	r = r.restarted()
	waitFor(t, "the store to be full", func() bool { return r.node.Health() != nil })
	r.refuses(http.StatusInsufficientStorage, "PUT other", fastModel)
	want(t, "alerts", strings.HasPrefix(alertsAt(r.client, "/alerts")[0], "m failing"), true)
	answer := r.object("POST m/predict", `{"id": 1, "a": 1}`)
	want(t, "a prediction with an id", []any{answer["remembered"], len(answer["notes"].([]any))}, "[0 1]")
	r.ok("DELETE m", "")
	want(t, "events", actions(r.client, "/v1/audit"), "[create create:refused delete]")
}
