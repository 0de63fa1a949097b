package agentbenchos

import (
	"embed"
	"errors"
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// standIns do what upstream's script files do, so that the task files alone are enough.
//
//go:embed scripts
var standIns embed.FS

func standInFor(file string) string {
	return map[string]string{
		"init/stock-log.sh":      "stock-log.sh",
		"init/nested_folders.sh": "nested-folders.sh",
		"check/0.sh":             "check-calc.sh",
		"checking/0.sh":          "check-calc.sh",
		"checking/1.sh":          "check-count.sh",
		"checking/2.sh":          "check-date-format.sh",
		"example/0.sh":           "install-calc.sh",
		"example/1.sh":           "install-count.sh",
		"example/2.sh":           "install-date-format.sh",
	}[file]
}

// shell returns the script as bash, which passes its arguments on.
func (s script) shell() (string, error) {
	switch {
	case s.File != "":
		name := standInFor(s.File)
		if name == "" {
			return "", fmt.Errorf("script file %q is not one that the published tasks use; write it in place, as code", s.File)
		}
		code, err := standIns.ReadFile("scripts/" + name)
		return string(code), err
	case strings.TrimSpace(s.Code) == "":
		return "", errors.New("a script has neither code nor a file")
	case s.Language == "" || s.Language == "bash":
		return s.Code, nil
	case s.Language == "python":
		return "python3 -c " + shellescape.Quote(s.Code) + ` "$@"`, nil
	}
	return "", fmt.Errorf("script language %q is not supported; use bash or python", s.Language)
}

func (s script) stage() (stage, error) {
	if comparerFor(s.File) != nil {
		return stage{Comparer: s.File}, nil
	}
	shell, err := s.shell()
	return stage{Shell: shell}, err
}
