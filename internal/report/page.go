// Package report draws what a model has learned, as one offline HTML file or on a
// live dashboard.
//
// [Build] turns a model's tables into a few general charts, choosing by the tables'
// names and columns and never by the learner. The scripts in assets draw those
// charts and know nothing of models.
package report

import "example.com/accrete"

// A Page is everything that is shown of one model. Its size is bounded, and
// encoding/json always accepts it.
type Page struct {
	Title string   `json:"title"`
	About string   `json:"about"` // one line on what the model does
	Facts []Fact   `json:"facts"`
	Notes []string `json:"notes"` // things worth checking
	Views []View   `json:"views"`
}

// A Fact is a headline figure.
type Fact struct {
	Label  string `json:"label"`
	Value  string `json:"value"`
	Detail string `json:"detail,omitempty"`
}

// A View is one chart with its words.
type View struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Guide string `json:"guide"`          // one line on how to read it
	Note  string `json:"note,omitempty"` // what was left out
	Wide  bool   `json:"wide,omitempty"`
}

// Build returns the page of a model, which may be learning meanwhile.
func Build(title string, m *accrete.Model) *Page {
	return &Page{Title: title, About: m.Kind().Doc}
}
