package dockerfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/proxy"
)

// scriptPath is where a heredoc that names its own interpreter is, while it runs.
const scriptPath = "/.heredoc"

// A command is a RUN, and its key in the cache.
type command struct {
	Argv      []string
	Script    string // the content of scriptPath
	User, Dir string
	Env       variables
	Offline   bool
	Mounts    []mount
}

func (s *stage) run(ctx context.Context, c *instructions.RunCommand) (err error) {
	cmd := command{User: s.config.User, Dir: s.absolute("."), Env: s.vars, Offline: instructions.GetNetwork(c) == instructions.NetworkNone}
	if cmd.Argv, cmd.Script = s.commandLine(c); len(cmd.Argv) == 0 {
		return errors.New("there is no command")
	}
	if cmd.Mounts, err = s.mounts(ctx, c); err != nil {
		return err
	}
	return s.addLayer(ctx, cmd, func(emit sandbox.FileFunc) error {
		box, err := s.Sandboxes.Start(ctx, sandbox.Spec{Image: s.files})
		if err != nil {
			return err
		}
		defer box.Close()
		borrowed, err := s.lend(ctx, box, cmd)
		if err != nil {
			return err
		}
		if err := s.exec(ctx, box, cmd); err != nil {
			return err
		}
		if err := box.KillAll(ctx); err != nil {
			return err
		}
		borrowed = append(borrowed, "/etc/hosts", "/etc/hostname", "/etc/resolv.conf", "/dev", "/proc", "/sys")
		return box.Changes(ctx, without(borrowed, emit))
	})
}

// commandLine joins a RUN to its heredocs. One that stands alone is the script itself.
func (s *stage) commandLine(c *instructions.RunCommand) (argv []string, script string) {
	if len(c.Files) == 0 {
		return s.argv(c.CmdLine, c.PrependShell), ""
	}
	line := strings.Join(c.CmdLine, " ")
	if parser.MustParseHeredoc(line) == nil {
		lines := []string{line}
		for _, heredoc := range c.Files {
			lines = append(lines, heredoc.Data+heredoc.Name)
		}
		return s.argv([]string{strings.Join(lines, "\n")}, true), ""
	}
	if script = c.Files[0].Data; c.Files[0].Chomp {
		script = parser.ChompHeredocContent(script)
	}
	if strings.HasPrefix(script, "#!") {
		return []string{scriptPath}, script
	}
	return s.argv([]string{script}, true), ""
}

func (s *stage) exec(ctx context.Context, box sandbox.Sandbox, cmd command) error {
	env := maps.Clone(cmd.Env)
	if !cmd.Offline {
		listener, err := box.Listen(ctx, sandbox.AnyPort())
		if err != nil {
			return err
		}
		env.add(proxy.Env(listener.Addr()))
		defer serveProxy(ctx, listener)()
	}
	out := &output{log: s.log}
	exit, err := box.Exec(ctx, sandbox.Command{Argv: cmd.Argv, User: cmd.User, Dir: cmd.Dir, Env: env.list(), Stdout: out, Stderr: out})
	if last := out.finish(); err != nil || exit != 0 {
		return fmt.Errorf("%w%s", cmp.Or(err, fmt.Errorf("exit status %d", exit)), last)
	}
	return nil
}

// without passes on the files that are not at or below any of some paths.
func without(paths []string, emit sandbox.FileFunc) sandbox.FileFunc {
	return func(file sandbox.File, content io.Reader) error {
		for _, name := range paths {
			if rest, ok := strings.CutPrefix(file.Path, name); ok && (rest == "" || rest[0] == '/') {
				return nil
			}
		}
		return emit(file, content)
	}
}
