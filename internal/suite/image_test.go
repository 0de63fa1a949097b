package suite_test

import (
	"context"
	"io/fs"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestImagesAreFoundFromTheFileThatNamesThemAndHoldNoAnswers(t *testing.T) {
	loader := newLoader(t)
	loader.ImportImage = func(_ context.Context, _ fs.FS, name string) (string, error) { return "digest of " + name, nil }
	tasks, err := loader.LoadFS(t.Context(), files{
		"s/suite.yaml": "defaults: {environment: {image: .}}", "s/Dockerfile": "FROM a", "s/.git/HEAD": "", "s/src/hidden/x": "",
		"s/a/task.yaml": minimal, "s/a/hidden/truth": "",
		"s/b/task.yaml": minimal + "environment: {image: ./Dockerfile}\ntwins: {en: {}}", "s/b/Dockerfile": "FROM b",
		"s/b/Hidden/truth": "", "s/b/en/hidden/truth": "", "s/b/files/x": "",
		"s/c/task.yaml": minimal + "environment: {image: ../c/saved.tgz}", "s/c/saved.tgz": "",
		"s/d/task.yaml": minimal + "environment: {image: 'python:3.13'}",
		"s/e/task.yaml": minimal + "environment: {image: HOST}",
	}.fs(), "s")
	if err != nil {
		t.Fatal(err)
	}
	got := map[string][]string{}
	for _, each := range tasks {
		got[each.ID] = []string{each.Environment.Image}
		if build := each.Environment.Build; build != nil {
			got[each.ID] = []string{build.Dockerfile}
			for _, file := range build.Context {
				got[each.ID] = append(got[each.ID], file.Path)
			}
		}
	}
	want := map[string][]string{
		"a":    {"FROM a", "Dockerfile", "src", "src/hidden", "src/hidden/x"},
		"b-en": {"FROM b", "Dockerfile", "en", "files", "files/x"},
		"c":    {"digest of s/c/saved.tgz"}, "d": {"python:3.13"}, "e": {"host"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestMistakesInAnEnvironment(t *testing.T) {
	for environment, want := range map[string]string{
		"{image: ./absent}":              "a/task.yaml:3:22: a/absent is missing",
		"{image: ./Dockerfile}":          "a/Dockerfile:2: ",
		"{image: ./hidden}":              "a/task.yaml:3:22: the Dockerfile is in hidden/",
		"{image: saved.tar}":             `a/task.yaml:3:22: "saved.tar" would be asked of a registry`,
		"{image: /a}":                    `a/task.yaml:3:22: "/a" is not a relative path`,
		"{image: debian, needs: git}":    "a/task.yaml:3:37: needs is only for the host image",
		"{image: none, user: me}":        "a/task.yaml:3:34: user needs a sandbox",
		"{image: none, network: open}":   "a/task.yaml:3:37: network needs a sandbox",
		"{network: {agent: 'http://a'}}": `a/task.yaml:3:32: "http://a" is a URL`,
	} {
		_, err := newLoader(t).LoadFS(t.Context(), files{
			"a/task.yaml": minimal + "environment: " + environment, "a/Dockerfile": "FROM a\nFORM b", "a/hidden/Dockerfile": "FROM a",
		}.fs(), "a")
		wantLines(t, err, want)
	}
}
