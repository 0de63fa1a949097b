// Package schema holds JSON to JSON Schemas that users and tools supply.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// A Schema is safe for concurrent use.
type Schema struct{ compiled *jsonschema.Schema }

// Compile reads a schema, which may refer to nothing outside itself. Formats are asserted.
func Compile(data json.RawMessage) (*Schema, error) {
	const address = "trialbox:///schema"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(noReferences{})
	compiler.AssertFormat()
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(address)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return nil, errors.New("not a JSON Schema: " + problems(invalid.Err)[0])
	} else if err != nil {
		return nil, err
	}
	return &Schema{compiled}, nil
}

// noReferences replaces the library's loader, which would read this machine's files.
type noReferences struct{}

func (noReferences) Load(string) (any, error) {
	return nil, errors.New("references to files and addresses are not followed; put the definition under $defs")
}

// Problems lists the ways in which a decoded JSON value departs from the schema, in a fixed order.
func (s *Schema) Problems(value any) []string {
	if err := s.compiled.Validate(value); err != nil {
		return problems(err)
	}
	return nil
}

func problems(err error) []string {
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []string{err.Error()}
	}
	found := leaves(invalid)
	slices.SortFunc(found, func(a, b *jsonschema.ValidationError) int {
		if order := slices.Compare(a.InstanceLocation, b.InstanceLocation); order != 0 {
			return order
		}
		return strings.Compare(a.Error(), b.Error())
	})
	texts := make([]string, len(found))
	for i, leaf := range found {
		texts[i] = strings.TrimPrefix(leaf.Error(), "at '': ")
	}
	return texts
}

// leaves flattens the errors that only group others.
func leaves(invalid *jsonschema.ValidationError) (found []*jsonschema.ValidationError) {
	switch invalid.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range invalid.Causes {
			found = append(found, leaves(cause)...)
		}
	}
	if found == nil {
		return []*jsonschema.ValidationError{invalid}
	}
	return found
}
