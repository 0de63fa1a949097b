package suite

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/trialbox/trialbox/internal/agent"
	"github.com/trialbox/trialbox/internal/yamlfile"
)

type schemas = map[string]*jsonschema.Schema

// Schemas returns JSON Schema for editors, under the keys task, suite, agent and config.
func (l Loader) Schemas() map[string][]byte {
	format := newFormat()
	parts := schemas{
		"checks": newCheckReader(l.Checks, format).schema(), "services": l.serviceSchema(format),
		"faults": format.Schema(reflect.TypeFor[faultFields](), schemas{"change": {}}),
	}
	inTask := schemas{"values": valueSchema()}
	for name := range parts {
		inTask[name] = &jsonschema.Schema{Ref: "#/$defs/" + name}
	}
	inTask["twins"] = format.Schema(reflect.TypeFor[twinFields](), inTask)
	inSuite := schemas{"defaults": format.Schema(reflect.TypeFor[taskFields](), inTask), "tasks": format.Schema(reflect.TypeFor[listedTask](), inTask)}
	inSuite["sheet"] = format.Schema(reflect.TypeFor[sheetFields](), schemas{"task": templateSchema(format)})

	documents := make(map[string][]byte)
	for name, schema := range (schemas{
		"task":   format.Schema(reflect.TypeFor[folderTask](), inTask),
		"suite":  format.Schema(reflect.TypeFor[suiteFields](), inSuite),
		"agent":  l.agentSchema(format),
		"config": format.Schema(reflect.TypeFor[Config](), nil),
	}) {
		schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "Trialbox "+name
		if name == "task" || name == "suite" {
			schema.Defs = parts
		}
		data, err := json.MarshalIndent(schema, "", "  ")
		if err != nil {
			panic(err) // the schemas come from Go types alone
		}
		documents[name] = append(data, '\n')
	}
	return documents
}

// templateSchema names the fields alone, since a placeholder may stand where a number or a fixed value would.
func templateSchema(format *yamlfile.Format) *jsonschema.Schema {
	schema := format.Schema(reflect.TypeFor[rowTask](), nil)
	for name, field := range schema.Properties {
		schema.Properties[name] = &jsonschema.Schema{Description: field.Description}
	}
	return schema
}

func (c *checkReader) schema() *jsonschema.Schema {
	settings := schemas{}
	var exactlyOne []*jsonschema.Schema
	for _, name := range c.names {
		settings[name] = c.format.Schema(c.kinds[name].Settings, nil)
		exactlyOne = append(exactlyOne, &jsonschema.Schema{Required: []string{name}})
	}
	schema := c.format.Schema(c.shape, settings)
	schema.Types, schema.OneOf = []string{"object"}, exactlyOne
	return schema
}

// serviceSchema has one alternative for each kind. None needs its kind written, since the service's name may give it.
func (l Loader) serviceSchema(format *yamlfile.Format) *jsonschema.Schema {
	schema := &jsonschema.Schema{}
	for _, name := range slices.Sorted(maps.Keys(l.Services)) {
		one := format.Schema(serviceShape(l.Services[name]), nil)
		one.Title, one.Description = name, l.Services[name].Summary
		object := one
		if one.AnyOf != nil { // the others are short forms
			object = one.AnyOf[0]
		}
		object.Properties["kind"].Types, object.Properties["kind"].Enum = nil, []any{name}
		schema.AnyOf = append(schema.AnyOf, one)
	}
	return schema
}

// valueSchema offers the rules, and takes anything else as a fixed value.
func valueSchema() *jsonschema.Schema {
	list, number := []string{"array", "string"}, []string{"number", "string"} // text may be a placeholder
	return &jsonschema.Schema{Properties: schemas{
		"one_of":  {Types: list, Description: "Each attempt gets one item of this list."},
		"shuffle": {Types: list, Description: "Each attempt gets this list in an order of its own."},
		"from":    {Types: number, Description: "The least number that an attempt can get."},
		"to":      {Types: number, Description: "The greatest number that an attempt can get."},
		"step":    {Types: number, Description: "The distance between the numbers. The default is 1."},
	}}
}

// agentSchema has one alternative for each kind.
func (l Loader) agentSchema(format *yamlfile.Format) *jsonschema.Schema {
	schema := &jsonschema.Schema{}
	for _, name := range slices.Sorted(maps.Keys(l.Agents)) {
		kind := l.Agents[name]
		one := format.Schema(agentShape(kind), nil)
		one.Title, one.Description = name, kind.Summary
		one.Properties["kind"].Types, one.Properties["kind"].Enum = nil, []any{name}
		if name != agent.React {
			one.Types, one.Required = []string{"object"}, append(one.Required, "kind")
		}
		if kind.Model == agent.NoModel {
			delete(one.Properties, "model")
		}
		schema.AnyOf = append(schema.AnyOf, one)
	}
	return schema
}
