package dockerfile

import (
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/buildkit/frontend/dockerfile/shell"
)

// variables are what $NAME stands for in an instruction, and the environment of a RUN.
type variables map[string]string

// Get implements shell.EnvGetter.
func (v variables) Get(name string) (string, bool) {
	value, ok := v[name]
	return value, ok
}

// Keys implements shell.EnvGetter.
func (v variables) Keys() []string { return slices.Sorted(maps.Keys(v)) }

func (v variables) add(env []string) {
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		v[name] = value
	}
}

func (v variables) list() (env []string) {
	for _, name := range v.Keys() {
		env = append(env, name+"="+v[name])
	}
	return env
}

func platformArgs() variables {
	args := variables{}
	for _, side := range []string{"BUILD", "TARGET"} {
		args[side+"PLATFORM"], args[side+"OS"], args[side+"ARCH"], args[side+"VARIANT"] = "linux/"+runtime.GOARCH, "linux", runtime.GOARCH, ""
	}
	return args
}

// declare gives each name of an ARG its value: the build's, or its default, or the one it had before the first FROM.
func (b *build) declare(c *instructions.ArgCommand, scope variables) error {
	for _, arg := range c.Args {
		value, set := b.spec.Args[arg.Key]
		switch {
		case set:
		case arg.Value != nil:
			var err error
			if value, err = b.file.expand(*arg.Value, scope); err != nil {
				return err
			}
		default:
			if value, set = b.globals[arg.Key]; !set {
				continue
			}
		}
		scope[arg.Key] = value
	}
	return nil
}

func (f *file) expand(word string, scope variables) (string, error) {
	word, _, err := shell.NewLex(f.escape).ProcessWord(word, scope)
	return word, err
}

// expandAll replaces the variables in an instruction. In a heredoc, quotes are text like any other.
func (f *file) expandAll(c instructions.Command, scope variables) error {
	if words, ok := c.(instructions.SupportsSingleWordExpansion); ok {
		if err := words.Expand(func(word string) (string, error) { return f.expand(word, scope) }); err != nil {
			return err
		}
	}
	heredocs, ok := c.(instructions.SupportsSingleWordExpansionRaw)
	if !ok {
		return nil
	}
	lex := shell.NewLex(f.escape)
	lex.SkipProcessQuotes = true
	return heredocs.ExpandRaw(func(text string) (string, error) {
		text, _, err := lex.ProcessWord(text, scope)
		return text, err
	})
}
