package apidocs

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// schemas puts an API's schemas into words.
type schemas struct{ huma.Registry }

// A field is a parameter, or a member of an object.
type field struct {
	Name, Place string
	Type        []word
	Required    bool
	Description string
	Limits      string
}

// A word is a part of a type's name. It may be that of an object, which is listed further on.
type word struct {
	Text     string
	IsObject bool
}

func (s schemas) resolve(schema *huma.Schema) *huma.Schema {
	if schema != nil && schema.Ref != "" {
		schema = s.SchemaFromRef(schema.Ref)
	}
	return cmp.Or(schema, new(huma.Schema))
}

func (s schemas) typeOf(schema *huma.Schema) (words []word) {
	schema = cmp.Or(schema, new(huma.Schema))
	values, isMap := schema.AdditionalProperties.(*huma.Schema)
	switch choices := slices.Concat(schema.OneOf, schema.AnyOf); {
	case schema.Ref != "":
		return []word{{path.Base(schema.Ref), true}}
	case len(choices) > 0:
		for _, choice := range choices {
			words = append(append(words, word{Text: ", or "}), s.typeOf(choice)...)
		}
		return words[1:]
	case schema.Type == huma.TypeArray:
		return append([]word{{Text: "array of "}}, s.typeOf(schema.Items)...)
	case isMap:
		return append([]word{{Text: "object of "}}, s.typeOf(values)...)
	case schema.Format == "binary":
		return []word{{Text: "bytes"}}
	case schema.Format == "date-time":
		return []word{{Text: "time in RFC 3339"}}
	}
	return []word{{Text: cmp.Or(schema.Type, "any value")}}
}

// fields lists the members of an object, or of the objects in an array or among some choices.
func (s schemas) fields(schema *huma.Schema) (fields []field) {
	schema = s.resolve(schema)
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		member := schema.Properties[name]
		fields = append(fields, s.field(name, member, slices.Contains(schema.Required, name)))
		if member.Ref == "" { // it has no place of its own on the page
			for _, inner := range s.fields(member) {
				inner.Name = name + "." + inner.Name
				fields = append(fields, inner)
			}
		}
	}
	for _, part := range slices.Concat(schema.OneOf, schema.AnyOf, []*huma.Schema{schema.Items}) {
		if part != nil && part.Ref == "" {
			fields = append(fields, s.fields(part)...)
		}
	}
	return fields
}

func (s schemas) field(name string, schema *huma.Schema, required bool) field {
	schema = cmp.Or(schema, new(huma.Schema))
	var limits []string
	if len(schema.Enum) > 0 {
		choices := make([]string, len(schema.Enum))
		for i, choice := range schema.Enum {
			choices[i] = fmt.Sprint(choice)
		}
		limits = append(limits, "one of "+strings.Join(choices, ", "))
	}
	if schema.Minimum != nil {
		limits = append(limits, fmt.Sprint("at least ", *schema.Minimum))
	}
	if schema.Maximum != nil {
		limits = append(limits, fmt.Sprint("at most ", *schema.Maximum))
	}
	if schema.Default != nil {
		limits = append(limits, fmt.Sprint(schema.Default, " by default"))
	}
	return field{
		Name: name, Type: s.typeOf(schema), Required: required, Description: schema.Description,
		Limits: strings.Join(limits, "; "),
	}
}
