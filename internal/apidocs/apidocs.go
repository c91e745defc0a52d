// Package apidocs writes an API's reference as one page, from its OpenAPI description.
// The page runs no script, and fetches only the dashboard's theme.
package apidocs

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
)

var (
	//go:embed page.html
	markup string

	//go:embed page.css
	style string

	document = template.Must(template.New("").Funcs(template.FuncMap{"spans": spans}).Parse(markup))
)

// Handler serves the reference. It reads the description at the first request, so routes may be added until then.
func Handler(api *huma.OpenAPI) http.Handler {
	style := strings.ReplaceAll(style, "\r\n", "\n") // as a browser would hash it
	digest := sha256.Sum256([]byte(style))
	policy := "default-src 'none'; style-src 'self' 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) +
		"'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
	written := sync.OnceValues(func() ([]byte, error) {
		var html bytes.Buffer
		err := document.Execute(&html, newPage(api, template.CSS(style)))
		return html.Bytes(), err
	})
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		html, err := written()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		_, _ = w.Write(html) // the reader may have left
	})
}

// A span is a part of a description. OpenAPI's are in Markdown, of which only backquotes need translating.
type span struct {
	Text   string
	IsCode bool
}

func spans(text string) (all []span) {
	for i, part := range strings.Split(text, "`") {
		all = append(all, span{part, i%2 == 1})
	}
	return all
}

type page struct {
	Info    *huma.Info
	Style   template.CSS
	Groups  []group
	Objects []object
}

// A group is the routes of one tag.
type group struct {
	Tag    string
	Routes []route
}

type route struct {
	*huma.Operation
	Paragraphs []string
	Open       bool // it never needs a token
	Parameters []field
	Takes      []body
	Optional   bool // it may be sent without a body
	Replies    []reply
	Curl       string
}

type reply struct {
	Status, Description string
	Bodies              []body
}

// A body is what some media types have in common.
type body struct {
	Media  string
	Type   []word
	Fields []field
}

type object struct {
	Name   string
	Fields []field
}

func newPage(api *huma.OpenAPI, style template.CSS) page {
	p, schemas := page{Info: api.Info, Style: style}, schemas{api.Components.Schemas}
	for _, path := range slices.Sorted(maps.Keys(api.Paths)) {
		item := api.Paths[path]
		for _, op := range []*huma.Operation{item.Get, item.Head, item.Put, item.Post, item.Patch, item.Delete} {
			if op != nil {
				p.add(schemas.route(op))
			}
		}
	}
	rank := func(g group) int {
		return slices.IndexFunc(api.Tags, func(t *huma.Tag) bool { return t.Name == g.Tag })
	}
	// The description's own tags come first, in its order: as unsigned, -1 is last.
	slices.SortStableFunc(p.Groups, func(a, b group) int { return cmp.Compare(uint(rank(a)), uint(rank(b))) })
	for _, name := range slices.Sorted(maps.Keys(schemas.Map())) {
		p.Objects = append(p.Objects, object{name, schemas.fields(schemas.Map()[name])})
	}
	return p
}

func (p *page) add(r route) {
	tag := strings.Join(r.Tags, ", ")
	i := slices.IndexFunc(p.Groups, func(g group) bool { return g.Tag == tag })
	if i < 0 {
		i, p.Groups = len(p.Groups), append(p.Groups, group{Tag: tag})
	}
	p.Groups[i].Routes = append(p.Groups[i].Routes, r)
}

func (s schemas) route(op *huma.Operation) route {
	r := route{Operation: op, Open: len(op.Security) == 0, Curl: s.curl(op)}
	if text := strings.TrimSpace(op.Description); text != "" {
		r.Paragraphs = strings.Split(text, "\n\n")
	}
	for _, p := range op.Parameters {
		f := s.field(p.Name, p.Schema, p.Required)
		f.Place, f.Description = p.In, cmp.Or(p.Description, f.Description)
		r.Parameters = append(r.Parameters, f)
	}
	if op.RequestBody != nil {
		r.Takes, r.Optional = s.bodies(op.RequestBody.Content), !op.RequestBody.Required
	}
	for _, status := range slices.Sorted(maps.Keys(op.Responses)) {
		response := op.Responses[status]
		reply := reply{status, response.Description, s.bodies(response.Content)}
		if status == "default" { // which is the same everywhere, so a link is enough
			reply.Status = "4xx, 5xx"
			for i := range reply.Bodies {
				reply.Bodies[i].Fields = nil
			}
		}
		r.Replies = append(r.Replies, reply)
	}
	return r
}

func (s schemas) bodies(content map[string]*huma.MediaType) (bodies []body) {
	places := map[*huma.Schema]int{}
	for _, media := range slices.Sorted(maps.Keys(content)) {
		schema := content[media].Schema
		if i, ok := places[schema]; ok {
			bodies[i].Media += ", " + media
			continue
		}
		places[schema], bodies = len(bodies), append(bodies, body{media, s.typeOf(schema), s.fields(schema)})
	}
	return bodies
}
