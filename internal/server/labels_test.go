package server

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
)

// labels returns the counts that are not 0.
func (c client) labels(path, body string) object {
	c.Helper()
	model, query, _ := strings.Cut(path, "?")
	counts := c.object("POST "+model+"/labels?"+query, body)
	maps.DeleteFunc(counts, func(_ string, v any) bool { return v == 0.0 || v == false })
	return counts
}

// hits returns on how many rows a score was right.
func (c client) hits(model, score string) int {
	c.Helper()
	described := c.object("GET "+model, "")
	return int(described.number("metrics", score)*described.number("scored") + 0.5)
}

// numbered returns a header, and a line for each of some numbers.
func numbered(header string, n int, line func(i int) string) string {
	lines := []string{header}
	for i := range n {
		lines = append(lines, line(i))
	}
	return strings.Join(lines, "\n")
}

func TestLateLabels(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	p := r.object("POST m/predict", `[{"id": "early", "a": 0.9, "b": 0.1}]`) // it has no answer yet
	want(t, "answer", []any{p["predictions"], p["remembered"]}, "[[map[id:early prediction:<nil>]] 1]")
	r.ok("POST m/learn", csvRows(1, 300))
	want(t, "remembered", r.object("POST m/predict", "id,a,b,y\n1,0.9,0.1,below\n2,0.1,0.9,\n,0,0,\n")["remembered"], 2)
	want(t, "not wanted", r.object("POST m/predict?remember=false", `{"id": 3, "a": 1}`)["remembered"], 0)
	before := r.hits("m", "accuracy")

	r = r.restarted()
	labels := `[{"id": 2, "y": "below"}, {"id": 1, "y": "above"}, {"id": "early", "y": "above"}, ` +
		`{"id": 2, "y": "Below"}, {"id": 3, "y": "above"}]`
	want(t, "counts", r.labels("m", labels), "map[learned:3 matched:3 repeated:1 unknown:1]")
	want(t, "the first prediction is scored as it was made", r.hits("m", "accuracy")-before, 2)

	r.ok("POST m/predict?id=order", `[{"order": 4, "a": 1}, {"order": 4, "a": 0.9}]`)
	want(t, "under the name label", r.labels("m?id=order", "order,label\n4,above\n")["matched"], 1)
	described := r.object("GET m", "")
	want(t, "rows", described["rows"], 304)
	want(t, "in all", described["labels"],
		"map[corrected:0 expired:0 matched:4 repeated:1 replaced:1 reversed:0 uncorrected:0 unknown:1]")
	want(t, "no column of ids", len(described["columns"].([]any)), 3)
}

func TestRefusedLabelsLeaveTheirPredictions(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "delay": 100, "max_memory": 1048576}`)
	for id := range 2 { // either row fits the budget for waiting rows, but not both together
		row := fmt.Sprint(`{"id": `, id)
		for i := range 100 {
			row += fmt.Sprintf(`, "c%d-%d": 1`, id, i)
		}
		r.ok("POST m/predict", row+"}")
	}
	r.refuses(http.StatusUnprocessableEntity, "POST m/labels", "id,y\n0,p\n1,p\n2,p\n", "memory budget")
	want(t, "counts", r.labels("m", "id,y\n0,p\n2,p\n"), "map[learned:1 matched:1 unknown:1]")
}

func TestAStrayLabelGivesWayToThePredictionsOwn(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 200))
	want(t, "stray", r.labels("m", "id,y\n1,below\n"), "map[unknown:1]")
	before := r.hits("m", "accuracy")
	r.ok("POST m/predict", `{"id": 1, "a": 0.9, "b": 0.1}`)
	want(t, "its own", r.labels("m", "id,y\n1,above\n"), "map[learned:1 matched:1]")
	want(t, "hits and rows", []int{r.hits("m", "accuracy") - before, r.rowCount("m")}, "[1 201]")
}

func TestBaselinesDoNotSeeLateLabelsEarly(t *testing.T) {
	r := newRig(t)
	for name, shards := range map[string]int{"whole": 1, "sharded": 2} {
		r.ok("PUT "+name, fmt.Sprintf(`{"target": "y", "shards": %d, "params": {"preset": "fast"}}`, shards))
		r.ok("POST "+name+"/learn", "a,y\n1,old\n2,old\n")
		r.ok("POST "+name+"/predict", numbered("id,a", 10, func(i int) string { return fmt.Sprint(i, ",", i) }))
		hits := func() []int {
			r.ok("POST "+name+"/merge", "")
			return []int{r.hits(name, "majority_accuracy"), r.hits(name, "repeat_accuracy")}
		}
		before := hits()
		for id, y := range strings.Fields("new new new new new new new new old old") {
			r.labels(name, fmt.Sprintf("id,y\n%d,%s", id, y))
		}
		want(t, name, hits(), []int{before[0] + 2, before[1] + 2})
	}
}

func TestACorrectedLabelReplacesTheFirst(t *testing.T) {
	for name, shards := range map[string]int{"whole": 1, "sharded": 2} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.ok("PUT m", fmt.Sprintf(`{"target": "y", "shards": %d, "params": {"preset": "fast"}}`, shards))
			r.ok("POST m/learn", numbered("shop,a,y", 40, func(i int) string { return fmt.Sprintf("north,%d.5,fine", i) }))
			r.ok("POST m/snapshots", `{"name": "before"}`)
			r.ok("POST m/predict", numbered("id,shop,a", 30, func(i int) string { return fmt.Sprintf("%d,south,9%d.5", i, i) }))
			label := func(y string) object {
				return r.labels("m", numbered("id,y", 30, func(i int) string { return fmt.Sprint(i, ",", y) }))
			}
			check := func(stage, y string, rows int) {
				t.Helper()
				r.ok("POST m/merge", "")
				answer := r.object("POST m/predict", `{"shop": "south", "a": 915}`).at("predictions", 0).(map[string]any)
				sure := answer["p_"+y].(float64) > 0.7
				want(t, fmt.Sprint(stage, answer), []any{sure, r.rowCount("m")}, []any{true, rows})
			}
			label("wrong")
			r.ok("POST m/snapshots", `{"name": "wrong"}`)
			check("at first", "wrong", 70)
			want(t, "counts", label("right"), "map[corrected:30]")
			check("corrected", "right", 70)
			found := r.object("GET m/predictions/7", "")
			want(t, "labels", []any{found["label"], found["earlier_labels"]}, "[right [wrong]]")

			r = r.restarted()
			r.ok("POST m/snapshots/wrong/rollback", "")
			check("back at the wrong labels", "right", 70)
			want(t, "counts", label("right"), "map[repeated:30]")
			r.ok("POST m/snapshots/before/rollback", "")
			check("back before any", "fine", 40)
			want(t, "counts", label("third"), "map[learned:30 matched:30]")
			check("labelled anew", "third", 70)
		})
	}
}

func TestAModelThatCannotForgetSaysSo(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "learner": "mlp", "params": {"hidden": "2"}}`)
	r.ok("POST m/learn", csvRows(1, 1100))
	r.ok("POST m/predict", `{"id": 1, "a": 0.9, "b": 0.1}`)
	r.labels("m", "id,y\n1,below\n")
	counts := r.labels("m", "id,y\n1,above\n")
	want(t, "counts", []any{counts["uncorrected"], strings.Contains(fmt.Sprint(counts["notes"]), "mlp")}, "[1 true]")
}

func TestARowWithAnIDIsLearnedOnce(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "ignore": ["id"], "params": {"preset": "fast"}}`)
	learned := func(path, body string) any { return r.object("POST m/"+path, body)["learned"] }
	want(t, "first", learned("learn", `{"id": "a", "x": 1, "y": "p"}`), 1)
	r.ok("POST m/snapshots", `{"name": "one"}`)
	r = r.restarted()
	want(t, "in another format", learned("learn", "y,x,id\np,1.0,a\n"), 0)
	want(t, "another id, and other cells", learned("learn", "id,x,y\nb,1,p\na,2,p\nb,1,p\n"), 2)
	want(t, "on request", learned("learn?again=true", "id,x,y\nb,1,p\n"), 1)

	for _, wanted := range []int{1, 0} {
		r.ok("POST m/predict", `{"id": "c", "x": 3}`)
		want(t, "predicted and labelled", learned("labels", "id,y\nc,q\n"), wanted)
	}
	want(t, "and then sent whole", learned("learn", "id,x,y\nc,3,q\n"), 0)
	r.ok("POST m/predict", `{"id": "d", "x": 4}`)
	want(t, "sent whole", learned("learn", "id,x,y\nd,4,q\n"), 1)
	want(t, "and then labelled", learned("labels", "id,y\nd,q\n"), 0)

	r.ok("POST m/snapshots/one/rollback", "")
	want(t, "after a rollback", learned("learn", "id,x,y\na,1,p\nb,1,p\n"), 1)
	want(t, "ids of sensors", learned("learn", "id,x,y"+strings.Repeat("\ns1,0,p\ns2,1,q", 6)), 12)
}

func TestAPredictionIsLookedUpUntilItIsForgotten(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "ignore": ["mail"], "params": {"preset": "fast"}}`)
	r.ok("POST m/learn", csvRows(1, 50))
	p := r.object("POST m/predict", `[{"id": "x/1", "a": 0.9, "b": 0.25, "mail": "ann"}, {"id": 2, "a": 0.1}]`)
	answer := p.at("predictions", 0).(map[string]any)
	delete(answer, "id")
	r.labels("m", "id,y\nx/1,above\n")
	r = r.restarted()
	got := r.object("GET m/predictions/x%2F1", "")
	want(t, "found", []any{got["version"], got["inputs"], got["answer"], got["label"]},
		[]any{p["version"], "map[a:0.9 b:0.25]", answer, "above"})
	r.refuses(http.StatusNotFound, "GET m/predictions/3", "", "30d")

	r.ok("POST m/forget?where=mail=ann", "")
	r.refuses(http.StatusNotFound, "GET m/predictions/x%2F1", "")
	want(t, "the other still waits", r.labels("m", "id,y\n2,below\n"), "map[learned:1 matched:1]")

	r.ok("PUT odd", `{"learner": "mixture"}`)
	r.ok("POST odd/learn", csvRows(1, 50))
	anomaly := r.object("POST odd/predict", `{"id": 1, "a": 9}`).at("predictions", 0, "prediction")
	want(t, "without a target", r.object("GET odd/predictions/1", "").at("answer", "prediction"), anomaly)
}
