//go:build browser

package browsertest

import (
	_ "embed" // for faults.js
	"flag"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"example.com/accrete/internal/rig"
)

var screenshots = flag.String("screenshots", "", "save a picture of each page in this `folder`")

//go:embed faults.js
var findFaults string

// Faults lists what is wrong with the page as it looks now.
func (b *Tab) Faults() []string {
	b.Helper()
	return Evaluate[[]string](b, findFaults)
}

// Inspect checks the page in both themes, wide and at a phone's width, and leaves it wide and light.
func (b *Tab) Inspect(name string) {
	b.Helper()
	for _, look := range []struct {
		name, theme string
		width       int64
	}{{"phone", "light", 360}, {"phone-dark", "dark", 360}, {"dark", "dark", 1200}, {"light", "light", 1200}} {
		if look.name == "phone-dark" && *screenshots == "" {
			continue // the others have its faults
		}
		theme := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.theme}}
		_, err := chromedp.Call(b.Ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: theme})
		rig.Must(b, err)
		b.Do(chromedp.EmulateViewport(look.width, 800))
		rig.Want(b, "faults of "+name+" in the "+look.name+" look", b.Faults(), []string{})
		if *screenshots != "" {
			picture, err := chromedp.Run(b.Ctx, chromedp.FullScreenshot(100))
			rig.Must(b, err)
			rig.Must(b, os.WriteFile(filepath.Join(*screenshots, name+"-"+look.name+".png"), picture, 0o644))
		}
	}
}
