package suite_test

import (
	"bytes"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"github.com/trialbox/trialbox/internal/suite"
)

func TestSchemasAgreeWithTheLoader(t *testing.T) {
	t.Chdir(t.TempDir())
	loader, _ := withNotes(t)
	compiler := jsonschema.NewCompiler()
	for name, data := range loader.Schemas() {
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err == nil {
			err = compiler.AddResource("urn:"+name, document)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	load := func(name, source string) (err error) {
		fsys := files{"s/" + name + ".yaml": source}.fs()
		switch name {
		case "agent":
			_, err = loader.Agent(fsys, "s/agent.yaml", "agent.yaml")
		case "config":
			write(t, "trialbox.yaml", source)
			_, err = suite.LoadConfig("trialbox.yaml")
		default:
			_, err = loader.LoadFS(t.Context(), fsys, "s")
		}
		return err
	}
	const asked = "instruction: Add.\nchecks: "
	for _, test := range []struct {
		name, source string
		valid        bool
	}{
		{"task", minimal + "tags:\nsolution: echo 4\nenvironment: {setup: a, env: {A: 1}}", true},
		{"task", minimal + "solution: [{tool: a, arguments: {b: [1]}}, {say: 4}]\nlimits: {time: 5m, memory: 1024, cost: 0.5}", true},
		{"task", asked + "[{file: {path: a, contains: b, schema: {type: array}}}, {run: a, optional: yes, pass_at: 0.5}]", true},
		{"task", minimal + "services: {notes: {seed: [{a: 1}]}, b: {kind: notes, size: 2}}\nwrong: [{why: a, shell: ls}]", true},
		{"task", minimal + "values: {a: 1, b: {one_of: [{c: 1}]}}\ntwins: {en: {values: {a: {from: 1, to: 2}}}, zh: {instruction: 加}}", true},
		{"task", minimal + "services: {notes: {size: big}}", false},
		{"task", minimal + "services: {a: {kind: b}}", false},
		{"task", minimal + "values: {a: {one_of: 1}}", false},
		{"task", minimal + "twins: {en: {id: a}}", false},
		{"task", minimal + "wrong: [{shell: ls}]", false},
		{"task", minimal + "limits: {steps: 0}", false},
		{"task", minimal + "limits: {steps: 1.5}", false},
		{"task", minimal + "scoring: median", false},
		{"task", minimal + "environment: {shell: zsh}", false},
		{"task", minimal + "solution: [ls]", false},
		{"task", minimal + "id: a", false},
		{"task", asked + "[{answer: 4, run: a}]", false},
		{"task", asked + "[{weight: 2}]", false},
		{"task", asked + "[{answer: 4, pass_at: 2}]", false},
		{"task", asked + "[{file: {contains: a}}]", false},
		{"task", asked + "[{upstream: 4}]", false},
		{"suite", "defaults: {checks: {answer: 4}}\ntasks: [{id: 1, instruction: Add.}]", true},
		{"suite", "defaults: {checks: {answer: 4}}\ntasks: [{instruction: Add.}]", false},
		{"suite", "defaults: {checks: {answer: 4}, id: a}\ntasks: [{id: 1, instruction: Add.}]", false},
		{"suite", "defaults: {checks: {answer: 4}, values: {a: 1}}\ntasks: [{id: 1, instruction: Add.}]", false},
		{"agent", "model: a/b\nsampling: {extra: {a: {b: 1}}}", true},
		{"agent", "kind: command\ncommand: cat", true},
		{"agent", "command: cat", false},
		{"agent", "kind: nop\nmodel: a/b", false},
		{"config", "providers: {a: {prices: {b: {input: 0, output: 1}}}}", true},
		{"config", "providers: {a: {prices: {b: {input: 0}}}}", false},
	} {
		var value any
		if err := yaml.Load([]byte(test.source), &value); err != nil {
			t.Fatal(err)
		}
		bySchema, byLoader := compiler.MustCompile("urn:"+test.name).Validate(value), load(test.name, test.source)
		if (bySchema == nil) != test.valid || (byLoader == nil) != test.valid {
			t.Errorf("%q: want valid = %v\nschema: %v\nloader: %v", test.source, test.valid, bySchema, byLoader)
		}
	}
}
