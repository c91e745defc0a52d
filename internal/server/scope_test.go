package server

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/accrete/internal/cluster"
)

var teamTokens = []Token{
	{Secret: "w", Name: "admin", Access: Write},
	{Secret: "team", Name: "team", Access: Write, Model: "our-*"},
	{Secret: "one", Name: "viewer", Access: Read, Model: "our-m"},
	{Secret: "p", Name: "app", Access: Predict, Model: "our-*"},
}

// newTeamRig returns a server, and clients for its administrator and for a team whose models start with our-.
func newTeamRig(t *testing.T) (r *rig, admin, team client) {
	t.Parallel()
	r = startRig(t, cluster.Config{}, Config{Tokens: teamTokens})
	return r, bearing(r.client, "w"), bearing(r.client, "team")
}

// lineOf fills in a route's path.
func lineOf(r *route, name, other string) string {
	return pathParameter.ReplaceAllStringFunc(r.at, func(parameter string) string {
		switch parameter = strings.Trim(parameter, "{}"); {
		case parameter == "name":
			return name
		case slices.Contains([]string{"id", "site", "table"}, parameter):
			return "1"
		}
		return other
	})
}

func TestNoRouteShowsOrReachesAModelOutOfScope(t *testing.T) {
	r, admin, team := newTeamRig(t)
	admin.ok("PUT their-lead", fastModel)
	admin.ok("PUT our-follower", `{"follows": "their-lead", "params": {"preset": "fast"}}`)
	admin.ok("PUT our-m", fastModel)
	admin.ok("PUT their-follower", `{"follows": "our-m", "params": {"preset": "fast"}}`)
	admin.ok("POST their-lead/learn", csvRows(1, 10))
	for range 5 { // so that it has an alert
		admin.refuses(http.StatusUnprocessableEntity, "POST their-lead/learn", `{"a": 1}`)
	}
	team.refuses(http.StatusForbidden, "GET our-follower/predictions/1", "")
	routes := slices.Clone(r.server.routes)
	at := slices.IndexFunc(routes, func(r *route) bool { return r.id == "delete" })
	routes[at], routes[len(routes)-1] = routes[len(routes)-1], routes[at]
	for _, route := range routes {
		for _, c := range []client{team, bearing(r.client, "one"), bearing(r.client, "p")} {
			for _, other := range []string{"their-lead", "their-absent"} {
				for _, line := range []string{lineOf(route, other, "our-m"), lineOf(route, "our-m", other)} {
					if strings.Contains(line, other) {
						c.refuses(http.StatusForbidden, line, "")
					}
				}
			}
			for _, own := range []string{"our-m", "our-follower"} {
				got, err := c.try(lineOf(route, own, "our-follower"), `{"id": 1, "a": 1, "b": 0, "y": "above"}`)
				if must(t, err); strings.Contains(string(got.body), "their-") {
					t.Errorf("%s for %s names another's model: %.2000s", route.id, own, got.body)
				}
			}
		}
	}
	lead := admin.object("GET their-lead", "")
	want(t, "the leader's rows", lead["rows"], 10)
	want(t, "ids left with it", admin.object("POST their-lead/labels", `{"id": 1, "y": "above"}`)["matched"], 0)
	want(t, "a follower that a team may not see", admin.object("GET their-follower", "")["follows"], "our-m")
}

func TestAScopedTokenWorksWithinItsScope(t *testing.T) {
	r, admin, team := newTeamRig(t)
	admin.ok("PUT their", fastModel)
	team.ok("PUT our-m", fastModel)
	team.ok("PUT our-m2", `{"follows": "our-m", "params": {"preset": "fast"}}`)
	team.ok("POST our-m2/learn", csvRows(1, 20))
	team.ok("GET our-m/compare/our-m2", "")
	const forget = "POST our-m/forget?dry_run=true"
	team.ok(forget, csvRows(1, 2))
	want(t, "its leader", team.object("GET our-m2", "")["follows"], "our-m")
	want(t, "models", len(team.object("GET /v1/models", "")["models"].([]any)), 2)
	viewer := bearing(r.client, "one")
	want(t, "a name is no prefix", len(viewer.object("GET /v1/models", "")["models"].([]any)), 1)
	want(t, "token", viewer.object("GET /v1/token", ""), "map[access:read model:our-m name:viewer]")
	metrics := string(viewer.ok("GET /metrics", "").body)
	want(t, "its series", strings.Contains(metrics, `accrete_model_rows{model="our-m"}`), true)
	want(t, "the node's series", strings.Contains(metrics, "accrete_requests_total"), false)

	for _, leader := range []string{"their", "absent"} {
		team.refuses(http.StatusForbidden, "PUT our-spy", `{"follows": "`+leader+`"}`, "`follows`")
	}
	admin.ok("PUT challenger", `{"follows": "our-m", "params": {"preset": "fast"}}`)
	team.refuses(http.StatusForbidden, forget, csvRows(1, 2), "would reach another")
	team.ok("POST our-m/promote/our-m2", "")
	team.ok("POST our-m/learn", csvRows(2, 20)) // a follower must not stop its leader's feed
}

func TestARouteThatSaysNothingOfScopesIsSafe(t *testing.T) {
	r, admin, team := newTeamRig(t)
	admin.ok("PUT our-m", fastModel)
	admin.ok("PUT their", `{"follows": "our-m"}`)
	nothing := func(context.Context, *call, *struct{}) (*struct{}, error) { return nil, nil }
	handle(r.server, route{id: "all", at: "GET /all", access: Read}, nothing)
	handle(r.server, route{id: "copy", at: "GET /copy/{name}/{to}", access: Read}, nothing)
	handle(r.server, route{id: "wipe", at: "POST /wipe/{name}", access: Write, place: whereLearned}, nothing)
	for _, line := range []string{"GET /all", "GET /copy/our-m/their", "POST /wipe/our-m"} {
		team.refuses(http.StatusForbidden, line, "")
		admin.ok(line, "")
	}
	want(t, "it is audited", actions(admin, "our-m/audit"), "[create copy:denied wipe:denied wipe]")
}

func TestAPredictTokenOnlyPredictsAndLeavesIDs(t *testing.T) {
	r, admin, _ := newTeamRig(t)
	admin.ok("PUT our-m", fastModel)
	app := bearing(r.client, "p")
	var allowed []string
	for _, route := range r.server.routes {
		got, err := app.try(lineOf(route, "our-m", "our-m"), "")
		if must(t, err); got.status != http.StatusForbidden && route.access != anybody {
			allowed = append(allowed, route.id)
		}
	}
	slices.Sort(allowed)
	want(t, "routes", allowed, "[forecast forecast-file predict predict-file token v2-infer v2-infer-version]")
	want(t, "remembered", app.object("POST our-m/predict", `{"id": 1, "a": 1}`)["remembered"], 1)
	want(t, "matched", admin.object("POST our-m/labels", `{"id": 1, "y": "above"}`)["matched"], 1)
}

func TestAForwardedRequestKeepsItsScopeAndSender(t *testing.T) {
	r, admin, _ := newTeamRig(t)
	admin.ok("PUT their", fastModel)
	admin.ok("PUT our-m", `{"follows": "their"}`)
	pass := func(method, url string) string {
		request := envelope{Method: method, URL: url, Token: teamTokens[1], From: "192.0.2.7:1"}
		return string(r.server.answer(t.Context(), request.seal(nil)))
	}
	want(t, "the leader is named", strings.Contains(pass("GET", "/v1/models/our-m"), "their"), false)
	want(t, "learning is refused", strings.Contains(pass("POST", "/v1/models/our-m/learn"), `"status":403`), true)
	event := admin.object("GET our-m/audit", "")
	want(t, "sender", []any{event.at("events", 1, "token"), event.at("events", 1, "from")}, "[team 192.0.2.7]")
}

func TestReloadingNeverOpensTheServer(t *testing.T) {
	r, admin, team := newTeamRig(t)
	reload := func(tokens []Token, err error) (stale bool) {
		r.server.ReloadTokens(t.Context(), func() ([]Token, error) { return tokens, err })
		return strings.Contains(string(admin.ok("GET /metrics", "").body), "\naccrete_tokens_stale 1")
	}
	want(t, "an empty file is reported", reload(nil, nil), true)
	want(t, "a broken one too", reload(teamTokens[:1], errors.New("line 3 is wrong")), true)
	r.refuses(http.StatusUnauthorized, "GET /v1/models", "")
	team.ok("GET /v1/models", "")
	want(t, "a mended one is not", reload(teamTokens[:1], nil), false)
	team.refuses(http.StatusUnauthorized, "GET /v1/models", "")
}
