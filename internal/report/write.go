package report

import (
	"html/template"
	"io"

	"example.com/accrete"
)

var document = template.Must(template.New("").Parse(`<!doctype html><meta charset="utf-8"><title>{{.Title}}</title><h1>{{.Title}}</h1><p>{{.About}}`))

// Write writes the model's page as one HTML file that needs no other.
func Write(w io.Writer, title string, m *accrete.Model) error {
	return document.Execute(w, Build(title, m))
}
