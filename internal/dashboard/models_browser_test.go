//go:build browser

package dashboard_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/accrete/internal/browsertest"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/rig"
	"example.com/accrete/internal/server"
	"example.com/accrete/internal/server/alert"
)

func (s *site) accuracy(model string) float64 {
	return s.listing(model)["metrics"].(map[string]any)["accuracy"].(float64)
}

func TestBrowserComparesOnTheSameRowsAndPromotes(t *testing.T) {
	s := startSite(t, server.Config{})
	// The leader is blind to what matters, but has a past in which it was nearly always right.
	s.teach("churn", `{"target": "churned", "ignore": ["calls"], "max_memory": 9000000, "params": {"preset": "fast"}}`,
		strings.ReplaceAll(customers(0, 3000), ",yes", ",no")+"C99999,basic,9,50,yes\n")
	s.ok("churn", "POST snapshots", `{"name": "start"}`)
	s.ok("seeing", "PUT", `{"follows": "churn", "numeric": ["calls"], "params": {"preset": "fast"}}`)
	s.ok("spending", "PUT", `{"follows": "churn", "target": "spend", "params": {"preset": "fast"}}`)
	u := s.visit("#churn/compare")
	u.sees("No verdict yet")
	u.click("Start a challenger")
	u.click("Leave out columns")
	u.click("plan")
	u.Inspect("challenger")
	u.click("Start it")
	u.sees("churn-challenger against churn")
	spec := s.ok("churn-challenger", "GET", "")["spec"].(map[string]any)
	kept := []any{spec["ignore"], spec["max_memory"], spec["params"].(map[string]any)["preset"]}
	rig.Want(t, "settings", fmt.Sprint(kept), "[[plan calls] 9e+06 fast]")
	u.click("Remove the challenger")
	u.sees("churn-challenger is deleted")
	u.click("Remove it")
	u.Await(all(".contest") + ".length === 2")

	u.click("Learn")
	u.drop("tuesday.csv", customers(5000, 600))
	u.click("Learn the file")
	u.sees("Learned 600 rows.")
	s.ok("churn", "POST snapshots/start/rollback", "")
	s.ok("churn", "POST learn", customers(6000, 500))
	rig.Want(t, "the leader's lifetime looks better", s.accuracy("churn") > s.accuracy("seeing"), true)
	u.click("Compare")
	u.sees("The challenger is better")
	u.AwaitText(".contest:last-child", "These cannot be compared")
	rig.Want(t, "charts and buttons", u.offered(".contest .card h2, .contest > .actions button"),
		[]string{"On the same rows", "Promote the challenger…", "Remove the challenger…", "Remove the challenger…"})
	rig.Want(t, "what differs", u.Texts(".differences tbody tr > *")[:3], []string{"Columns left out", "calls", "–"})
	u.Inspect("compare")
	u.click("Numbers")
	u.AwaitText(".numbers tr:last-child td:first-child", "500") // the rows that both have now, and no others
	rig.Want(t, "gaps in a line", strings.Contains(u.Texts(".numbers")[0], "–"), false)

	u.click("Promote the challenger")
	rig.Want(t, "rows until it is confirmed", s.rows("churn"), 3501)
	u.sees("it will know 1,100 rows, where it now knows 3,501")
	u.Inspect("promote")
	u.click("Promote it")
	u.sees("The challenger was promoted.")
	rig.Want(t, "rows", s.rows("churn"), 1100)
}

func TestBrowserKeepsSnapshotsAndDeletes(t *testing.T) {
	s := startSite(t, server.Config{})
	s.teach("churn", fast, customers(0, 300))
	u := s.visit("#churn/snapshots")
	u.click("Take a snapshot")
	u.Do(chromedp.KeyEvent("monday" + kb.Enter))
	u.AwaitText(".snapshots", "monday")
	u.click("Rename")
	u.set("Name", "before <i>tuesday")
	u.click("Save")
	u.AwaitText(".snapshots", "before <i>tuesday")
	s.ok("churn", "POST learn", customers(1000, 200))
	u.click("Predict from it")
	u.click("Switch")
	u.sees("Predictions come from a snapshot")
	u.Inspect("snapshots")
	u.click("Predict from the latest")
	u.click("Switch")
	u.sees("Predictions now come from the latest")
	u.click("Download")
	rig.Want(t, "a snapshot's file", u.downloaded("churn-before*.acc")[1:4], "ACC")

	u.click("Restore")
	u.Inspect("restore")
	u.Do(chromedp.KeyEvent(kb.Enter)) // which cancels
	u.Await("!document.querySelector('dialog') && document.activeElement.innerText === 'Restore'")
	rig.Want(t, "rows", s.rows("churn"), 500)
	u.click("Restore")
	u.click("Restore it")
	u.sees("The model is back at 300 rows.")
	u.sees("Taken before the model was replaced")
	u.click("Delete")
	u.click("Delete it")
	u.Await(all(".snapshots tbody tr") + ".length === 1")

	u.click("Manage")
	u.click("Download the model")
	rig.Want(t, "the model's file", u.downloaded("churn.acc")[1:4], "ACC")
	u.Inspect("manage")
	u.click("Delete the model")
	u.click("Delete it")
	u.sees("No models yet")
	status, _ := s.try("churn", "GET", "")
	rig.Want(t, "the model", status, http.StatusNotFound)
}

// isDrawnAt returns an expression for whether the model's blue line crosses the score's chart at a share of its width.
func isDrawnAt(share string) string {
	return `((canvas, over) => {
		const strip = new OffscreenCanvas(1, over.offsetHeight).getContext("2d");
		strip.drawImage(canvas, -Math.round(over.offsetLeft + ` + share + ` * over.offsetWidth), -over.offsetTop);
		return strip.getImageData(0, 0, 1, over.offsetHeight).data
			.some((red, i, all) => i % 4 === 0 && all[i + 2] - red > 100);
	})(...["canvas", ".u-over"].map((part) => document.querySelector("[data-view=score] " + part)))`
}

func TestBrowserForgetsASpanPickedOnTheChart(t *testing.T) {
	s := startSite(t, server.Config{})
	s.teach("churn", `{"target": "churned", "time": "day", "params": {"preset": "fast"}}`,
		withColumn(customers(0, 800), "day", func(row int, _ string) string {
			return time.Date(2025, 1, 1, 6*row, 0, 0, 0, time.UTC).Format(time.DateTime)
		}))
	forgotten := func() string { return fmt.Sprint(s.ok("churn", "GET", "")["forgotten"]) }
	u := s.visit("#churn")
	u.Await("document.querySelector('[data-view=score] .u-over')")
	box := browsertest.Evaluate[[]float64](u.Tab, "((b) => [b.left + b.width / 4, b.left + b.width / 2, b.top + 40])"+
		"(document.querySelector('[data-view=score] .u-over').getBoundingClientRect())")
	u.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, box[0], box[2]),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, box[0], box[2], chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, box[1], box[2], chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, box[1], box[2], chromedp.ButtonLeft))
	u.sees("You picked the rows from 2025-02")
	u.Inspect("picked")
	u.click("Forget these rows")
	u.sees("would be forgotten")
	u.Inspect("forget")
	counted := strings.Fields(u.Texts("dialog .notice strong")[0])[0]
	rig.Want(t, "forgotten by the dry run", forgotten(), "<nil>")
	u.click("Forget them")
	u.sees("Forgot " + counted + " rows.")
	rig.Want(t, "forgotten", forgotten(), counted)
	u.AwaitText(".facts", "after forgetting "+counted+" of 800")
	u.sees("The lines break where rows were forgotten.")
	rig.Want(t, "zoomed charts", len(u.Texts(".zoomed")), 0)
	u.Await(isDrawnAt("0.75") + " && !" + isDrawnAt("0.375"))
	u.Inspect("forgotten")
	u.click("Models")
	u.AwaitText(".models", "after forgetting "+counted)
	u.click("churn")

	u.click("Manage")
	u.click("Forget rows")
	u.set("First row", "1")
	u.set("Last row", "10")
	u.click("Count the rows")
	u.sees("10 rows would be forgotten")
	u.set("Last row", "20")
	rig.Want(t, "buttons once the count is out of date", u.offered("button"), []string{"Count the rows", "Cancel"})
}

func TestBrowserNamesTheSnapshotsThatForgettingWouldDelete(t *testing.T) {
	s := startSite(t, server.Config{})
	s.teach("m", `{"target": "churned", "learner": "mlp", "params": {"hidden": "2"}}`, customers(0, 1001))
	s.ok("f", "PUT", `{"follows": "m", "learner": "forest", "params": {"preset": "fast"}}`)
	s.ok("m", "POST learn", customers(2000, 50))
	s.ok("m", "POST snapshots", `{"name": "network"}`) // which cannot forget
	s.ok("m", "POST promote/f", "")
	u := s.visit("#m/manage")
	count := func() {
		u.click("Forget rows")
		u.set("First row", "1")
		u.set("Last row", "10")
		u.click("Count the rows")
	}
	count()
	u.sees(`Snapshot "network" of model "m" is pinned`)
	u.Inspect("forget-refused")
	u.click("Go to the snapshots")
	u.AwaitText(".snapshots", "network")
	s.ok("m", "PUT snapshots/network", `{"pinned": false}`)
	u.click("Manage")
	count()
	u.sees("The snapshot “network” of “m”")
	u.sees("“f” forgets 10 rows too.")
	u.Inspect("forget-snapshots")
}

func TestBrowserShowsWhatIsWrong(t *testing.T) {
	s := startSite(t, server.Config{})
	s.teach("churn", fast, customers(0, 400))
	s.teach("orders", fast, customers(0, 300))
	s.teach("sharded", `{"target": "churned", "shards": 2, "params": {"preset": "fast"}}`, customers(0, 600))
	for i := range 50 {
		s.ok(fmt.Sprint("shop-", i), "PUT", fast)
	}
	u := s.visit("")
	u.sees("Nothing needs attention")
	u.sees("The first 50 of 53 models")
	for range 30 {
		s.try("orders", "POST learn", `{"calls": `)
	}
	u.hurry()
	u.sees("1 of 53 models needs attention")
	u.AwaitText(".models tbody tr:first-child", "Rows are being refused")
	u.set("Search the models", "SHOP-4")
	rig.Want(t, "found", len(u.Texts(".models a")), 11)
	u.set("Search the models", "r")
	u.Inspect("overview")

	u.Exec("location.hash = 'orders'")
	u.AwaitText("#alerts", "Rows are being refused")
	u.AwaitText(".facts .figure", "300")
	u.Inspect("alerts")
	u.click("Numbers")
	for polls := s.count("GET /dashboard/orders/status"); s.count("GET /dashboard/orders/status") < polls+3; {
		u.hurry()
	}
	rig.Want(t, "views built", s.count("GET /dashboard/orders"), 1)
	s.ok("orders", "POST learn", customers(1000, 100))
	u.AwaitText("details[open] td", "400") // by the timer
	rig.Want(t, "focus", browsertest.Evaluate[string](u.Tab, "document.activeElement.tagName"), "SUMMARY")

	u.Exec("location.hash = 'sharded'")
	u.AwaitText("#shards", "Shard 1")
	u.AwaitText(".facts", fmt.Sprintf("%.1f%% over all rows", 100*s.accuracy("sharded")))
	u.Inspect("sharded")
	u.click("Manage")
	u.click("Forget rows")
	rig.Want(t, "ways", u.Texts("dialog option"), []string{"Their times", "A column’s value", "A file of them"})
	u.set("Name the rows by", "file")
	path := filepath.Join(t.TempDir(), "bad.csv")
	rig.Must(t, os.WriteFile(path, []byte(customers(0, 7)), 0o600))
	u.Do(chromedp.SetUploadFiles(chromedp.CSS("dialog [type=file]"), []string{path}))
	u.click("Count the rows")
	u.click("Forget them")
	u.sees("Forgot 7 rows.")
}

func TestBrowserTellsOfAStoppedFeedAndWakesNothing(t *testing.T) {
	s := startSiteOn(t, cluster.Config{IdleAfter: 300 * time.Millisecond},
		server.Config{Alerts: alert.Config{LeastSilence: time.Millisecond}})
	s.teach("once", fast, customers(0, 50))
	s.teach("feed", fast, customers(0, 50))
	for i, start := 1, time.Now(); ; i++ { // until it has lasted for several of its own pauses
		s.ok("feed", "POST learn", customers(100*i, 1))
		if gap, _ := s.listing("feed")["usual_gap"].(float64); gap > 0 && time.Since(start).Seconds() > 10*gap {
			break
		}
	}
	isLoaded := func() bool { return s.listing("once")["loaded"] == true || s.listing("feed")["loaded"] == true }
	for start := time.Now(); isLoaded(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("the models were never unloaded")
		}
	}
	u := s.visit("")
	u.sees("1 of 2 models needs attention")
	u.set("Search the models", "stopped")
	rig.Want(t, "found", u.Texts(".models a"), []string{"feed"})
	u.AwaitText(".models", "accuracy")
	rig.Want(t, "loaded by the first screen", isLoaded(), false)
	u.Exec("location.hash = 'feed/snapshots'")
	u.AwaitText("#alerts", "Rows have stopped. No row or label has come for")
	u.sees("There are none yet")
	rig.Want(t, "loaded by its alerts and snapshots", isLoaded(), false)
}

func TestBrowserKeepsToATokensScope(t *testing.T) {
	s := startSite(t, server.Config{Tokens: []server.Token{
		{Secret: "w", Access: server.Write}, {Secret: "team", Access: server.Write, Model: "our-*"},
	}})
	s.ok("theirs", "PUT", fast)
	s.ok("our-follower", "PUT", `{"follows": "theirs"}`)
	u := s.visit("#our-follower/manage")
	u.set("Token", "team")
	u.click("Continue")
	u.sees("Delete the model")
	rig.Want(t, "controls", u.offered("main a, main button"), []string{
		"Overview", "Predict", "Compare", "Snapshots", "Manage", "Download the model", "Delete the model…",
	})
	u.click("Models")
	u.AwaitText(".models", "our-follower")
	rig.Want(t, "models", u.Texts(".models a"), []string{"our-follower"})
	u.click("New model")
	u.drop("churn.csv", customers(0, 50))
	u.click("Learn the file")
	u.sees("Learned 50 rows.")
	rig.Want(t, "rows", s.rows("our-churn"), 50)
}

func TestBrowserOffersWhatItsTokenAllows(t *testing.T) {
	s := startSite(t, server.Config{Tokens: []server.Token{
		{Secret: "w", Access: server.Write}, {Secret: "r", Access: server.Read}, {Secret: "p", Access: server.Predict},
		{Secret: "s", Access: server.Site, Model: "all", Site: "north"},
	}})
	s.teach("churn", fast, customers(0, 100))
	s.ok("churn", "POST snapshots", "")
	u := s.visit("#churn/snapshots")
	enter := func(token, answer string) {
		u.set("Token", token)
		u.click("Continue")
		u.sees(answer)
	}
	enter("wrong", "does not know that token")
	enter("p", "can only ask for predictions")
	enter("s", "That is a site’s token")
	u.Inspect("token")
	enter("r", "Taken on request")
	rig.Want(t, "a reader's controls", u.offered("main a, main button"),
		[]string{"Overview", "Predict", "Compare", "Snapshots"})
	const stored = "[...Object.values(sessionStorage), ...Object.values(localStorage), location.search]"
	rig.Want(t, "storage", browsertest.Evaluate[[]string](u.Tab, stored), []string{"r", ""})
	u.click("Predict")
	u.drop("new.csv", customers(500, 20))
	u.click("Predict and download")
	rig.Want(t, "answers", len(u.downloadedTable("new-predictions.csv")), 21)
	u.click("Models")
	u.sees("Nothing needs attention")
	rig.Want(t, "a reader's first screen", u.offered("main a, main button"), []string{"churn"})
	u.click("Sign out")
	enter("w", "New model")
}

func TestBrowserTellsOfTroubleAndRecovers(t *testing.T) {
	s := startSite(t, server.Config{})
	s.teach("m", fast, customers(0, 100))
	u := s.visit("#gone%")
	u.sees("There is no model of this name")
	u.Exec("location.hash = 'm'")
	u.AwaitText(".facts .figure", "100")
	s.isDown.Store(true)
	u.hurry()
	u.AwaitText("#trouble", "cannot be reached")
	u.AwaitText(".facts .figure", "100")
	s.isDown.Store(false)
	u.hurry()
	u.Await("!document.querySelector('#trouble .notice')")

	requestsWhen := func(hidden string) bool {
		return browsertest.Evaluate[bool](u.Tab, `(async () => {
			let requests = 0;
			window.fetch = () => new Promise(() => requests++);
			Object.defineProperty(document, "hidden", { value: `+hidden+`, configurable: true });
			document.dispatchEvent(new Event("visibilitychange"));
			await new Promise((next) => setTimeout(next));
			return requests > 0 })()`)
	}
	rig.Want(t, "requests when hidden, then shown", []bool{requestsWhen("true"), requestsWhen("false")},
		[]bool{false, true})
}
