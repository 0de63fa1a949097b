package suite_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/agent"
	"github.com/trialbox/trialbox/internal/agent/command"
	"github.com/trialbox/trialbox/internal/agent/react"
	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/suite"
	"github.com/trialbox/trialbox/internal/task"
)

const minimal = "instruction: Add.\nchecks: {answer: 4}\n"

func newLoader(t testing.TB) suite.Loader {
	checks := check.Builtin()
	internal := checks["answer"]
	internal.Internal = true
	checks["upstream"] = internal
	return suite.Loader{Checks: checks, Agents: agentKinds(), Blobs: blob.Folder(t.TempDir())}
}

type files map[string]string

// fs makes a link of each content that starts with "-> ".
func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content), Mode: 0o664, ModTime: time.Now()}
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return fsys
}

func keys(tasks []task.Task) string {
	var names []string
	for _, t := range tasks {
		names = append(names, t.Suite+"/"+t.ID)
	}
	return strings.Join(names, " ")
}

// wantLines checks that an error has exactly one line for each prefix, in order.
func wantLines(t *testing.T, err error, prefixes ...string) {
	t.Helper()
	lines := strings.Split(fmt.Sprint(err), "\n")
	for i := range min(len(lines), len(prefixes)) {
		if strings.HasPrefix(lines[i], prefixes[i]) {
			lines[i] = prefixes[i]
		}
	}
	if diff := cmp.Diff(prefixes, lines); diff != "" {
		t.Errorf("mistakes (-want +got):\n%s\nin full:\n%v", diff, err)
	}
}

func TestDefaultsMergeKeyByKeyAndListsAreReplaced(t *testing.T) {
	tasks, err := newLoader(t).LoadFS(t.Context(), files{"s/suite.yaml": `
defaults:
  tags: {team: ops, language: en}
  environment: {setup: [one, two], env: {A: 1}}
  limits: {steps: 5, time: 1m}
  solution: echo 4
  checks: [{answer: 4}, {file: out.txt}]
tasks:
  - id: 007
    instruction: Add.
    tags: {language: zh}
    environment: {setup: three, env: {B: 02}}
    limits: {steps: 9}
    solution: [{tool: bash, arguments: {command: ls}}, {say: 5}]
    checks: {answer: 5.0, weight: 2}
    grading: In_Place
  - {id: plain, instruction: Add.}
`}.fs(), "s")
	if err != nil {
		t.Fatal(err)
	}
	want := []task.Task{
		task.Task{
			Key: task.Key{Suite: "s", ID: "007"}, Instruction: "Add.", Grading: task.InPlace,
			Tags:        map[string]string{"team": "ops", "language": "zh"},
			Environment: task.Environment{Setup: []string{"three"}, Env: map[string]string{"A": "1", "B": "02"}},
			Limits:      task.Limits{Steps: 9, Time: task.Duration(time.Minute)},
			Solution:    &task.Solution{Actions: []task.Action{{Tool: "bash", Arguments: []byte(`{"command":"ls"}`)}, {Say: "5"}}},
			Checks:      []task.Check{{Kind: "answer", Settings: []byte(`{"equals":"5.0"}`), CheckOptions: task.CheckOptions{Weight: 2}}},
		}.WithDefaults(),
		task.Task{
			Key: task.Key{Suite: "s", ID: "plain"}, Instruction: "Add.",
			Tags:        map[string]string{"team": "ops", "language": "en"},
			Environment: task.Environment{Setup: []string{"one", "two"}, Env: map[string]string{"A": "1"}},
			Limits:      task.Limits{Steps: 5, Time: task.Duration(time.Minute)},
			Solution:    &task.Solution{Shell: "echo 4"},
			Checks:      []task.Check{{Kind: "answer", Settings: []byte(`{"equals":"4"}`)}, {Kind: "file", Settings: []byte(`{"path":"out.txt"}`)}},
		}.WithDefaults(),
	}
	if diff := cmp.Diff(want, tasks); diff != "" {
		t.Error(diff)
	}
}

func TestWhichTasksAPathNames(t *testing.T) {
	fsys := files{
		"s/suite.yaml":            "name: named\ndefaults: {checks: {answer: 4}}\ntasks: {id: z, instruction: Add.}",
		"s/a/task.yaml":           "instruction: Add.",
		"s/a/files/x/task.yaml":   minimal,
		"s/a/hidden/task.yaml":    "not a task",
		"s/.old/task.yaml":        "not a task",
		"s/files/b/Task.YML":      "instruction: Add.",
		"s/inner/suite.yml":       "",
		"s/inner/a/task.yaml":     minimal,
		"s/linked":                "-> ../bare/c",
		"bare/c/task.yaml":        minimal,
		"bare/deeper/d/task.yaml": minimal,
	}.fs()
	for name, want := range map[string]string{
		"s":             "named/z named/a named/b inner/a named/linked",
		"s/suite.yaml":  "named/z named/a named/b inner/a named/linked",
		"s/a":           "named/a",
		"s/a/task.yaml": "named/a",
		"s/files":       "named/b",
		"s/a/files/x":   "files/x",
		"bare":          "bare/c bare/d",
		"bare/c":        "bare/c",
	} {
		tasks, err := newLoader(t).LoadFS(t.Context(), fsys, name)
		if got := keys(tasks); got != want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestLoadShowsPathsAsGiven(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, files{"s/suite.yaml": "naem: x", "s/a/task.yaml": minimal + "tgs:"}.fs()); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(dir, "s", "a"))
	_, err := newLoader(t).Load(t.Context(), ".")
	wantLines(t, err, filepath.Join("..", "suite.yaml")+`:1:1: unknown field "naem"`, `task.yaml:3:1: unknown field "tgs"`)
	_, err = newLoader(t).Load(t.Context(), "absent")
	wantLines(t, err, "absent: cannot be read")
}

func TestFilesAreTheSameFromAnyCheckout(t *testing.T) {
	fsys := files{
		"s/a/task.yaml":         "instruction: Add.\nchecks: {script: /hidden/grade.sh}",
		"s/a/files/.DS_Store":   "junk",
		"s/a/files/d/data.csv":  "a\r\nb\r\n",
		"s/a/files/d/link":      "-> ../tool",
		"s/a/files/tool":        "echo",
		"s/a/hidden/grade.sh":   "\ufeff#!/bin/sh\r\ntest -f done\r\n",
		"s/a/hidden/payload.sh": "#!/bin/sh\nexit\n\r\n",
	}.fs()
	fsys["s/a/files/tool"].Mode = 0o700
	loader := newLoader(t)
	tasks, err := loader.LoadFS(t.Context(), fsys, "s")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, file := range append(tasks[0].Files, tasks[0].Hidden...) {
		content, _ := blob.Read(t.Context(), loader.Blobs, file.Digest)
		got = append(got, fmt.Sprintf("%v %s %s%s", file.Mode, file.Path, file.Link, content))
		if file.Size != int64(len(content)) || !file.ModTime.IsZero() {
			t.Errorf("%s has size %d and time %v", file.Path, file.Size, file.ModTime)
		}
	}
	want := []string{
		"drwxr-xr-x d ",
		"-rw-r--r-- d/data.csv a\r\nb\r\n",
		"Lrwxrwxrwx d/link ../tool",
		"-rwxr-xr-x tool echo",
		"-rwxr-xr-x grade.sh #!/bin/sh\ntest -f done\n",
		"-rwxr-xr-x payload.sh #!/bin/sh\nexit\n\r\n",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestMistakesInATask(t *testing.T) {
	for source, want := range map[string][]string{
		"":                             {"1:1: the task has no checks", "1:1: the task has no instruction"},
		"- a":                          {"1:1: a task takes a mapping"},
		"instruction: ' '\nchecks: []": {"1:14: the instruction is blank", "2:9: the task has no checks"},
		minimal + "limits: {steps: 0, cost: -1, time: 30}": {"3:17: steps cannot be 0", "3:26: cost cannot be -1", `3:36: "30" is not a length of time`},
		minimal + "artifacts: [out, /a/../b, /proc/1]":     {`3:13: "out" is not a clean`, `3:18: "/a/../b" is not a clean`, `3:27: "/proc/1" is reserved`},
		minimal + "solution: {shell: a, actions: [{tool: b, say: c}, {}]}": {
			"3:11: the solution has both", "3:32: the action has both", "3:51: the action has neither",
		},
		"instruction: Add.\nchecks: {answer: 4, optional: yes}": {"2:9: every check is optional"},
		minimal + `environment:
  image: Ubuntu
  network: host
  workdir: /hidden
  env: {1A: b}
  shell_start: cd`: {`4:10: "Ubuntu" is not an image`, `5:12: unknown network "host"`, `6:12: "/hidden" is reserved`, `7:9: "1A" is not a variable`, "8:16: shell_start needs"},
		`instruction: Add.
checks:
- anser: 4
- {answer: 4, file: a}
- weight: 2
- upstream: 4
- answer: {matches: "("}
  weight: 0
- expect: steps >
- script: python3 /hidden/grade.py
- answer:`: {
			`3:3: unknown field "anser"; did you mean "answer"?`, "4:3: the check is both answer and file", "5:3: the check has no kind",
			`6:3: unknown field "upstream"`, "7:21: matches: ", "8:11: weight cannot be 0", "9:11: ", "10:3: /hidden/grade.py does not exist",
			"11:10: answer has no value",
		},
		`instruction: Add.
environment: {image: None, setup: a}
solution: echo
artifacts: /a
grading: in-place
checks: [run: a, file: a]`: {
			"2:35: setup needs a sandbox", "3:11: a shell solution needs", "4:12: artifacts needs", "5:10: in-place grading needs",
			"6:10: the run check needs", "6:18: the file check needs",
		},
	} {
		for i := range want {
			want[i] = "a/task.yaml:" + want[i]
		}
		_, err := newLoader(t).LoadFS(t.Context(), files{"a/task.yaml": source}.fs(), "a")
		wantLines(t, err, want...)
	}
}

func TestMistakesInASuite(t *testing.T) {
	many := files{"s/a/task.yaml": minimal}
	for i := range 20_001 {
		many[fmt.Sprint("s/a/files/", i)] = ""
	}
	for name, test := range map[string]struct {
		files files
		want  []string
	}{
		"empty": {files{"s/suite.yaml": "name: x"}, []string{"s: has no tasks"}},
		"ids": {
			files{"s/suite.yaml": "defaults: {instruction: Add., checks: {answer: 4}}\ntasks:\n- id: a\n- id: b/c\n- id: \"\\e\"\n- {}", "s/x/a/task.yaml": ""},
			[]string{
				`s/suite.yaml:4:7: the name "b/c" has a slash`, `s/suite.yaml:5:7: the name "\x1b"`, `s/suite.yaml:6:3: a task lacks the field "id"`,
				`s/x/a/task.yaml:1:1: the id "a" is already taken by the task at s/suite.yaml:3:7`,
			},
		},
		"defaults once": {
			files{"s/suite.yaml": "defaults:\n  instruction: Add.\n  limits: {steps: 0}\n  checks: {script: /hidden/x}\ntasks: [id: a, id: b, id: c, id: d, id: e]"},
			[]string{"s/suite.yaml:3:19: steps cannot be 0", "s/suite.yaml:4:11: for a, b, c and 2 more, /hidden/x does not exist"},
		},
		"misspelt defaults": {
			files{"s/suite.yaml": "default: {checks: {answer: 4}}\ndefaults: {}", "s/a/task.yaml": "instruction: Add."},
			[]string{`s/suite.yaml:1:1: unknown field "default"`},
		},
		"two task files": {files{"s/a/task.yaml": minimal, "s/a/task.yml": minimal}, []string{"s/a/task.yml: is beside task.yaml"}},
		"files with no sandbox": {
			files{"s/a/task.yaml": minimal + "environment: {image: none}", "s/a/files/x": ""},
			[]string{"s/a/task.yaml:3:22: the files/ folder needs a sandbox"},
		},
		"links": {
			files{
				"s/a/task.yaml": minimal, "s/a/hidden": "-> files",
				"s/a/files/a": "-> /etc", "s/a/files/b": "-> ../task.yaml", "s/a/files/here": "-> .", "s/a/files/up": "-> here/..",
			},
			[]string{"s/a/files/a: is a link", "s/a/files/b: is a link", "s/a/files/up: is a link", "s/a/hidden: is a file or a link"},
		},
		"too many files": {many, []string{"s/a/files: holds more than 20000 files"}},
	} {
		t.Run(name, func(t *testing.T) {
			loader := newLoader(t)
			loader.Blobs = nil // nothing may be stored
			_, err := loader.LoadFS(t.Context(), test.files.fs(), "s")
			wantLines(t, err, test.want...)
		})
	}
}

func BenchmarkInlineTasks(b *testing.B) {
	for _, n := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			source := []byte("defaults: {tags: {team: ops}, limits: {steps: 5}}\ntasks:\n")
			for i := range n {
				source = fmt.Appendf(source, "- id: t%d\n  instruction: What is %[1]d + 0?\n  tags: {n: %[1]d}\n  checks:\n  - answer: %[1]d\n  - expect: size(calls) < 3\n", i)
			}
			fsys, loader := fstest.MapFS{"s/suite.yaml": {Data: source}}, newLoader(b)
			b.ReportAllocs()
			for b.Loop() {
				if tasks, err := loader.LoadFS(b.Context(), fsys, "s"); len(tasks) != n {
					b.Fatal(len(tasks), err)
				}
			}
		})
	}
}

func agentKinds() agent.Kinds {
	kinds := agent.ScriptedKinds()
	maps.Copy(kinds, react.Kinds())
	kinds[agent.Command] = command.Kind()
	return kinds
}
