package server

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/server/alert"
)

func alertsAt(c client, path string) (all []string) {
	c.Helper()
	for _, a := range c.object("GET "+path, "")["alerts"].([]any) {
		a := a.(map[string]any)
		all = append(all, fmt.Sprint(a["model"], " ", a["kind"], ": ", a["text"]))
	}
	return all
}

func TestRefusalsAndDriftInPredictedRowsAlertAndClear(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 400))
	want(t, "at first", alertsAt(r.client, "m/alerts"), "[]")
	for range 5 {
		r.refuses(http.StatusBadRequest, "POST m/learn", "{")
	}
	r.ok("POST m/predict", regexp.MustCompile(`(?m)^0\.\d+`).ReplaceAllString(csvRows(2, 50), ""))
	for _, path := range []string{"m/alerts", "/v1/alerts", "/alerts"} {
		got := strings.Join(alertsAt(r.client, path), "\n")
		for _, text := range []string{
			`m drift: "a" is blank more often in the rows predicted`,
			"m refused: every request to learn is refused, the last with 400 Bad Request",
		} {
			want(t, path+" has "+text, strings.Contains(got, text), true)
		}
	}
	const series = `accrete_alert_firing{column="a",kind="drift",model="m"} 1`
	want(t, series, strings.Contains(string(r.ok("GET /metrics", "").body), series), true)
	r.ok("POST m/learn", csvRows(3, 1))
	r.ok("POST m/predict", csvRows(4, 400))
	want(t, "at last", alertsAt(r.client, "m/alerts"), "[]")
}

func TestAnUnloadedModelKeepsItsAlertsAcrossARestart(t *testing.T) {
	t.Parallel()
	often := Config{Alerts: alert.Config{Every: 20 * time.Millisecond}}
	r := startRig(t, cluster.Config{IdleAfter: time.Millisecond}, often)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 600))
	rows, labels := "id,a,b\n", "id,y\n"
	for i := range 400 {
		a, b := float64(i*37%100)/100, float64(i*61%97)/97
		rows += fmt.Sprintf("%d,%v,%v\n", i, a, b)
		labels += fmt.Sprintf("%d,%s\n", i, map[bool]string{true: "below", false: "above"}[a > b])
	}
	r.ok("POST m/predict", rows)
	r.ok("POST m/labels", labels)
	got := strings.Join(alertsAt(r.client, "m/alerts"), "\n")
	for _, text := range []string{"m below_baseline: the log loss is", `the labels in "y" have flipped`} {
		want(t, got+" has "+text, strings.Contains(got, text), true)
	}
	before := r.object("GET /alerts", "")
	isLoaded := func() bool { return r.object("GET /v1/models", "").at("models", 0, "loaded").(bool) }
	waitFor(t, "it to be unloaded, and both alerts stored", func() bool {
		return !isLoaded() && strings.Count(fmt.Sprintf("%s", r.node.AlertRecords()), `"since"`) == 2
	})

	r.server.config.Alerts.Now = func() time.Time { return time.Now().Add(time.Minute) }
	r.config.IdleAfter = time.Hour
	r = r.restarted()
	want(t, "alerts", r.object("GET m/alerts", ""), before)
	want(t, "loaded", isLoaded(), false)
}

func TestTheExampleRulesNameWhatExists(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	for range 5 {
		r.refuses(http.StatusBadRequest, "POST m/learn", "{")
	}
	page, api := string(r.ok("GET /metrics", "").body), string(r.ok("GET /openapi.json", "").body)
	rules, err := os.ReadFile("../../deploy/prometheus-rules.yml")
	must(t, err)
	names := regexp.MustCompile(`accrete_\w+`).FindAllString(string(rules), -1)
	want(t, "there are rules", len(names) > 10, true)
	for _, name := range names {
		want(t, name, strings.Contains(page, "\n"+name+"{") || strings.Contains(page, "\n"+name+" "), true)
	}
	for _, label := range regexp.MustCompile(`(kind|route|outcome)=("\w+")`).FindAllStringSubmatch(string(rules), -1) {
		want(t, label[0], strings.Contains(page, label[0]) || label[1] == "kind" && strings.Contains(api, label[2]), true)
	}
	manual, err := os.ReadFile("../../docs/alerts.md")
	must(t, err)
	for _, found := range regexp.MustCompile(`# TYPE accrete_(\w+)`).FindAllStringSubmatch(page, -1) {
		want(t, found[1]+" is in the manual", strings.Contains(string(manual), "`"+found[1]+"`"), true)
	}
}
