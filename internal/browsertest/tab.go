//go:build browser

// Package browsertest drives Chromium for the tests of pages.
package browsertest

import (
	"context"
	"encoding/json"
	"log"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/accrete/internal/rig"
)

const patience = 30 * time.Second

var chromium context.Context

// Main runs a package's tests with one browser.
func Main(m *testing.M) {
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

// A Tab fails its test if a script throws or the content security policy objects.
type Tab struct {
	*testing.T
	Ctx   context.Context
	Close func() // as the test's end does
}

// Open opens a tab at an address.
func Open(t *testing.T, url string) *Tab {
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
	b := &Tab{t, ctx, func() { closeTab(); listener.Wait() }}
	t.Cleanup(b.Close)
	b.Do(chromedp.EmulateViewport(1200, 800), chromedp.Navigate(url))
	return b
}

// Do performs the actions.
func (b *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	rig.Must(b, chromedp.Do(b.Ctx, actions...))
}

// Evaluate returns the value of an expression, or of the promise that it gives.
func Evaluate[T any](b *Tab, expression string) T {
	b.Helper()
	result, err := chromedp.Run(b.Ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	rig.Must(b, err)
	return result
}

// Exec runs statements.
func (b *Tab) Exec(statements string) {
	b.Helper()
	Evaluate[bool](b, statements+"; true")
}

// Await waits until a condition holds.
func (b *Tab) Await(condition string) {
	b.Helper()
	deadline := time.Now().Add(patience)
	for ; !Evaluate[bool](b, "Boolean("+condition+")"); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			text := Evaluate[string](b, "document.body.innerText")
			b.Fatalf("waited in vain for %s, on a page that says:\n%.3000s", condition, text)
		}
	}
}

// AwaitText waits until one of the selected elements shows a text.
func (b *Tab) AwaitText(selector, text string) {
	b.Helper()
	b.Await(All(selector) + ".some((e) => e.checkVisibility() && e.innerText.includes(" + Literal(text) + "))")
}

// Texts returns that of each selected element.
func (b *Tab) Texts(selector string) []string {
	b.Helper()
	return Evaluate[[]string](b, All(selector)+".map((e) => e.textContent)")
}

// All returns an expression for the array of the selected elements.
func All(selector string) string { return "[...document.querySelectorAll(" + Literal(selector) + ")]" }

// Literal writes a string in JavaScript.
func Literal(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
