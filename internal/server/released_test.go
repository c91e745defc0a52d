package server

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
)

const releasedList = "testdata/released.txt"

var release = flag.Bool("release", false, "add the new routes, fields and metrics to "+releasedList)

// Programs rely on every line of the list, so none is ever taken out.
func TestNothingReleasedDisappears(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "shards": 2, "params": {"preset": "fast"}}`)
	r.ok("POST m/learn", csvRows(1, 10))
	r.ok("POST m/merge", "")
	offered := slices.Concat(outlineAPI(r.server.api.OpenAPI()), outlineMetrics(r.ok("GET /metrics", "").body))

	list, err := os.ReadFile(releasedList)
	must(t, err)
	released := strings.FieldsFunc(string(list), func(c rune) bool { return c == '\n' || c == '\r' })
	if *release {
		released = slices.Compact(slices.Sorted(slices.Values(slices.Concat(released, offered))))
		must(t, os.WriteFile(releasedList, []byte(strings.Join(released, "\n")+"\n"), 0o644))
	}
	for _, line := range released {
		if !slices.Contains(offered, line) {
			t.Errorf("this was released, and is gone: %s", line)
		}
	}
	want(t, "the list has lines", len(released) > 0, true)
}

// outlineAPI returns a line for each route, parameter, body and field.
func outlineAPI(api *huma.OpenAPI) (lines []string) {
	for name, schema := range api.Components.Schemas.Map() {
		lines = append(lines, outlineFields(name, schema)...)
	}
	for _, item := range api.Paths {
		for _, op := range []*huma.Operation{item.Get, item.Put, item.Post, item.Delete} {
			if op != nil {
				lines = append(lines, outlineRoute(op)...)
			}
		}
	}
	return lines
}

func outlineRoute(op *huma.Operation) []string {
	lines := []string{fmt.Sprintf("%s is %s %s", op.OperationID, op.Method, op.Path)}
	addBodies := func(place string, bodies map[string]*huma.MediaType) {
		for mediaType, body := range bodies {
			lines = append(lines, fmt.Sprintf("%s %s %s %s", op.OperationID, place, mediaType, typeOf(body.Schema)))
			lines = append(lines, outlineFields(op.OperationID+" "+place+" body", body.Schema)...)
		}
	}
	for _, p := range op.Parameters {
		if p.In != "path" {
			lines = append(lines, fmt.Sprintf("%s takes %s %s %s", op.OperationID, p.In, p.Name, typeOf(p.Schema)))
		}
	}
	if op.RequestBody != nil {
		addBodies("takes", op.RequestBody.Content)
	}
	for status, response := range op.Responses {
		if response.Content == nil {
			lines = append(lines, op.OperationID+" gives "+status)
		} else if status != "default" {
			addBodies("gives "+status, response.Content)
		}
	}
	return lines
}

func outlineFields(owner string, schema *huma.Schema) (lines []string) {
	for name, field := range schema.Properties {
		lines = append(lines, fmt.Sprintf("%s.%s %s", owner, name, typeOf(field)))
	}
	return lines
}

func typeOf(schema *huma.Schema) string {
	if schema.Items != nil {
		return "[]" + typeOf(schema.Items)
	}
	return schema.Type + strings.TrimPrefix(schema.Ref, "#/components/schemas/")
}

// outlineMetrics returns a line for each series, without the values of its labels.
func outlineMetrics(page []byte) (lines []string) {
	values := regexp.MustCompile(`="[^"]*"`)
	for _, series := range regexp.MustCompile(`(?m)^accrete_\S+`).FindAllString(string(page), -1) {
		lines = append(lines, values.ReplaceAllString(series, ""))
	}
	return lines
}
