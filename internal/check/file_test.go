package check

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

func fileEvidence(t *testing.T) *Evidence {
	evidence := newEvidence()
	evidence.Task.Artifacts = []string{"/srv/out"}
	evidence.Blobs = blob.Folder(t.TempDir())
	add := func(file sandbox.File, digest blob.Digest) {
		evidence.Files = append(evidence.Files, task.File{File: file, Digest: digest})
	}
	for path, text := range map[string]string{
		"/workspace/report.csv": "\ufeffname,total\r\nA12,400\r\n\r\n",
		"/workspace/empty":      "",
		"/workspace/logs/a":     "a",
		"/srv/out/data.json":    `{"n": 1}`,
	} {
		digest, size, err := evidence.Blobs.Put(t.Context(), strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		add(sandbox.File{Path: path, Size: size}, digest)
	}
	for name, target := range map[string]string{"out": "../srv/out", "latest": "out/data.json", "loop": "loop", "peek": "/hidden/key", "dangling": "gone"} {
		add(sandbox.File{Path: "/workspace/" + name, Mode: fs.ModeSymlink, Link: target}, "")
	}
	add(sandbox.File{Path: "/workspace/logs", Mode: fs.ModeDir}, "")
	add(sandbox.File{Path: "/workspace/huge", Size: 9 << 20}, blob.Sum(nil))
	add(sandbox.File{Path: "/workspace/lost", Size: 1}, blob.Sum([]byte("lost")))
	evidence.Changes = []task.Change{{Path: "/workspace/logs/b", Kind: task.Deleted}, {Path: "/workspace/empty.bak", Kind: task.Added}}
	return evidence
}

func TestFile(t *testing.T) {
	evidence := fileEvidence(t)
	for settings, message := range map[string]string{
		`{"path": "./report.csv"}`: "",
		`{"path": "logs/"}`:        "",
		`{"path": "gone"}`:         "wanted gone, found no such file",
		`{"path": "dangling"}`:     "no such file",

		`{"path": "report.csv", "equals": "name,total\nA12,400\n"}`: "",
		`{"path": "report.csv", "equals": "name,total\na12,400"}`:   `report.csv: at line 2, wanted "a12,400", found "A12,400"`,
		`{"path": "report.csv", "contains": ["400\n"]}`:             "",
		`{"path": "report.csv", "contains": ["40"]}`:                "wanted it to contain",
		`{"path": "report.csv", "schema": {}}`:                      "wanted JSON",
		`{"path": "empty", "equals": ""}`:                           "",
		`{"path": "gone", "excludes": ["x"]}`:                       "no such file",
		`{"path": "logs", "excludes": ["x"]}`:                       "found a folder",
		`{"path": "huge", "excludes": ["x"]}`:                       "at most 8.0 MiB",

		`{"path": "latest", "json": {"n": 1}}`: "",
		`{"path": "loop"}`:                     "loop of links",
		`{"path": "peek"}`:                     "outside the evidence",

		`{"path": "gone", "absent": true}`:     "",
		`{"path": "dangling", "absent": true}`: "wanted no dangling",
		`{"path": "peek/x", "absent": true}`:   "outside the evidence",
		`{"path": "empty", "unchanged": true}`: "",
		`{"path": "logs", "unchanged": true}`:  `found "logs/b" deleted`,
		`{"path": "typo", "unchanged": true}`:  "no such file",
	} {
		wantVerdict(t, settings, verdictOf(t, "file", settings, evidence), message)
	}
}

func TestFileFaults(t *testing.T) {
	for settings, want := range map[string]string{
		`{"path": "/etc/app.conf", "absent": true}`: "add it to the task's artifacts",
		`{"path": "lost", "equals": "lost"}`:        "from the store",
	} {
		if _, err := build(t, "file", settings).Check(t.Context(), fileEvidence(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", settings, err, want)
		}
	}
}
