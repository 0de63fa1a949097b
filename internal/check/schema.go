package check

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/trialbox/trialbox/internal/plain"
)

func compileSchema(data json.RawMessage) (*jsonschema.Schema, error) {
	const address = "trialbox:///schema"
	document, err := parseJSON(string(data))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(noReferences{})
	compiler.AssertFormat()
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(address)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return nil, errors.New("not a JSON Schema: " + schemaProblem(invalid.Err))
	}
	return schema, err
}

// noReferences replaces the library's loader, which would read this machine's files.
type noReferences struct{}

func (noReferences) Load(string) (any, error) {
	return nil, errors.New("references to files and addresses are not followed; put the definition under $defs")
}

// schemaProblem returns one of a validation's errors, the same one each time.
func schemaProblem(err error) string {
	problem, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err.Error()
	}
	for onlyGroups(problem.ErrorKind) && len(problem.Causes) > 0 {
		problem = slices.MinFunc(problem.Causes, func(a, b *jsonschema.ValidationError) int {
			return slices.Compare(a.InstanceLocation, b.InstanceLocation)
		})
	}
	return plain.Line(strings.TrimPrefix(problem.Error(), "at '': "), lineWidth)
}

func onlyGroups(errorKind jsonschema.ErrorKind) bool {
	switch errorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		return true
	}
	return false
}
