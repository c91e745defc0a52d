//go:build browser

package report

import (
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"example.com/accrete/internal/browsertest"
	"example.com/accrete/internal/phrase"
)

func reportOf(t *testing.T, title, specimen string) string {
	var file strings.Builder
	must(t, Write(&file, title, modelOf(t, specimen)))
	return file.String()
}

func openFile(t *testing.T, content string) tab {
	path := filepath.Join(t.TempDir(), "report.html")
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return open(t, "file://"+path)
}

func TestBrowserDrawsEveryReport(t *testing.T) {
	for _, s := range specimens {
		t.Run(s.name, func(t *testing.T) {
			b := openFile(t, reportOf(t, s.name, s.name))
			want(t, "titles", b.Texts("h2"),
				mapped(Build("", modelOf(t, s.name)).Views, func(v View) string { return v.Title }))
			b.Inspect(s.name)
			b.Exec(browsertest.All("details:not([hidden])") + ".forEach((d) => { d.open = true })")
			b.Await(browsertest.All("details[open]") + ".every((d) => d.querySelector('td'))")
			want(t, "faults among the numbers", b.Faults(), []string{})
		})
	}
}

func TestBrowserKeepsNamesAsText(t *testing.T) {
	names := slices.Sorted(slices.Values(mapped(awkward, shortNames{}.name)))
	for specimen, views := range map[string][]string{
		"awkward tasks": {"confusion", "transfer"},
		"awkward sites": {"sharing", "sites"},
	} {
		b := openFile(t, reportOf(t, awkward[1], specimen))
		want(t, "title", b.Texts("h1, title"), []string{awkward[1] + " · accrete", awkward[1]})
		for _, view := range views {
			got := mapped(b.Texts("[data-view="+view+"] figure:first-child th[scope=row]"), func(text string) string {
				return regexp.MustCompile(`^\d\. `).ReplaceAllString(text, "") // the number of its column
			})
			want(t, view, slices.Sorted(slices.Values(got)), names)
		}
	}
}

func TestBrowserShowsValuesUnderThePointer(t *testing.T) {
	b := openFile(t, reportOf(t, "", "drift"))
	b.Await("document.querySelector('.u-over')")
	const script = "((box) => [box.right - 3, box.top + 9])(document.querySelector('.u-over').getBoundingClientRect())"
	corner := browsertest.Evaluate[[]float64](b.Tab, script)
	b.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, corner[0], corner[1]))
	scores := chartOf(t, "drift", "score").Lines.Series[0].Values
	b.AwaitText(".tip", "rows 2,351 to 2,400\nmodel\n"+phrase.Percent(float64(scores[len(scores)-1])))
}

// A notebook shows a report like this.
func TestBrowserDrawsAReportInAFrame(t *testing.T) {
	b := openFile(t, `<!doctype html><iframe srcdoc="`+html.EscapeString(reportOf(t, "framed", "curve"))+`"></iframe>`)
	b.Await("frames[0].document.querySelectorAll('line-plot canvas').length === 2")
}
