package dockerfile

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/sandbox/sandboxtest"
	"github.com/trialbox/trialbox/internal/task"
)

// realBuilder returns the start of a Dockerfile whose commands are not in the cache, which outlasts the test.
func realBuilder(t *testing.T) (b *Builder, backend *countingBackend, from string) {
	t.Helper()
	native, store, base := sandboxtest.ImageBackend(t)
	backend = &countingBackend{Backend: native}
	b = &Builder{Store: store, Sandboxes: backend, Blobs: blob.Folder(t.TempDir()), Base: func(context.Context, string) (string, error) { return base, nil }}
	return b, backend, "FROM base\nARG FRESH=" + rand.Text() + "\n"
}

func TestRun(t *testing.T) {
	b, _, from := realBuilder(t)
	files := contextOf(t, b, map[string]string{"lent/f": "F"})
	for text, want := range map[string]string{
		"ARG A=a\nENV E=e\nWORKDIR /w\nRUN echo $A $E $PWD >/o": "o 644 0:0 a e /w",
		`RUN ["touch", "/$A"]`:                                               "$A 644 0:0",
		"SHELL [\"bash\", \"-c\"]\nRUN echo {1..2} >o":                       "o 644 0:0 1 2",
		"RUN <<E\r\necho a >o\r\necho b >>o\r\nE\r\n":                        "o 644 0:0 a\nb",
		"RUN cat <<A >a && cat <<'B' >b\n$((1+1))\nA\n$x\nB":                 "a 644 0:0 2|b 644 0:0 $x",
		"RUN <<E\n#!/usr/bin/perl\nopen F, '>/o'; print F 'perl'\nE":         "o 644 0:0 perl",
		"RUN mkdir d e && touch d/x f\nRUN rm -r d e f; mkdir d; touch e":    ".wh.f|d/ 755 0:0|d/.wh..wh..opq|e 644 0:0",
		"RUN sleep 100 & echo ${http_proxy%:*} >o":                           "o 644 0:0 http://127.0.0.1",
		"RUN --network=none echo ${http_proxy-none} >o":                      "o 644 0:0 none",
		"RUN --mount=type=cache,target=/c touch /c/x o":                      "o 644 0:0",
		"RUN --mount=source=lent,target=/l cat /l/f >o":                      "o 644 0:0 F",
		"COPY lent /s\nFROM base\nRUN --mount=from=0,src=/s/f,dst=/f cp f o": "o 644 0:0 F",
		"RUN echo x >>/etc/hosts; touch /etc/hosts.allow":                    "etc/ 755 0:0|etc/hosts.allow 644 0:0",
	} {
		digest := mustBuild(t, b, task.Build{Dockerfile: from + text, Context: files})
		if got := strings.Join(lastLayer(b, digest), "|"); got != want {
			t.Errorf("%s\n got %.300s\nwant %s", text, got, want)
		}
	}
}

func TestRunSeesTheLayersBeforeIt(t *testing.T) {
	b, _, from := realBuilder(t)
	digest := mustBuild(t, b, task.Build{Context: contextOf(t, b, map[string]string{"tool": "#!/bin/sh\nls /d; id -un"}), Dockerfile: from + `
RUN useradd app && mkdir /d && touch /d/old
RUN rm -r /d && mkdir /d && touch /d/new
COPY --chmod=755 tool /bin/
USER app
WORKDIR /w
RUN tool >o`})
	if diff := cmp.Diff([]string{"w/ 755 1000:1000", "w/o 644 1000:1000 new\napp"}, lastLayer(b, digest)); diff != "" {
		t.Error(diff)
	}
}

func TestBuildsShareLayers(t *testing.T) {
	b, backend, from := realBuilder(t)
	start := from + "RUN date +%N >a\n"
	var builds sync.WaitGroup
	digests := make([]string, 2)
	for i, last := range []string{"RUN touch b", "RUN touch c"} {
		builds.Go(func() {
			var err error
			if digests[i], err = b.Build(t.Context(), task.Build{Dockerfile: start + last}); err != nil {
				t.Error(err)
			}
		})
	}
	builds.Wait()
	again := mustBuild(t, b, task.Build{Dockerfile: start + "RUN touch b"})
	if n := backend.starts.Load(); n != 3 || again != digests[0] {
		t.Errorf("%d sandboxes for 3 commands; built %s, then %s", n, digests[0], again)
	}
	mustBuild(t, b, task.Build{Dockerfile: start, Args: map[string]string{"FRESH": rand.Text()}})
	if backend.starts.Load() != 4 {
		t.Error("another ARG did not run the command again")
	}
}

func TestRunFails(t *testing.T) {
	b, _, from := realBuilder(t)
	_, err := b.Build(t.Context(), task.Build{Dockerfile: from + "RUN seq 100; exit 3"})
	if err == nil || !strings.HasPrefix(err.Error(), "Dockerfile:3: RUN seq 100; exit 3: exit status 3\n  81\n") || !strings.HasSuffix(err.Error(), "\n  100") {
		t.Errorf("got %v", err)
	}
	_, err = b.Build(t.Context(), task.Build{Dockerfile: from + "RUN sleep 100", Time: task.Duration(300 * time.Millisecond)})
	if err == nil || !strings.HasSuffix(err.Error(), "the build took longer than its limit of 300ms") {
		t.Errorf("got %v", err)
	}
}

func TestOutputKeepsWhatATerminalWouldShow(t *testing.T) {
	out := &output{log: func(string) {}}
	for _, piece := range []string{"1%\r50", "%\rdone\r", "\n\n", strings.Repeat("x", 2*lineBytes)} {
		must(out.Write([]byte(piece)))
	}
	if diff := cmp.Diff("\n  done\n  "+strings.Repeat("x", lineBytes), out.finish()); diff != "" {
		t.Error(diff)
	}
}
