package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// These tests use the names in docs/serve.md and docs/operations.md that no other
// test does. Clients and dashboards hold such names, so they keep working.

func wantKeys(t *testing.T, what string, got any, keys string) {
	t.Helper()
	for key := range strings.FieldsSeq(keys) {
		if _, ok := got.(map[string]any)[key]; !ok {
			t.Errorf("%s lacks %q: %v", what, key, got)
		}
	}
}

func TestDocumentedSettingsReachTheModel(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"learner": "forest", "target": "y", "goal": "regress", "params": {"preset": "fast"},
		"task": "t", "ignore": ["i"], "categorical": ["c"], "numeric": ["n"], "text": ["x"], "decimal": "comma",
		"date_order": "dmy", "seed": 3, "max_memory": 50000000, "batch": 2, "delay": 4, "level": 0.8}`)
	s := r.model("m").Spec()
	want(t, "columns", []any{s.Target, s.Task, s.Ignore, s.Categorical, s.Numeric, s.Text}, "[y t [i] [c] [n] [x]]")
	want(t, "reading", []any{s.Goal, s.Decimal, s.DateOrder}, "[regress comma dmy]")
	want(t, "numbers", []any{s.Seed, s.MaxMemory, s.Batch, s.Delay, s.Level}, "[3 50000000 2 4 0.8]")

	created := r.object("PUT states", `{"learner": "hmm", "sequence": "s", "shards": 2, "shard_key": "k"}`)
	want(t, "sequence and key", []any{r.model("states").Spec().Sequence, created["shard_key"]}, "[s k]")
}

func TestStatesComeWithProbabilities(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"learner": "hmm"}`)
	r.ok("POST m/learn", "x\n"+strings.Repeat("1.5\n2.25\n0.5\n", 5))
	answer := object(r.object("POST m/predict", `{"x": 1.5}`).at("predictions", 0).(map[string]any))
	want(t, "that of the only state", answer.number(fmt.Sprint("p_", answer["prediction"])), 1)
}

func TestDocumentedQueriesAndReplies(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "a", "params": {"preset": "fast"}}`)
	r.ok("POST m/learn", csvRows(1, 200))
	for _, line := range []string{"POST m/learn", "POST m/predict"} {
		wantKeys(t, line, r.object(line, `{"a": 0.5, "b": "high"}`).at(), "dirty_cells dirty_examples absent_columns")
	}
	answer := func(query string) object {
		return r.object("POST m/predict?"+query, `{"b": 0.5, "y": "above"}`).at("predictions", 0).(map[string]any)
	}
	wantKeys(t, "an answer", answer("horizon=next&explain=true").at(), "prediction sd lower upper why_columns why_experts")
	wantKeys(t, "an explanation", answer("explain=true").at(), "baseline effect_b effect_y")
	want(t, "a higher level is wider", answer("level=0.99").number("upper") > answer("level=0.5").number("upper"), true)

	const listed = "name learner target goal rows scored metrics recent far shards lag sites labels dead_letters gaps"
	wantKeys(t, "the list", r.object("GET /v1/models", "").at("models", 0), listed)
	wantKeys(t, "the description", r.object("GET m", "").at(), listed+" columns events tables spec")
	wantKeys(t, "a shard", r.object("GET m", "").at("shards", 0), "shard node rows lag gaps")
	wantKeys(t, "a snapshot", r.object("POST m/snapshots", "").at(), "id time rows reason")

	r.ok("PUT features", `{"ignore": ["y"]}`)
	r.ok("POST features/learn", csvRows(1, 200))
	filled := r.object("POST features/predict?impute=true", `{"a": 0.5, "b": null}`)
	want(t, "the blank is filled", filled.at("predictions", 0, "b") != nil, true)

	want(t, "OpenAPI", r.object("GET /openapi.json", "")["openapi"].(string)[:3], "3.1")
	want(t, "the older OpenAPI", r.object("GET /openapi-3.0.json", "")["openapi"].(string)[:3], "3.0")
	want(t, "readiness", r.ok("GET /v2/health/ready", "").status, http.StatusOK)
}

func TestDocumentedMetrics(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "shards": 2, "params": {"preset": "fast"}}`)
	r.ok("POST m/learn", csvRows(1, 10))
	r.ok("POST m/merge", "")
	page := string(r.ok("GET /metrics", "").body)
	for _, series := range []string{
		`requests_total{code="200",route="learn"} 1`, `request_duration_seconds_count{route="learn"} 1`,
		`upkeep_duration_seconds_count{work="checkpoint"}`, `upkeep_duration_seconds_count{work="merge"}`,
		`model_rows{model="m"} 10`, `model_sites{model="m"} 0`, `model_failing{model="m"} 0`,
		`model_merged_timestamp_seconds{model="m"}`, `model_recent_score{model="m",score="accuracy"}`,
		`duplicate_requests_total{model="m"} 0`, `dead_letters_total{model="m"} 0`,
		`labels_total{model="m",outcome="matched"} 0`, `shard_lag_messages{model="m",shard="1"}`,
		`shard_owned{model="m",shard="1"} 1`, `shard_gap_messages_total{model="m",shard="1"} 0`,
	} {
		want(t, series, strings.Contains(page, "\naccrete_"+series), true)
	}
}
