//go:build browser

package report

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "save a picture of each page in this `folder`")

var chromium context.Context

func TestMain(m *testing.M) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		log.Fatalf("the browser tests need Chromium: %v", err)
	}
	// The defaults turn off background networking, and the sandbox only for root.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	defer stop()
	chromium, stop = chromedp.NewContext(allocator)
	defer stop()
	if err := chromedp.Do(chromium); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// A tab fails its test if a script throws or the content security policy objects.
type tab struct {
	*testing.T
	ctx context.Context
}

func open(t *testing.T, url string) *tab {
	ctx, closeTab := chromedp.NewContext(chromium)
	messages := chromedp.Console(ctx)
	var listener sync.WaitGroup
	listener.Go(func() {
		for message, err := range messages {
			if err == nil && message.Source != "network" { // some tests provoke failed requests
				t.Errorf("the console says: %s", message.Text)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		listener.Wait()
	})
	b := &tab{t, ctx}
	b.do(chromedp.EmulateViewport(1200, 800), chromedp.Navigate(url))
	return b
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	must(b, chromedp.Do(b.ctx, actions...))
}

func evaluate[T any](b *tab, expression string) T {
	b.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	must(b, err)
	return result
}

func (b *tab) run(statements string) {
	b.Helper()
	evaluate[bool](b, statements+"; true")
}

// await waits until a condition holds.
func (b *tab) await(condition string) {
	b.Helper()
	deadline := time.Now().Add(20 * time.Second)
	for ; !evaluate[bool](b, "Boolean("+condition+")"); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			text := evaluate[string](b, "document.body.innerText")
			b.Fatalf("waited in vain for %s, on a page that says:\n%s", condition, text)
		}
	}
}

func (b *tab) awaitText(selector, text string) {
	b.Helper()
	b.await(all(selector) + ".some((e) => e.checkVisibility() && e.innerText.includes(" + literal(text) + "))")
}

func (b *tab) texts(selector string) []string {
	b.Helper()
	return evaluate[[]string](b, all(selector)+".map((e) => e.textContent)")
}

func all(selector string) string { return "[...document.querySelectorAll(" + literal(selector) + ")]" }

func literal(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

// inspect checks the page in both themes and at a phone's width.
func (b *tab) inspect(name string) {
	b.Helper()
	for _, look := range []struct {
		name, theme string
		width       int64
	}{{"light", "light", 1200}, {"dark", "dark", 1200}, {"phone", "light", 360}} {
		theme := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.theme}}
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: theme})
		must(b, err)
		b.do(chromedp.EmulateViewport(look.width, 800))
		want(b, "faults in the "+look.name+" look", evaluate[[]string](b, findFaults), []string{})
		if *screenshots != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			must(b, err)
			must(b, os.WriteFile(filepath.Join(*screenshots, name+"-"+look.name+".png"), picture, 0o644))
		}
	}
}

const findFaults = `(async () => {
  await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  const all = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
  const overflows = (e) => e.scrollWidth > e.clientWidth;
  const isBlank = (c) => !copy(c).getImageData(0, 0, c.width, c.height).data.some(Boolean);
  const copy = (c) => {
    const context = new OffscreenCanvas(c.width, c.height).getContext("2d");
    context.drawImage(c, 0, 0);
    return context;
  };
  const isUndrawn = (plot) => plot.querySelector("canvas")?.clientWidth !== plot.clientWidth;
  return [
    overflows(document.documentElement) && "the page scrolls sideways",
    ...all(".card").filter(overflows).map((card) => card.dataset.view + " overflows"),
    ...all(".name, .whole, td, th, figcaption").filter((e) => e.clientWidth > 0 && overflows(e))
      .map((e) => "cut short: " + e.innerText),
    all("line-plot").some(isUndrawn) && "a plot does not fill its place",
    all("canvas").some(isBlank) && "a canvas is blank",
    all("canvas, svg").some((e) => !e.closest("[aria-label], [aria-hidden]")) && "a picture has no text",
    (window.ran || all("img").length > 0) && "a name became markup",
    /NaN|undefined|null|\[object/.exec(document.body.innerText)?.[0],
  ].filter(Boolean);
})()`
