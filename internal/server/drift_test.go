package server

import (
	"fmt"
	"strings"
	"testing"
)

func TestRowsThatAreOnlyPredictedAreWatched(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 400))
	file := string(r.ok("GET m/file", "").body)
	for i := range 50 {
		r.ok("POST m/predict", fmt.Sprintf(`{"a": null, "b": %v}`, float64(i*37%50)/50))
	}
	described := r.object("GET m", "")
	want(t, "kind", described.at("changes", 0, "event"), "blank")
	want(t, "rows learned by then", described.number("changes", 0, "learned"), 400)
	events := string(r.ok("GET m/tables/events", "").body)
	want(t, events, strings.Contains(events, `in the rows predicted, \"a\" blank since `), true)
	want(t, "the same file", string(r.ok("GET m/file", "").body) == file, true)
}
