//go:build unix

package cli

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"testing"
)

// promises checks, in the folder that a recipe's commands leave, what its prose claims.
var promises = map[string]func(folder){
	"docs/recipes/churn.md":     promiseChurn,
	"docs/recipes/fraud.md":     promiseFraud,
	"docs/recipes/demand.md":    promiseDemand,
	"docs/recipes/anomalies.md": promiseAnomalies,
	"docs/recipes/text.md":      promiseText,
	"docs/recipes/tuning.md":    promiseTuning,
	"docs/recipes/sites.md":     promiseSites,
	"docs/recipes/bad-day.md":   promiseBadDay,
}

func TestEveryRecipeIsListedAndChecked(t *testing.T) {
	const recipes = "docs/recipes/"
	index := readRepository(t, recipes+"README.md")
	for _, path := range findInRepository(t, recipes+"[a-z]*.md") {
		if !strings.Contains(index, "]("+strings.TrimPrefix(path, recipes)+")") {
			t.Errorf("the index has no link to %s", path)
		}
		if promises[path] == nil && pagesTestedElsewhere[path] == "" {
			t.Errorf("nothing checks what %s achieves", path)
		}
	}
}

func promiseChurn(f folder) {
	churned := map[string]bool{}
	for _, row := range f.records(f.read("due.csv")) {
		churned[row["customer"]] = row["churned"] == "yes"
	}
	calls := f.records("customer,prediction,p_no,p_yes\n" + f.read("calls.csv"))
	f.wantWithin("calls", float64(len(calls)), 50, 50)
	f.wantWithin("share of those called who left, against a quarter of all",
		shareOf(calls, func(r record) bool { return churned[r["customer"]] }), 0.7, 1)
}

func promiseFraud(f folder) {
	scores := f.scores("later.csv", "fraud.acc")
	f.wantWithin("average precision over chance", scores["average_precision"]/scores["chance_precision"], 5, 100)

	var chosen, acceptAll, reviewAll, missedByPrediction float64
	for _, row := range f.records(f.read("decisions.csv")) {
		loss := map[string]float64{"yes": 100}[row["fraud"]]
		chosen += map[string]float64{"accept": loss, "review": 5}[row["action"]]
		acceptAll, reviewAll = acceptAll+loss, reviewAll+5
		if row["prediction"] == "no" {
			missedByPrediction += loss
		}
	}
	f.wantWithin("cost over that of the cheaper fixed action", chosen/min(acceptAll, reviewAll), 0.1, 0.7)
	f.wantWithin("share of frauds that prediction misses", missedByPrediction/acceptAll, 0.5, 1)
}

func promiseDemand(f folder) {
	const week = 7 * 3 // rows
	all, forecasts := f.records(f.read("all.csv")), f.records(f.read("forecast.csv"))
	f.wantWithin("forecasts", float64(len(forecasts)), week, week)
	place := map[string]int{}
	for i, row := range all {
		place[row["store"]+row["date"]] = i
	}
	var ours, naive, stockouts float64
	for _, row := range forecasts {
		i := place[row["store"]+row["date"]]
		sold := all[i].number("sales")
		ours += math.Abs(row.number("prediction") - sold)
		naive += math.Abs(all[i-week].number("sales") - sold)
		if sold > row.number("q0.95") {
			stockouts++
		}
	}
	f.wantWithin("error over that of repeating last week", ours/naive, 0, 0.8)
	f.wantWithin("days on which q0.95 ran out", stockouts, 0, 3)
}

func promiseAnomalies(f folder) {
	rows := f.records(f.run("predict readings.csv --model pump.acc"))
	f.wantWithin("the healthy reading", rows[0].number("anomaly"), 0, 2)
	f.wantWithin("the hot pump", rows[1].number("anomaly"), 3, math.Inf(1))
	f.wantWithin("the blocked pipe", rows[2].number("anomaly"), 3, math.Inf(1))

	f.write("healthy.csv", f.run("generate pump --rows 3000 --seed 1"))
	rows = f.records(f.run("predict healthy.csv --model pump.acc"))
	for threshold, rate := range map[float64]float64{2: 0.01, 3: 0.001} {
		alarms := shareOf(rows, func(r record) bool { return r.number("anomaly") > threshold })
		f.wantWithin("false alarms over their stated rate", alarms/rate, 0, 3)
	}
}

func promiseText(f folder) {
	f.write("more.csv", f.run("generate tickets --rows 300 --seed 1"))
	f.wantWithin("accuracy", f.scores("more.csv", "teams.acc")["accuracy"], 0.9, 1)

	topics := map[string]bool{}
	for _, row := range f.records(f.run("predict inbox.csv --model topics.acc")) {
		topics[row["prediction"]] = true
	}
	f.wantWithin("topics of the three teams' messages", float64(len(topics)), 3, 3)
}

func promiseTuning(f folder) {
	best := math.Inf(1)
	for round := range 8 {
		for _, trial := range f.records(f.read("round-" + strconv.Itoa(round+1) + ".csv")) {
			best = min(best, trial.number("loss"))
		}
	}
	// So many random trials get there one time in 13.
	f.wantWithin("the lowest loss", best, 0, 0.01)
}

func promiseSites(f folder) {
	accuracy := func(model string) float64 { return f.scores("check.csv", model)["accuracy"] }
	better := max(accuracy("north.acc"), accuracy("south.acc"))
	f.wantWithin("gain over the better site", accuracy("all.acc")-better, 0.2, 1)
}

func promiseBadDay(f folder) {
	f.run("learn monday.csv wednesday.csv tuesday-mended.csv --target churned --model clean.acc")
	f.write("check.csv", f.run("generate customers --rows 1000 --seed 4"))
	clean := f.scores("check.csv", "clean.acc")["log_loss"]
	f.wantWithin("loss with the bad day", f.scores("check.csv", "before.acc")["log_loss"]/clean, 1.04, math.Inf(1))
	f.wantWithin("loss without it", f.scores("check.csv", "churn.acc")["log_loss"]/clean, 0.98, 1.02)
}

// A record is a row of CSV, by column.
type record map[string]string

func (r record) number(column string) float64 {
	v, err := strconv.ParseFloat(r[column], 64)
	if err != nil {
		return math.NaN()
	}
	return v
}

func (f folder) records(text string) (records []record) {
	f.t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	f.check(err)
	for _, row := range rows[1:] {
		r := record{}
		for j, name := range rows[0] {
			r[name] = row[j]
		}
		records = append(records, r)
	}
	return records
}

func shareOf(records []record, counts func(record) bool) (share float64) {
	for _, r := range records {
		if counts(r) {
			share += 1 / float64(len(records))
		}
	}
	return min(share, 1)
}

func (f folder) scores(file, model string) map[string]float64 {
	f.t.Helper()
	var evaluation struct{ Metrics map[string]float64 }
	f.check(json.Unmarshal([]byte(f.run("eval --json --model "+model+" "+file)), &evaluation))
	return evaluation.Metrics
}

func (f folder) wantWithin(what string, got, low, high float64) {
	f.t.Helper()
	if f.t.Logf("%s: %.4g", what, got); !(got >= low && got <= high) {
		f.t.Errorf("%s is %.4g, want %g to %g", what, got, low, high)
	}
}
