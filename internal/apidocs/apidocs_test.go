package apidocs

import (
	"context"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

type Leg struct {
	Length float64 `json:"length" minimum:"0" doc:"In <b>metres</b>"`
}

type Stool struct {
	Wood  string `json:"wood" enum:"oak,ash"`
	Maker string `json:"maker,omitempty" example:"O'Hara"`
	Legs  []Leg  `json:"legs,omitempty"`
}

func TestPageDescribesARouteThatIsAddedLater(t *testing.T) {
	config := huma.DefaultConfig("shop", "1")
	config.CreateHooks = nil
	api := humago.New(http.NewServeMux(), config)
	handler := Handler(api.OpenAPI())
	huma.Register(api, huma.Operation{
		OperationID: "make", Method: http.MethodPut, Path: "/stools/{id}", Tags: []string{"stools"},
		Summary: "Make a stool", Description: "First.\n\n`Second`.", Security: []map[string][]string{{"token": {}}},
	}, func(context.Context, *struct {
		ID    string `path:"id" doc:"Its number"`
		Count int    `query:"count" required:"true" maximum:"9"`
		Body  Stool
	}) (*struct{ Body Leg }, error) {
		return nil, huma.Error501NotImplemented("it is only described")
	})
	huma.Get(api, "/hours", func(context.Context, *struct{}) (*struct{}, error) { return new(struct{}), nil })

	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/docs", nil))
	markup := w.Body.String()
	text := html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(markup, ""))
	text = strings.Join(strings.Fields(text), " ")
	for _, part := range []string{
		"PUT /stools/{id} Make a stool First. Second. curl",
		`curl "$URL/stools/$ID?count=$COUNT" -X PUT \ -H "Authorization: Bearer $TOKEN" \ ` +
			`-H 'Content-Type: application/json' \ -d '{"maker":"O'\''Hara","wood":"oak"}'`,
		"id string, in the path, required Its number", "count integer, in the query, required; at most 9",
		"Body application/json: Stool legs array of Leg", "wood string, required; one of oak, ash",
		"Reply 200: OK application/json: Leg length number, required; at least 0 In <b>metres</b>",
		`This needs no token. curl "$URL/hours" Reply 204`,
	} {
		if !strings.Contains(text, part) {
			t.Errorf("the page lacks %q:\n%s", part, text)
		}
	}
	for _, link := range regexp.MustCompile(`href="#([^"]*)"`).FindAllStringSubmatch(markup, -1) {
		if !strings.Contains(markup, `id="`+link[1]+`"`) {
			t.Errorf("the link to %s leads nowhere", link[1])
		}
	}
}
