package tool

import (
	"context"
	"strings"

	"github.com/trialbox/trialbox/internal/sandbox"
)

// The file tools run commands, so that they see links, permissions and limits as the shell does.

const largestEdit = 8 << 20

func (m Machine) readFile(ctx context.Context, args []string) (Result, error) {
	return m.read(ctx, args[0], m.Output)
}

func (m Machine) read(ctx context.Context, path string, limit int) (Result, error) {
	return m.run(ctx, m.Sandbox, sandbox.Command{Script: `cat -- "$1"`, Args: []string{path}}, limit)
}

func (m Machine) writeFile(ctx context.Context, args []string) (Result, error) {
	path, content := args[0], args[1]
	result, err := m.run(ctx, m.Sandbox, sandbox.Command{
		Script: `if [[ $1 == ?*/* ]]; then mkdir -p -- "${1%/*}"; fi && cat > "$1"`,
		Args:   []string{path},
		Stdin:  strings.NewReader(content),
	}, m.Output)
	if err != nil || result.Failed {
		return result, err
	}
	return Result{Output: "wrote " + path}, nil
}

func (m Machine) editFile(ctx context.Context, args []string) (Result, error) {
	path, old, replacement := args[0], args[1], args[2]
	if old == "" {
		return Failure("old is empty; use write_file to make a file"), nil
	}
	file, err := m.read(ctx, path, largestEdit)
	switch {
	case file.Truncated:
		return Failure("%s is over %d MiB; change it with bash", path, largestEdit>>20), err
	case err != nil || file.Failed:
		return file, err
	}
	if n := strings.Count(file.Value, old); n != 1 {
		return Failure("old occurs %d times in %s; give text that occurs exactly once", n, path), nil
	}
	return m.writeFile(ctx, []string{path, strings.Replace(file.Value, old, replacement, 1)})
}
