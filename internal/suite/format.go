package suite

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/yamlfile"
)

// taskFields are what task.yaml says. None is required of the file, since defaults may supply any.
type taskFields struct {
	Instruction string            `json:"instruction,omitempty" jsonschema:"What the agent is asked to do. Every task needs one."`
	Tags        map[string]string `json:"tags,omitempty" jsonschema:"Labels to select tasks and break results down by."`
	Environment task.Environment  `json:"environment,omitzero" jsonschema:"The machine that the task starts on."`
	Limits      task.Limits       `json:"limits,omitzero" jsonschema:"Bounds on one trial. An agent that reaches one is stopped and graded."`
	Solution    *task.Solution    `json:"solution,omitempty" jsonschema:"The reference solution: a shell script, or a list of tool calls and replies."`
	Counterpart *task.Counterpart `json:"counterpart,omitempty" jsonschema:"Who answers when the agent speaks: a list of replies, in order."`
	Host        *task.Host        `json:"host,omitempty" jsonschema:"Commands that run on this machine, outside any sandbox, in the folder of the file that names them. They need --allow-host."`
	Checks      []*yamlfile.Node  `json:"checks,omitempty" jsonschema:"What is graded. Every task needs a check that is not optional."`
	Scoring     task.Scoring      `json:"scoring,omitempty" jsonschema:"A trial's score is the weighted mean of its checks (the default), or their product."`
	Grading     task.Grading      `json:"grading,omitempty" jsonschema:"sealed (the default) runs checks in a fresh sandbox. in-place runs them in the agent's own, which is weaker."`
	Artifacts   []string          `json:"artifacts,omitempty" jsonschema:"Absolute paths outside the workspace to keep for the checks."`
}

type inlineTask struct {
	ID string `json:"id" jsonschema:"The task's name, unique within the suite."`
	taskFields
}

type suiteFields struct {
	Name        string           `json:"name,omitempty" jsonschema:"The suite's name. The default is its folder's."`
	Description string           `json:"description,omitempty" jsonschema:"What the suite is for, for readers of this file."`
	Defaults    *yamlfile.Node   `json:"defaults,omitempty" jsonschema:"Task fields for every task. A task's own tags, environment and limits merge with these key by key; its other fields replace these."`
	Tasks       []*yamlfile.Node `json:"tasks,omitempty" jsonschema:"Tasks that need no folder of their own."`
}

// newFormat returns the rules that hold for a value whatever else its file says.
func newFormat() *yamlfile.Format {
	positive := yamlfile.Rule{Positive: true}
	return &yamlfile.Format{Rules: map[reflect.Type]yamlfile.Rules{
		reflect.TypeFor[suiteFields](): {"name": {Text: validName}},
		reflect.TypeFor[inlineTask]():  {"id": {Text: validName}},
		reflect.TypeFor[taskFields](): {
			"instruction": {Prose: true, Text: validInstruction},
			"scoring":     oneOf(task.Mean, task.Product),
			"grading":     oneOf(task.Sealed, task.InPlace),
			"artifacts":   {Text: validPath},
		},
		reflect.TypeFor[task.Environment](): {
			"image":   oneOf(sandbox.HostImage, task.NoImage),
			"network": oneOf(task.NoNetwork),
			"shell":   oneOf(task.FreshShell, task.PersistentShell),
			"workdir": {Text: validPath},
			"env":     {Key: validVariable, Text: validVariableValue},
		},
		reflect.TypeFor[task.Limits]():       {yamlfile.AnyField: positive},
		reflect.TypeFor[task.Loop]():         {"repeats": positive},
		reflect.TypeFor[task.CheckOptions](): {"weight": positive, "pass_at": {Positive: true, AtMost: 1}},
		reflect.TypeFor[agentFields]():       {"name": {Text: validLabel}, "model": {Text: validModel}},
		reflect.TypeFor[model.Sampling]():    {"max_tokens": positive},
		reflect.TypeFor[Config]():            {"providers": {Key: validName}},
		reflect.TypeFor[model.Provider]():    {"concurrency": positive, "tries": positive},
	}}
}

func oneOf[T ~string](values ...T) yamlfile.Rule {
	var rule yamlfile.Rule
	for _, value := range values {
		rule.OneOf = append(rule.OneOf, string(value))
	}
	return rule
}

func validLabel(name string) error {
	if strings.TrimSpace(name) == "" || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("the name %q is blank or has a control character; use printable text on one line", name)
	}
	return nil
}

// validName is for the parts of SUITE/ID and PROVIDER/NAME.
func validName(name string) error {
	if strings.ContainsAny(name, `/\`) {
		return fmt.Errorf("the name %q has a slash; use - instead", name)
	}
	return validLabel(name)
}

func validModel(name string) error {
	if provider, rest, _ := strings.Cut(name, "/"); provider == "" || rest == "" {
		return fmt.Errorf("the model %q is not PROVIDER/NAME; write both, with a slash between", name)
	}
	return nil
}

func validInstruction(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("the instruction is blank; say what the agent is to do")
	}
	return nil
}

func validPath(name string) error {
	if !path.IsAbs(name) || path.Clean(name) != name || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%q is not a clean absolute path; start it with /, and leave out ., .. and extra slashes", name)
	}
	if top, _, _ := strings.Cut(name[1:], "/"); slices.Contains([]string{task.HiddenDir, "/proc", "/dev"}, "/"+top) {
		return fmt.Errorf("%q is reserved, like all of /%s; choose a path outside it", name, top)
	}
	return nil
}

func validVariable(name string) error {
	const digits, letters = "0123456789", "_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	if name == "" || strings.Trim(name, letters+digits) != "" || strings.ContainsAny(name[:1], digits) {
		return fmt.Errorf("%q is not a variable's name; use letters, digits and _, and do not start with a digit", name)
	}
	return nil
}

func validVariableValue(value string) error {
	if strings.ContainsRune(value, 0) {
		return errors.New("a variable cannot hold a NUL character; remove it")
	}
	return nil
}

// refuseAtField records a message at the field that it starts with, if the node has one, or else at the node.
func refuseAtField(n *yamlfile.Node, message string) {
	name, _, _ := strings.Cut(message, ":")
	cmp.Or(n.Find(name), n).Refuse("%s", message)
}

// validate records each line of what a decoded value's own Validate method says, if it has one.
func validate(n *yamlfile.Node, value any) {
	validator, ok := value.(interface{ Validate() error })
	if !ok {
		return
	}
	if err := validator.Validate(); err != nil {
		for line := range strings.Lines(err.Error()) {
			refuseAtField(n, line)
		}
	}
}
