//go:build browser

package report

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/browsertest"
)

const livePage = `<!doctype html><meta name="viewport" content="width=device-width">
<link rel="stylesheet" href="assets/uplot/uPlot.min.css">
<link rel="stylesheet" href="assets/page.css"><link rel="stylesheet" href="assets/charts.css">
<script src="assets/uplot/uPlot.iife.min.js"></script><main></main>
<script type="module">
import { PageDisplay } from "./assets/page.js";
window.heard = [];
for (const type of ["span", "spanreset"]) addEventListener(type, ({ detail }) => heard.push(detail ?? type));
window.display = new PageDisplay(document.querySelector("main"));
</script>`

// openLive shows a page as the dashboard does, so that newer ones can follow.
func openLive(t *testing.T, p *Page) tab {
	mux := http.NewServeMux()
	mux.Handle("/assets/", http.FileServerFS(assets))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(livePage)) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	b := open(t, server.URL)
	b.Await("window.display")
	b.show(p)
	return b
}

func (b tab) show(p *Page) {
	b.Helper()
	page, err := json.Marshal(p)
	must(b, err)
	b.Exec("display.show(" + string(page) + ")")
	b.Await("document.querySelector('.u-over')")
}

// placeIn returns the point that lies so far across and down an element.
func (b tab) placeIn(selector string, across, down float64) (x, y float64) {
	b.Helper()
	box := browsertest.Evaluate[[]float64](b.Tab, `((e) => {
		e.scrollIntoView({ block: "center" }); const b = e.getBoundingClientRect();
		return [b.left, b.width, b.top, b.height] })(document.querySelector(`+browsertest.Literal(selector)+`))`)
	return box[0] + across*box[1], box[2] + down*box[3]
}

func (b tab) drag(from, to float64) {
	b.Helper()
	left, y := b.placeIn(".u-over", from, 0.5)
	right, _ := b.placeIn(".u-over", to, 0.5)
	b.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, left, y, chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, right, y, chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, right, y, chromedp.ButtonLeft))
}

func (b tab) press(tool string) {
	b.Helper()
	b.Exec(browsertest.All(".tools button") + ".find((e) => e.textContent === " + browsertest.Literal(tool) + ").click()")
}

func (b tab) wantHeard(want string) {
	b.Helper()
	if got := browsertest.Evaluate[string](b.Tab, "JSON.stringify(heard.splice(0))"); got != want {
		b.Errorf("the events are %s, want %s", got, want)
	}
}

const caption = "[data-view=score] .axis.centred"

func TestBrowserZoomsAndKeepsTheZoom(t *testing.T) {
	rows := timed(600, hourly(time.DateTime, time.UTC))
	m := learned(t, forest.Kind(), fast(accrete.Spec{Target: "y", Time: "when"}), rows.Slice(0, 500))
	b := openLive(t, Build("m", m))
	b.AwaitText(caption, "1 Mar 2025 to 21 Mar 2025, 19:00 · rows 1 to 500")
	b.drag(0.6, 0.2)
	b.wantHeard(`[{"fromRow":101,"toRow":300,"since":"2025-03-05T04:00:00","until":"2025-03-13T11:00:00"}]`)
	b.press("Log scale")

	must(t, m.Learn(rows.Slice(500, 600)))
	b.show(Build("m", m))
	b.AwaitText(caption, "rows 101 to 300")
	b.AwaitText(".lines-head", "answers wrong, so lower is better (log scale)")
	b.wantHeard("[]")

	b.Do(chromedp.KeyEvent("+")) // the drag left the focus on the chart, and the refresh must have too
	b.AwaitText(caption, "rows 151 to 250")
	b.Exec(`document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }))`)
	b.AwaitText(caption, "rows 201 to 300")
	b.Exec("heard.length = 0")
	b.press("Show all")
	b.AwaitText(caption, "rows 1 to 600")
	b.wantHeard(`["spanreset"]`)

	b.press("By time")
	b.drag(0.5, 0.75)
	want(t, "the caption by row", b.Texts(caption), []string{"rows 301 to 450"})
	b.show(Build("another", m))
	b.AwaitText(caption, "rows 1 to 600")
}

func TestBrowserZoomsByTouch(t *testing.T) {
	b := openLive(t, Build("", modelOf(t, "drift")))
	_, err := chromedp.Call(b.Ctx, emulation.SetTouchEmulationEnabled,
		emulation.SetTouchEmulationEnabledParams{Enabled: true})
	must(t, err)
	touch := func(kind input.DispatchTouchEventType, across ...float64) {
		_, err := chromedp.Call(b.Ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{
			Type: kind, TouchPoints: mapped(across, func(across float64) *input.TouchPoint {
				x, y := b.placeIn(".u-over", across, 0.5)
				return &input.TouchPoint{X: x, Y: y}
			}),
		})
		must(t, err)
	}
	touch("touchStart", 0.255)
	touch("touchMove", 0.5)
	touch("touchEnd")
	b.AwaitText(caption, "rows 601 to 1,200")
	b.wantHeard(`[{"fromRow":601,"toRow":1200}]`)
}

func TestBrowserAveragesPointsUntilZoomed(t *testing.T) {
	history := sampled(1000, "row mae", func(_ *rand.Rand, i int) []any {
		return []any{50*i + 50, 1e-9 * float64(1+i%2*2)}
	})
	b := openLive(t, showcase{"history": history}.source(t, accrete.Regress).page(""))
	hover := func() {
		x, y := b.placeIn(".u-over", 0.4, 0.5)
		b.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	}
	hover()
	b.AwaitText(".tip", "rows 19,451 to 19,950\nmodel\n2.00e-9")
	b.drag(0.4, 0.42)
	hover()
	b.AwaitText(".tip", "rows 20,251 to 20,300\nmodel\n3.00e-9")
}

func TestBrowserTellsWhatAThresholdWouldDo(t *testing.T) {
	p := Build("", modelOf(t, "drift"))
	b, curve := openLive(t, p), viewOf(t, p, "thresholds").Charts[0].Thresholds.Curves[0]
	awaitPoint := func(point thresholdPoint) {
		t.Helper()
		b.AwaitText(".tradeoff", fmt.Sprintf("caught %s of the %s rows",
			whole(float64(point.Caught)), whole(float64(curve.Members))))
		b.AwaitText(".tradeoff", "falsely flagged "+whole(float64(point.False))+" of")
	}
	awaitPoint(curve.Points[10])
	b.Exec(`const slider = document.querySelector(".tradeoff input");
		slider.value = 6; slider.dispatchEvent(new Event("input"))`)
	awaitPoint(curve.Points[6])

	point := curve.Points[14]
	b.Do(chromedp.MouseClickXY(b.placeIn(".tradeoff svg", float64(point.Caught/curve.Members),
		float64(point.False/(point.Caught+point.False))+0.002)))
	awaitPoint(point)
	viewOf(t, p, "thresholds").Charts[0].Thresholds.Rows++
	b.show(p)
	b.AwaitText(".tradeoff", "at least 90%")
}

func TestBrowserShowsTinyValuesAndLongNamesWhole(t *testing.T) {
	b := openFile(t, reportOf(t, longNames[0], "tiny"))
	b.Do(chromedp.EmulateViewport(360, 800))
	b.AwaitText("[data-view=components]", "south")
	if cells := b.Texts(".matrix tbody td"); !strings.Contains(strings.Join(cells, " "), "e-4") {
		t.Errorf("the cells are %v", cells)
	}
	want(t, "faults", b.Faults(), []string{})
}

func TestBrowserDrawsForecastsWithBandsAFewAtFirst(t *testing.T) {
	b := openLive(t, Build("", modelOf(t, "shops")))
	const plots = `document.querySelectorAll("[data-view=forecast] canvas")`
	b.Await(plots + ".length === 6")
	// Of all that is drawn, only a band is faint, blue and broad.
	b.Await(`((c) => c.getContext("2d").getImageData(0, 0, c.width, c.height).data
		.filter((alpha, i) => i % 4 === 3 && alpha === 0x33).length > 200)(` + plots + "[0])")
	b.Exec(`document.querySelector("[data-view=forecast] .more").click()`)
	b.Await(plots + ".length === 8")
}
