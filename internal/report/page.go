// Package report draws what a model has learned, as one offline HTML file or on a
// live dashboard.
//
// [Build] turns a model's tables into a few general charts, choosing by the tables'
// names and columns and never by the learner. The scripts in assets draw those
// charts and know nothing of tables.
package report

import (
	"fmt"
	"strings"
	"time"

	"example.com/accrete"
)

// A Page is everything that is shown of one model. Its size is bounded, and
// encoding/json always accepts it.
type Page struct {
	Title string   `json:"title"`
	About string   `json:"about"` // one line on what the model does
	Facts []Fact   `json:"facts"`
	Notes []string `json:"notes"`           // things worth checking
	Stage string   `json:"stage,omitempty"` // why there are no scores yet
	Views []View   `json:"views"`
}

// A Fact is a headline figure.
type Fact struct {
	Label  string `json:"label"`
	Value  string `json:"value"`
	Detail string `json:"detail,omitempty"`
	Other  string `json:"other,omitempty"` // the same figure over other rows
}

// A View is one chart, or several of one type, with its words.
type View struct {
	ID     string  `json:"id"`
	Title  string  `json:"title"`
	Guide  string  `json:"guide"`          // one line on how to read it
	Note   string  `json:"note,omitempty"` // what was left out
	Wide   bool    `json:"wide,omitempty"`
	Charts []chart `json:"charts"`
	Shown  int     `json:"shown,omitempty"` // charts, until the reader asks for the rest; 0 means all
}

// A source is a model as it stood at about one moment.
type source struct {
	accrete.Summary
	shortNames
	model     *accrete.Model
	tables    map[string]*accrete.Table
	changes   []accrete.Change
	learnedAt func(row int64) time.Time // may be nil
}

// viewers lists the views in the page's order. Each gives nil if the model lacks
// its tables.
var viewers = []func(*source) *View{
	forecastView, aheadView, scoreView, surfaceView,
	timelineView, topicsView, stepsView, componentsView, mapView, countView, usageView, transitionsView,
	driftView, eventsView, thresholdView, calibrationView, confusionView,
	sharingView, sites.view, importance.view, recentImportance.view, relevance.view, strength.view,
	expertsView, transferView, layersView, columnsView,
}

// Build returns the page of a model, which may be learning meanwhile.
func Build(title string, m *accrete.Model) *Page {
	return BuildServed(title, m, new(accrete.Watcher), nil)
}

// BuildServed is [Build] for a served model, whose watcher has seen the rows that it predicted.
// learnedAt, which may be nil, dates the rows that have no time of their own. It counts them
// from 1, and gives zero where it does not know.
func BuildServed(title string, m *accrete.Model, w *accrete.Watcher, learnedAt func(row int64) time.Time) *Page {
	s := newSource(m, w.Tables(m))
	s.changes, s.learnedAt = append(m.Changes(), w.Changes()...), learnedAt
	return s.page(title)
}

func newSource(m *accrete.Model, tables map[string]*accrete.Table) *source {
	return &source{Summary: m.Summary(), shortNames: shortenAll(tables), model: m, tables: tables}
}

func (s *source) page(title string) *Page {
	p := &Page{
		Title: clip(title, longestSentence), About: s.about(),
		Facts: s.facts(), Notes: s.notes(), Stage: s.stage(), Views: []View{},
	}
	for _, viewer := range viewers {
		if v := viewer(s); v != nil && len(v.Charts) > 0 {
			p.Views = append(p.Views, *v)
		}
	}
	return p
}

func (v *View) note(sentence string) {
	if !strings.Contains(v.Note, sentence) {
		v.Note = strings.TrimSpace(v.Note + " " + sentence)
	}
}

// cut keeps the first few items. If there are more, the view's note says so.
func cut[T any](v *View, items []T, most int, which string) []T {
	if len(items) > most {
		v.note(fmt.Sprintf("Shows %d of %s %s.", most, whole(len(items)), which))
	}
	return first(items, most)
}

func first[T any](items []T, most int) []T { return items[:min(len(items), most)] }
