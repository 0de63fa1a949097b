package react

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

const longestViolation = 1000

// A validator holds tool calls to their schemas, and counts retries. A nil one finds no violation.
type validator struct {
	parameters, returns map[string]*jsonschema.Schema // by tool; nil takes anything
	retries             int

	step    map[string]string // for each tool called in this step, its first violation or nothing
	strikes map[string]int    // for each tool, how many of the steps that called it had a violation, in a row
}

func newValidator(tools []trajectory.Tool, retries int) *validator {
	v := &validator{
		parameters: map[string]*jsonschema.Schema{}, returns: map[string]*jsonschema.Schema{},
		retries: retries, step: map[string]string{}, strikes: map[string]int{},
	}
	for _, t := range tools {
		v.parameters[t.Name], v.returns[t.Name] = compile(t.Parameters), compile(t.Returns)
	}
	return v
}

// arguments returns what is wrong with a request, or nothing.
func (v *validator) arguments(req trajectory.ToolRequest) string {
	if v == nil {
		return ""
	}
	return v.note(req.Name, violation(v.parameters[req.Name], cmp.Or(req.Arguments, "{}")))
}

// result returns what is wrong with the product of a call that did not fail, or nothing.
func (v *validator) result(result trial.ToolResult) string {
	if v == nil || result.Failed {
		return ""
	}
	return v.note(result.Name, violation(v.returns[result.Name], result.Value))
}

func (v *validator) note(name, violation string) string {
	v.step[name] = cmp.Or(v.step[name], violation)
	return violation
}

// endStep says why the agent must stop, if a tool's retries have run out.
// Calls made together count once, since the model has not yet been told of any.
func (v *validator) endStep() string {
	if v == nil {
		return ""
	}
	defer clear(v.step)
	for _, name := range slices.Sorted(maps.Keys(v.step)) {
		if v.step[name] == "" {
			delete(v.strikes, name)
		} else if v.strikes[name]++; v.strikes[name] > v.retries {
			return fmt.Sprintf("%s did not fit its schema in %s running: %s", name, plain.Count(v.strikes[name], "step"), v.step[name])
		}
	}
	return ""
}

// compile returns nil for a schema that is missing or unusable, which is not the agent's doing.
func compile(data json.RawMessage) *jsonschema.Schema {
	const address = "trialbox:///tool"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default would read this machine's files
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil || compiler.AddResource(address, document) != nil {
		return nil
	}
	schema, _ := compiler.Compile(address)
	return schema
}

// violation lists the ways in which text departs from a schema, in a fixed order.
func violation(schema *jsonschema.Schema, text string) string {
	if schema == nil {
		return ""
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return "not JSON: " + err.Error()
	}
	invalid, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(value))
	if !ok {
		return ""
	}
	return plain.Line(strings.Join(slices.Sorted(slices.Values(problems(invalid))), "; "), longestViolation)
}

// problems flattens the errors that only group others.
func problems(invalid *jsonschema.ValidationError) (found []string) {
	switch invalid.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range invalid.Causes {
			found = append(found, problems(cause)...)
		}
	}
	if found == nil {
		return []string{strings.TrimPrefix(invalid.Error(), "at '': ")}
	}
	return found
}
