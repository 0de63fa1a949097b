package scaffold

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// SuiteFile is the name of a suite's own file.
const SuiteFile = "suite.yaml"

// A Template is the folder of a shipped task.
type Template struct {
	Suite, Name string
	Instruction string // in English if it has twins, and with [customer] for {{customer.name}}

	shipped fs.FS  // its suite's folder
	folder  string // in that
}

// Templates returns the task folders of a file system that has a folder for each suite.
func Templates(suites fs.FS) (all []Template, err error) {
	err = fs.WalkDir(suites, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		data, missing := fs.ReadFile(suites, path.Join(name, "task.yaml"))
		if missing != nil {
			return nil //nolint:nilerr // it is not a task's folder
		}
		t := Template{Name: path.Base(name)}
		t.Suite, t.folder, _ = strings.Cut(name, "/")
		if t.shipped, err = fs.Sub(suites, t.Suite); err != nil {
			return err
		}
		t.Instruction, err = instructionOf(data)
		all = append(all, t)
		return cmp.Or(err, fs.SkipDir)
	})
	return all, err
}

var placeholder = regexp.MustCompile(`(?s)\{\{[^\pL{}]*([\pL\d_]*).*?\}\}`)

func instructionOf(task []byte) (string, error) {
	var written struct {
		Instruction string
		Twins       struct{ En struct{ Instruction string } }
	}
	err := yaml.Unmarshal(task, &written)
	return placeholder.ReplaceAllString(cmp.Or(written.Twins.En.Instruction, written.Instruction), "[$1]"), err
}

// Files returns the task's folder, a suite.yaml with its suite's defaults, and whatever else of the suite the two name.
func (t Template) Files() (Files, error) {
	defaults, err := t.defaults()
	if err != nil {
		return nil, err
	}
	files := Files{SuiteFile: fmt.Appendf(nil, "# The defaults of the suite %s. Each folder below that holds a task.yaml is a task.\n%s", t.Suite, defaults)}
	if err := files.Add(t.shipped, t.folder); err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(t.shipped, ".")
	if err != nil {
		return nil, err
	}
	own := bytes.Join(slices.Collect(maps.Values(files)), nil)
	for _, entry := range entries {
		name := entry.Name()
		if name != SuiteFile && bytes.Contains(defaults, []byte(name)) || bytes.Contains(own, []byte("../"+name)) {
			if err := files.Add(t.shipped, name); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func (t Template) defaults() ([]byte, error) {
	data, err := fs.ReadFile(t.shipped, SuiteFile)
	if err != nil {
		return nil, err
	}
	var kept struct {
		Defaults yaml.Node `yaml:"defaults"`
	}
	if err := yaml.Unmarshal(data, &kept); err != nil || kept.Defaults.IsZero() {
		return []byte("defaults: {}\n"), err
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = cmp.Or(encoder.Encode(&kept), encoder.Close())
	return out.Bytes(), err
}
