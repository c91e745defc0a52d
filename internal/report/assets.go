package report

import (
	"embed"
	"io/fs"
)

//go:embed assets
var assets embed.FS

// Assets returns the scripts and styles that draw a [Page], in a folder called assets.
func Assets() fs.FS { return assets }
