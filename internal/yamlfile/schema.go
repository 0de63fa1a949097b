package yamlfile

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema describes what [Format.Decode] takes for a type, with names in their declared spelling.
// undecoded gives, by field name, the schema of each *Node; any other takes anything.
func (f *Format) Schema(t reflect.Type, undecoded map[string]*jsonschema.Schema) *jsonschema.Schema {
	d := describer{format: f, undecoded: undecoded}
	return d.describe(t, field{})
}

type describer struct {
	format    *Format
	undecoded map[string]*jsonschema.Schema
	open      []reflect.Type // the structs being described, to cut recursion short
}

func (d *describer) describe(t reflect.Type, of field) *jsonschema.Schema {
	switch classOf(t) {
	case undecoded:
		return cmp.Or(d.undecoded[of.name], &jsonschema.Schema{}).CloneSchemas()
	case freeForm:
		return &jsonschema.Schema{}
	case pointer:
		return d.describe(t.Elem(), of)
	case record:
		return d.describeStruct(t)
	case dictionary:
		return &jsonschema.Schema{Types: []string{"object", "null"}, AdditionalProperties: d.describe(t.Elem(), of)}
	case sequence:
		many := &jsonschema.Schema{Types: []string{"array", "null"}, Items: d.describe(t.Elem(), of)}
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{many, d.describe(t.Elem(), of)}}
	case boolean:
		return &jsonschema.Schema{Enum: []any{true, false, "yes", "no", "on", "off"}}
	case integer:
		return numberSchema("integer", of.rule)
	case number:
		return numberSchema("number", of.rule)
	default:
		return textSchema(of.rule)
	}
}

func (d *describer) describeStruct(t reflect.Type) *jsonschema.Schema {
	if slices.Contains(d.open, t) {
		return &jsonschema.Schema{}
	}
	d.open = append(d.open, t)
	defer func() { d.open = d.open[:len(d.open)-1] }()

	fields := d.format.fieldsOf(t)
	object := &jsonschema.Schema{
		Types:                []string{"object"},
		Properties:           make(map[string]*jsonschema.Schema, len(fields)),
		PropertyOrder:        fieldNames(fields),
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, each := range fields {
		property := d.describe(each.typ, each)
		if each.description != "" {
			property.Description = each.description
		}
		object.Properties[each.name] = property
		if each.required {
			object.Required = append(object.Required, each.name)
		}
	}
	forms := []*jsonschema.Schema{object}
	if short, ok := shortForm(fields, scalar); ok {
		forms = append(forms, d.describeForm(short, "string", "number", "boolean"))
	} else if object.Required == nil {
		object.Types = append(object.Types, "null")
	}
	if short, ok := shortForm(fields, list); ok {
		forms = append(forms, d.describeForm(short, "array"))
	}
	if len(forms) == 1 {
		return object
	}
	return &jsonschema.Schema{AnyOf: forms}
}

// describeForm describes a field written in place of its struct, which only the given types can be.
func (d *describer) describeForm(short field, types ...string) *jsonschema.Schema {
	form := d.describe(short.typ, short)
	form.Description = short.description
	if form.Type == "" {
		form.Types = types
	}
	return form
}

func numberSchema(name string, rule Rule) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: name}
	if rule.Positive {
		schema.ExclusiveMinimum = new(0.0)
	}
	if rule.AtMost != 0 {
		schema.Maximum = &rule.AtMost
	}
	return schema
}

func textSchema(rule Rule) *jsonschema.Schema {
	if rule.OneOf == nil {
		// An editor sees 4 and true as a number and a boolean, where the decoder keeps them as text.
		return &jsonschema.Schema{Types: []string{"string", "number", "boolean"}}
	}
	schema := &jsonschema.Schema{}
	for _, name := range rule.OneOf {
		schema.Enum = append(schema.Enum, name)
	}
	return schema
}
