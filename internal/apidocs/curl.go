package apidocs

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

const jsonType = "application/json"

// curl returns a command for the route, with a variable of the shell for each parameter that it needs.
func (s schemas) curl(op *huma.Operation) string {
	address, joiner := op.Path, "?"
	for _, p := range op.Parameters {
		switch variable := "$" + strings.ToUpper(p.Name); {
		case p.In == "path":
			address = strings.ReplaceAll(address, "{"+p.Name+"}", variable)
		case p.In == "query" && p.Required:
			address, joiner = address+joiner+p.Name+"="+variable, "&"
		}
	}
	lines := []string{`curl "$URL` + address + `"`}
	if op.Method != http.MethodGet {
		lines[0] += " -X " + op.Method
	}
	if len(op.Security) > 0 {
		lines = append(lines, `-H "Authorization: Bearer $TOKEN"`)
	}
	if op.RequestBody != nil && len(op.RequestBody.Content) > 0 {
		lines = append(lines, s.sending(op.RequestBody.Content)...)
	}
	reply := op.Responses["200"]
	if reply != nil && slices.ContainsFunc(slices.Collect(maps.Values(reply.Content)), isFile) {
		lines = append(lines, `-o "$FILE"`)
	}
	return strings.Join(lines, " \\\n  ")
}

func isFile(m *huma.MediaType) bool { return m.Schema != nil && m.Schema.Format == "binary" }

// sending uses --data-binary for files, as -d would strip their newlines.
func (s schemas) sending(content map[string]*huma.MediaType) []string {
	media, data := slices.Min(slices.Collect(maps.Keys(content))), `--data-binary "@$FILE"`
	switch {
	case content["text/csv"] != nil:
		media, data = "text/csv", "--data-binary @rows.csv"
	case content[jsonType] != nil:
		media = jsonType
		if schema := s.resolve(content[jsonType].Schema); len(schema.Properties) > 0 {
			text, _ := json.Marshal(s.example(schema)) // it came from JSON's own types
			data = "-d '" + strings.ReplaceAll(string(text), "'", `'\''`) + "'"
		}
	}
	return []string{"-H 'Content-Type: " + media + "'", data}
}

// example returns the least that a schema asks for, with the members that have examples of their own.
func (s schemas) example(schema *huma.Schema) any {
	switch schema = s.resolve(schema); {
	case len(schema.Examples) > 0:
		return schema.Examples[0]
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Type == huma.TypeObject:
		members := map[string]any{}
		for name, member := range schema.Properties {
			if slices.Contains(schema.Required, name) || len(member.Examples) > 0 {
				members[name] = s.example(member)
			}
		}
		return members
	}
	return map[string]any{
		huma.TypeString: "…", huma.TypeInteger: 1, huma.TypeNumber: 1, huma.TypeBoolean: true, huma.TypeArray: []any{},
	}[schema.Type]
}
