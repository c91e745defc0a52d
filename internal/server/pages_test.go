package server

import (
	"strings"
	"testing"
	"time"

	"example.com/accrete/internal/cluster"
)

func TestReferenceListsEveryRouteWithoutAToken(t *testing.T) {
	t.Parallel()
	r := startRig(t, cluster.Config{}, Config{Tokens: tokens})
	page := string(r.ok("GET /docs", "").body)
	for path, item := range r.object("GET /openapi.json", "")["paths"].(map[string]any) {
		for method, op := range item.(map[string]any) {
			id := op.(map[string]any)["operationId"].(string)
			want(t, method+" "+path+" is listed", strings.Contains(page, `id="`+id+`"`), true)
		}
	}
	r.ok("GET /assets/page.css", "") // which is all that it fetches
}

func TestViewsDateRowsAndShowDriftAmongThosePredicted(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	for seed := range 3 {
		r.ok("POST m/learn", csvRows(seed, 300))
		time.Sleep(2 * time.Millisecond) // the clock's step
	}
	r.ok("POST m/predict", "a,b\n"+strings.Repeat("0.1,\n0.7,\n0.4,\n", 100))
	views := string(r.ok("GET /dashboard/m", "").body)
	for _, part := range []string{`"label":"time learned","unit":"time"},"start"`, `"name":"b","state":"now: blank`} {
		want(t, "the views hold "+part, strings.Contains(views, part), true)
	}
}
