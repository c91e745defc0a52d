//go:build browser

package dashboard_test

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/accrete/internal/browsertest"
	"example.com/accrete/internal/rig"
	"example.com/accrete/internal/server"
)

// withColumn adds one to CSV.
func withColumn(text, name string, cell func(row int, line string) string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for row, line := range lines[1:] {
		lines[row+1] += "," + cell(row, line)
	}
	lines[0] += "," + name
	return strings.Join(lines, "\n") + "\n"
}

func TestBrowserMakesAModelFromAFile(t *testing.T) {
	s := startSite(t, server.Config{})
	u := s.visit("")
	u.sees("No models yet")
	u.Inspect("welcome")
	file := withColumn(customers(0, 600), "zip", func(row int, _ string) string { return strconv.Itoa(10115 + row%7) })
	file = withColumn(file, "reason", func(_ int, line string) string {
		return map[bool]string{true: "price"}[strings.Contains(line, "yes")]
	})
	u.drop("customers.csv", file)
	u.sees("600 rows and 7 columns")
	u.set("Column to predict", "churned")
	u.sees(`Column "reason" alone gives`)
	rig.Want(t, "types", u.Texts(".columns td:nth-child(2)"),
		[]string{"An id, so not used", "Category", "Number", "Number", "To predict", "Number", "Category"})
	u.Inspect("create")
	u.click("Leave it out")
	u.AwaitText(".columns", "Left out")
	u.set("Correction of zip", "categorical")
	u.AwaitText(".columns tr:nth-child(6) td:nth-child(2)", "Category")
	status, _ := s.try("customers", "GET", "")
	rig.Want(t, "the model before it is asked for", status, http.StatusNotFound)

	u.click("Learn the file")
	u.sees("Learned 600 rows.")
	u.Inspect("created")
	announced := u.Texts(".job .notice.good")[0]
	spec := s.ok("customers", "GET", "")["spec"].(map[string]any)
	rig.Want(t, "settings", fmt.Sprint(spec["target"], spec["ignore"], spec["categorical"]), "churned[reason] [zip]")
	u.click("Open the model")
	u.AwaitText(".facts .figure", "600")
	rig.Want(t, "focus", browsertest.Evaluate[string](u.Tab, "document.activeElement.innerText"), "customers")
	u.Inspect("model")
	expected := fmt.Sprintf("%.1f%%", 100*s.listing("customers")["far"].(map[string]any)["accuracy"].(float64))
	rig.Want(t, "the headline", u.Texts(".facts .figure")[1], strings.Replace(expected, ".0%", "%", 1))
	rig.Want(t, announced+" has "+expected, strings.Contains(announced, "to expect now is "+expected), true)
	u.Do(chromedp.EmulateViewport(1280, 800))
	rig.Want(t, "a word is broken", browsertest.Evaluate[bool](u.Tab,
		all("[data-view=columns] td:first-child bdi")+".some((e) => e.getClientRects().length > 1)"), false)
	u.click("Models")
	u.AwaitText(".models", expected+" accuracy")
	u.click("customers")

	u.click("Learn")
	u.drop("grown.csv", file)
	u.click("Learn the file")
	u.sees("Nothing in the file was new. Skipped 600")
}

func TestBrowserAsksWhereTheCommandWouldStop(t *testing.T) {
	s := startSite(t, server.Config{})
	u := s.visit("#/new")
	u.drop("caf.csv", withColumn(strings.ReplaceAll(customers(0, 200), "basic", "caf\xe9"), "joined",
		func(row int, _ string) string { return fmt.Sprintf("%02d/%02d/2024", 1+row*7%12, 1+row*5%11) }))
	u.sees("not UTF-8")
	u.click("Western European")
	u.sees("and nothing shows which.")
	u.Inspect("ambiguous")
	u.click("Day first")
	u.AwaitText(".columns", "café")
	u.click("Learn the file")
	u.sees("Learned 200 rows.")
	rig.Want[any](t, "order of dates", s.ok("caf", "GET", "")["spec"].(map[string]any)["date_order"], "dmy")

	s.teach("m", fast, customers(0, 300))
	u.Exec("location.hash = 'm/learn'")
	u.drop("late.csv", customers(1000, 3000)+"C1,\"basic,1,2,no\n")
	u.click("Learn the file")
	u.sees("line 3002")
	rig.Want(t, "rows after a late fault", s.rows("m"), 300)
	late := regexp.MustCompile(`(?m)^(\w+,\w+,\d+)`).ReplaceAllString(customers(3000, 1100), "${1}000")
	_, late, _ = strings.Cut(late, "\n")
	u.drop("cents.csv", strings.ReplaceAll(customers(1000, 1024)+late, ".", ""))
	u.click("Learn the file")
	u.sees(`column "spend"`)
	u.Inspect("learn")
	u.click("It is right")
	u.sees(`column "calls"`) // which goes wrong later, and was not what was accepted
	u.click("It is right")
	u.sees("Learned 2,124 rows.")
}

func TestBrowserLearnsAFileOf100MB(t *testing.T) {
	s := startSite(t, server.Config{})
	const rows = 10_000
	path := filepath.Join(t.TempDir(), "large.csv")
	file, err := os.Create(path)
	rig.Must(t, err)
	w, padding := bufio.NewWriter(file), strings.Repeat("x", 10_000)
	for row, line := range strings.Fields(customers(0, rows)) {
		_, _ = fmt.Fprintf(w, "%s,%s%d\n", line, padding[:map[bool]int{true: 1, false: len(padding)}[row == 0]], row)
	}
	rig.Must(t, w.Flush())
	rig.Must(t, file.Close())
	u := s.visit("#/new")
	u.choose(path)
	u.sees("100 MB")
	u.sees("judged by the first 8") // hundred or so, which are all that were sent
	u.set("Correction of x0", "ignore")
	u.AwaitText(".columns", "Left out")
	u.click("Learner and its settings")
	u.set("Preset", "fast")
	u.Exec(`new MutationObserver(() => {
		window.sent ||= /^Sending the file · \d+%$/.test(document.querySelector(".working p")?.innerText)
	}).observe(document.body, {childList: true, subtree: true})`)
	u.click("Learn the file")
	u.sees("Learned 10,000 rows.")
	rig.Want(t, "rows", s.rows("large"), rows)
	rig.Want(t, "the share sent was shown", browsertest.Evaluate[bool](u.Tab, "window.sent"), true)
}

func TestBrowserShowsProgressAndStops(t *testing.T) {
	s := startSite(t, server.Config{})
	s.isSlow.Store(true)
	u := s.visit("#/new")
	u.drop("churn.csv", customers(0, 30_000))
	u.click("Learn the file")
	u.Await(`/^Learning · \d+% · [\d,]+ rows · accuracy/.test(document.querySelector(".working p").innerText)`)
	u.sees("As it learns")
	u.Inspect("learning")
	u.click("Stop")
	u.sees("None of the file was learned")
	s.isSlow.Store(false)
	status := http.StatusConflict // while the server is still at it
	for ; status == http.StatusConflict; time.Sleep(20 * time.Millisecond) {
		status, _ = s.try("churn", "POST learn-file", "")
	}
	rig.Want(t, "the model", status, http.StatusNotFound)
}

func TestBrowserWorksByKeyboardAndPredictsANumber(t *testing.T) {
	s := startSite(t, server.Config{})
	u := s.visit("")
	press := func(label, keys string) {
		t.Helper()
		u.tabTo(label)
		u.Do(chromedp.KeyEvent(keys))
	}
	press("New model", kb.Enter)
	u.sees("1. Choose a file")
	u.tabTo("Drop a file here") // where Enter opens the system's chooser
	u.drop("calls.csv", customers(0, 200))
	press("Column to predict", kb.ArrowUp)
	u.sees("It will predict a number")
	press("Learn the file", kb.Enter)
	press("Predict with it", kb.Enter)
	press("plan", "pro"+kb.Enter)
	u.AwaitText(".answer", "90% likely from")
	u.Inspect("number")
	rig.Want[any](t, "target", s.listing("calls")["target"], "spend")
	press("Manage", kb.Enter)
	press("Delete the model", kb.Enter)
	u.sees("cannot be undone")
	press("Delete it", kb.Enter)
	u.sees("No models yet")
}

func TestBrowserFindsPatterns(t *testing.T) {
	u := startSite(t, server.Config{}).visit("#/new")
	u.drop("people.csv", customers(0, 200))
	u.click("Find patterns")
	u.click("Learner and its settings")
	u.set("Learner", "mixture")
	u.click("Learn the file")
	u.click("Predict with it")
	u.set("spend", "9000")
	u.Exec(within("form") + ".at(-1).requestSubmit()")
	u.AwaitText(".answer", "Cluster")
	rig.Want(t, "tabs", u.offered(".tabs a"), []string{"Overview", "Predict", "Learn", "Snapshots", "Manage"})
}

func TestBrowserTellsOfAFileThatIsTooLarge(t *testing.T) {
	s := startSite(t, server.Config{MaxFile: 1000})
	s.teach("m", fast, customers(0, 10))
	path := filepath.Join(t.TempDir(), "large.csv")
	rig.Must(t, os.WriteFile(path, make([]byte, 20<<20), 0o600))
	u := s.visit("#m/learn")
	u.choose(path)
	u.click("Learn the file")
	u.sees("raise --max-file")
}

func TestBrowserPredicts(t *testing.T) {
	s := startSite(t, server.Config{})
	s.teach("churn", fast, customers(0, 800))
	u := s.visit("#churn/predict")
	u.set("plan", "basic")
	u.set("calls", "11")
	rig.Want(t, "choices", len(u.Texts("datalist option")), 3)
	u.sees("rows of class “\u2068yes") // the rarer
	u.Exec("{ const e = document.querySelector('[type=range]'); e.value -= 2; e.dispatchEvent(new Event('input')) }")
	u.click("Use this threshold")
	u.Exec(within("form") + ".at(-1).requestSubmit()")
	u.AwaitText(".answer", "Why")
	rig.Want(t, "answer, flag and strongest reason",
		append(u.Texts(".answer .figure"), u.Texts(".answer figure:last-child th")[0]), []string{"yes", "yes", "calls"})

	u.drop("next week.csv", strings.Replace(customers(5000, 300), "C05000", "=1+1", 1))
	u.click("Add the reasons")
	u.click("Predict and download")
	records := u.downloadedTable("next week-predictions.csv")
	u.sees("Downloaded 300 rows")
	u.Inspect("predict")
	rig.Want(t, "a formula", records[1][0], "'=1+1")
	rig.Want(t, "reasons", slices.Contains(records[0], "effect_calls"), true)
	chance, flagged, lowered := slices.Index(records[0], "p_yes"), slices.Index(records[0], "flagged"), 0
	for _, record := range records[1:] {
		p, err := strconv.ParseFloat(record[chance], 64)
		rig.Must(t, err)
		if rig.Want(t, "the flag at "+record[chance], record[flagged] == "yes", p >= 0.3); p >= 0.3 && p < 0.5 {
			lowered++
		}
	}
	rig.Want(t, "rows, and any that only this threshold flags", fmt.Sprint(len(records)-1, lowered > 0), "300 true")
}

func TestBrowserKeepsOneRowsAnswerTrue(t *testing.T) {
	s := startSite(t, server.Config{})
	member := func(row int, _ string) string { return []string{"yes", "no"}[row%2] }
	s.teach("m", fast, strings.ReplaceAll(withColumn(customers(0, 100), "member", member), ",yes,", ",no,")+
		"C99999,pro,0,50,yes,no\n")
	s.ok("m", "POST snapshots", `{"name": "naive"}`)
	s.ok("m", "POST learn", withColumn(customers(200, 600), "member", member))
	u := s.visit("#m/predict")
	u.set("plan", "basik")
	u.set("calls", "11")
	u.set("member", "yes")
	rig.Want(t, "a yes or no", u.Texts("form .field select:not(details *) option"), []string{"Not known", "Yes", "No"})
	u.Exec(within("form") + ".at(-1).requestSubmit()")
	u.AwaitText(".answer > :first-child", "knows no “basik” in “plan”")
	u.AwaitText(".answer .figure", "yes")
	u.Inspect("row")
	s.ok("m", "POST snapshots/naive/rollback", "")
	u.hurry()
	u.AwaitText(".answer .figure", "no")

	u.drop("neu.csv", strings.NewReplacer(",", ";", ".", ",").Replace(customers(5000, 1)))
	u.click("Predict and download")
	got := u.downloaded("neu-predictions.csv")
	rig.Want(t, got, regexp.MustCompile(`;no;0,\d+;0,\d+\n`).MatchString(got), true)
}

func TestBrowserForecasts(t *testing.T) {
	text := "day,shop,sales\n"
	for day := range 70 {
		for shop, name := range []string{"north", "south"} {
			text += fmt.Sprintf("%s,%s,%.1f\n", time.Date(2025, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly),
				name, float64(50+30*shop+day%7*6)+float64(day*day%11)/2)
		}
	}
	s := startSite(t, server.Config{})
	u := s.visit("#/new")
	u.drop("sales.csv", text)
	u.click("Forecast")
	u.AwaitText(".columns", "The series") // which it has found
	u.set("Series", "")
	u.sees("In 70 rows, the series already has that time")
	u.set("Series", "shop")
	u.AwaitText(".columns", "The series")
	u.Inspect("create-forecast")
	u.click("Learn the file")
	u.sees("The mean error one step ahead is")
	rival := regexp.MustCompile(`repeating the last season gets \d+(\.\d+)?`).FindString(u.Texts(".job .notice")[0])
	rig.Want(t, "a baseline", rival != "", true)
	u.click("Predict with it")
	u.AwaitText("[data-view=forecast]", "south")
	u.set("Steps ahead", "3")
	u.click("Forecast and download")
	records := u.downloadedTable("sales-forecast.csv")
	rig.Want(t, "rows and the first", fmt.Sprint(len(records), records[1][:3]), "7 [north 2025-03-12 1]")
	u.Inspect("forecast")
	u.click("Models")
	u.AwaitText(".models", rival)
	u.Inspect("forecast-listed")
}

func TestBrowserKeepsNamesAsTextAndApart(t *testing.T) {
	long := func(middle string) string { return strings.Repeat("W", 300) + middle + strings.Repeat("W", 300) }
	columns := []string{
		`<img src=x onerror="window.ran=1">`, "__proto__", "a\u202eb, c&d=e", long("left"), long("right"), "=cmd()",
	}
	text := `"` + strings.Join(rig.Each(columns, strings.NewReplacer(`"`, `""`).Replace), `","`) + "\"\n"
	for row := range 200 {
		text += fmt.Sprintf("<b>%d,%d,%d.5,%d,%d,%s\n", row%3, row*7%11, row*5%13, row%5, row*3%7,
			[]string{"<img src=x>", "@" + long("")}[row*7%11/6])
	}
	name := `<img src=x onerror=window.ran=1> "100%" a?b#c ` + strings.Repeat("W", 80)
	s := startSite(t, server.Config{})
	u := s.visit("#/new")
	u.drop("<img src=x>\"`accept`.csv", text)
	u.set("Column to predict", columns[5])
	u.sees("It will choose among 2 labels")
	u.set("Name of the model", name)
	labels := u.Texts(".columns tbody th")
	rig.Want(t, "labels", labels[:3], []string{columns[0], columns[1], "a\ufffdb, c&d=e"})
	rig.Want(t, "what differs", strings.Contains(labels[3], "left") && strings.Contains(labels[4], "right"), true)
	u.Inspect("hostile-create")
	u.click("Learn the file")
	u.click("Open the model")
	u.AwaitText(".facts .figure", "200")
	u.Inspect("hostile-model")

	u.click("Predict")
	u.set("__proto__", "10")
	u.Exec(within("form") + ".at(-1).requestSubmit()")
	u.AwaitText(".answer .figure", "@WWW")
	u.drop("again.csv", text)
	u.click("Predict and download")
	records := u.downloadedTable("again-predictions.csv")
	rig.Want(t, "header", records[0][:7], append(columns[:5:5], "'=cmd()", "prediction"))
	u.Inspect("hostile-predict")

	u.click("Compare")
	u.click("Start a challenger")
	u.click("Start it")
	u.sees("No verdict yet")
	u.Inspect("hostile-compare")
	u.click("Models")
	u.AwaitText(".models", name)
	u.Inspect("hostile-overview")
}
