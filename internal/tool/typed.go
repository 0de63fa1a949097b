package tool

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	jsonschemas "github.com/trialbox/trialbox/internal/schema"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// New makes a tool whose arguments are an A: a struct whose fields go by their json tags, are required
// unless tagged omitempty, and are described by their jsonschema tags. Arguments that do not fit fail the call.
func New[A any](name, description string, call func(context.Context, A) (Result, error)) Tool {
	s := signatureOf[A]()
	return checked(trajectory.Tool{Name: name, Description: description, Parameters: s.parameters}, s.compile,
		func(ctx context.Context, arguments json.RawMessage) (Result, error) {
			var typed A
			if err := json.Unmarshal(arguments, &typed); err != nil {
				return Failure("the arguments of %s are wrong: %v", name, err), nil
			}
			return call(ctx, typed)
		})
}

// A signature is the schema of a type of arguments.
type signature struct {
	parameters json.RawMessage
	compile    func() (*jsonschemas.Schema, error)
}

// signatures remembers each type's, as every trial makes its tools anew.
var signatures sync.Map

func signatureOf[A any]() signature {
	if known, ok := signatures.Load(reflect.TypeFor[A]()); ok {
		return known.(signature)
	}
	described, err := jsonschema.For[A](nil)
	if err != nil {
		panic(fmt.Sprintf("tool: %s cannot be arguments: %v", reflect.TypeFor[A](), err))
	}
	simplify(described)
	parameters, _ := json.Marshal(described) // it came from a Go type
	s := signature{parameters, compileOnce(parameters)}
	signatures.Store(reflect.TypeFor[A](), s)
	return s
}

func compileOnce(parameters json.RawMessage) func() (*jsonschemas.Schema, error) {
	return sync.OnceValues(func() (*jsonschemas.Schema, error) { return jsonschemas.Compile(parameters) })
}

// simplify gives each value one type and each object its properties, as some model APIs take nothing else.
func simplify(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if len(s.Types) == 2 && s.Types[0] == "null" {
		s.Type, s.Types = s.Types[1], nil
	}
	if s.Type == "object" && s.Properties == nil {
		s.Properties = map[string]*jsonschema.Schema{}
	}
	simplify(s.Items)
	for _, property := range s.Properties {
		simplify(property)
	}
}

// FromSchema makes a tool that is called only with an object that fits its parameters.
// An argument that is null counts as left out, since models write it so.
func FromSchema(described trajectory.Tool, call func(context.Context, json.RawMessage) (Result, error)) Tool {
	return checked(described, compileOnce(described.Parameters), call)
}

func checked(described trajectory.Tool, compile func() (*jsonschemas.Schema, error), call func(context.Context, json.RawMessage) (Result, error)) Tool {
	return Tool{Tool: described, Call: func(ctx context.Context, arguments string) (Result, error) {
		parameters, err := compile()
		if err != nil {
			return Result{}, fmt.Errorf("the parameters of %s: %w", described.Name, err)
		}
		var given map[string]any
		decoder := json.NewDecoder(strings.NewReader(arguments))
		decoder.UseNumber()
		if !json.Valid([]byte(arguments)) || decoder.Decode(&given) != nil || given == nil {
			return Failure("the arguments of %s must be one JSON object", described.Name), nil //nolint:nilerr // the agent's mistake
		}
		for name, value := range given {
			if value == nil {
				delete(given, name)
			}
		}
		if problems := parameters.Problems(given); problems != nil {
			return Failure("the arguments of %s are wrong: %s", described.Name, strings.Join(problems, "; ")), nil
		}
		cleaned, _ := json.Marshal(given) // it was just decoded
		return call(ctx, cleaned)
	}}
}

// JSON returns a result that is a value in JSON, on one line. The value must be one that encodes.
func JSON(value any) Result {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return Failure("the result cannot be written as JSON: %v", err)
	}
	return Text(strings.TrimSuffix(out.String(), "\n"))
}

// Text returns a result that is all product.
func Text(text string) Result { return Result{Output: text, Value: text} }
