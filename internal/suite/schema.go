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
	inTask := schemas{"checks": newCheckReader(l.Checks, format).schema(), "services": {}, "faults": {}}
	taskSchema := format.Schema(reflect.TypeFor[taskFields](), inTask)
	inSuite := schemas{"defaults": taskSchema, "tasks": format.Schema(reflect.TypeFor[inlineTask](), inTask)}
	inSuite["sheet"] = format.Schema(reflect.TypeFor[sheetFields](), schemas{"task": templateSchema(format)})

	documents := make(map[string][]byte)
	for name, schema := range (schemas{
		"task":   taskSchema,
		"suite":  format.Schema(reflect.TypeFor[suiteFields](), inSuite),
		"agent":  l.agentSchema(format),
		"config": format.Schema(reflect.TypeFor[Config](), nil),
	}) {
		schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "Trialbox "+name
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
	schema := format.Schema(reflect.TypeFor[rowTask](), schemas{"checks": {}, "services": {}, "faults": {}})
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
