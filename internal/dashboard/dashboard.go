// Package dashboard is the web application of accrete serve. It is static files only:
// the browser asks the server's API for all data. docs/dashboard.md is its manual.
package dashboard

import (
	"embed"
	"io/fs"
	"net/http"

	"example.com/accrete/internal/report"
)

//go:embed assets
var assets embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Handler serves the page at /, its own files under /assets/app/, and those that draw
// a report under /assets/.
func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", serve(assets, "dashboard.html"))
	mux.Handle("GET /assets/app/{file...}", serve(assets, ""))
	mux.Handle("GET /assets/{file...}", serve(report.Assets(), ""))
	return mux
}

// serve answers with the named file of the folder assets, or else the one in the path.
func serve(files fs.FS, name string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		path := "assets/" + name + r.PathValue("file")
		if info, err := fs.Stat(files, path); err != nil || info.IsDir() {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-cache")
		http.ServeFileFS(w, r, files, path)
	}
}
