package dockerfile

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/trialbox/trialbox/internal/task"
)

func TestConfiguration(t *testing.T) {
	b := tinyBuilder(t)
	const text = `ARG BASE=tiny
ARG SHARED=global HIDDEN=global
FROM --platform=$BUILDPLATFORM $BASE AS First
ARG SHARED TARGETARCH GIVEN=default
ENV A=1 PATH=/opt:$PATH
ENV A=2 B=$A C="$SHARED,$HIDDEN,$GIVEN,$TARGETARCH"
ONBUILD LABEL triggered=$A
FROM absent AS unneeded
RUN false
FROM first AS wanted
MAINTAINER a team
ARG PORTS="80 53/udp"
EXPOSE $PORTS 90-91
VOLUME /data
USER app
WORKDIR /usr
WORKDIR bin
STOPSIGNAL SIGINT
HEALTHCHECK --interval=2s CMD true
SHELL ["bash", "-ec"]
ENTRYPOINT serve \
  $A
FROM absent
`
	want := v1.Config{
		Env: []string{"PATH=/opt:/bin", "A=2", "B=1", "C=global,,given," + runtime.GOARCH}, Labels: map[string]string{"triggered": "2"},
		ExposedPorts: map[string]struct{}{"80/tcp": {}, "53/udp": {}, "90/tcp": {}, "91/tcp": {}}, Volumes: map[string]struct{}{"/data": {}},
		User: "app", WorkingDir: "/usr/bin", StopSignal: "SIGINT", Healthcheck: &v1.HealthConfig{Test: []string{"CMD-SHELL", "true"}, Interval: 2 * time.Second},
		Shell: []string{"bash", "-ec"}, Entrypoint: []string{"bash", "-ec", "serve   $A"},
	}
	spec := task.Build{Dockerfile: text, Target: "wanted", Args: map[string]string{"GIVEN": "given"}}
	digest := mustBuild(t, b, spec)
	config := must(must(b.Store.Get(digest)).ConfigFile())
	if diff := cmp.Diff(want, config.Config); diff != "" || config.Author != "a team" || len(config.RootFS.DiffIDs) != 2 {
		t.Errorf("author %q, %d layers\n%s", config.Author, len(config.RootFS.DiffIDs), diff)
	}
	spec.Dockerfile = "\uFEFF" + strings.NewReplacer("\n", "\r\n", `\`, "`").Replace("# escape=\\\n"+text)
	if again := mustBuild(t, b, spec); again != digest {
		t.Error("the same file as Windows saves it gives another image")
	}
}

func TestEntrypointKeepsTheStagesOwnCmd(t *testing.T) {
	b := tinyBuilder(t)
	digest := mustBuild(t, b, task.Build{Dockerfile: "FROM tiny\nCMD [\"mine\"]\nENTRYPOINT [\"run\"]"})
	if diff := cmp.Diff([]string{"mine"}, must(must(b.Store.Get(digest)).ConfigFile()).Config.Cmd); diff != "" {
		t.Error(diff)
	}
}

func TestBuildRefuses(t *testing.T) {
	b := tinyBuilder(t)
	for want, spec := range map[string]task.Build{
		`no stage named "x"`: {Dockerfile: "FROM tiny", Target: "x"},
		"not linux/mips":     {Dockerfile: "FROM --platform=linux/mips tiny"},
		"Dockerfile:1: FROM $X: the image's name is empty": {Dockerfile: "FROM $X"},
		"Dockerfile:1: FROM absent AS a: no image absent":  {Dockerfile: "FROM absent AS a\nFROM tiny\nCOPY --from=a x y"},
	} {
		if _, err := b.Build(t.Context(), spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCheck(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "Dockerfile:1: file with no instructions",
		"ARG A":                    "Dockerfile:1: there is no FROM",
		"RUN x\nFROM a":            "Dockerfile:1: RUN x: only ARG may come before",
		"FROM a\n\nWORKDRI x\nENV": "Dockerfile:3: WORKDRI x: unknown instruction: WORKDRI (did you mean WORKDIR?)\nDockerfile:4: ENV: ENV requires",
		"FROM a\nRUN <<E\nx":       "Dockerfile:2: unterminated heredoc",

		"FROM a\nRUN --mount=id=k,type=secret x":     "--mount=type=secret is not supported",
		"FROM a\nRUN --mount=type=ssh x":             "--mount=type=ssh is not supported",
		"FROM a\nRUN --network=host x":               "--network=host is not supported",
		"FROM a\nRUN --security=insecure x":          "--security=insecure is not supported",
		"FROM a\nADD https://example.com/r.git#v1 /": "use RUN git clone",
	} {
		if err := Check(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("ARG A\nFROM a AS b\nRUN --mount=type=cache,target=/c <<E\nx\nE\nCOPY --from=b [\"a\", \"b\"]\nONBUILD RUN x")
	f.Add("FROM\nHEALTHCHECK")
	f.Fuzz(func(t *testing.T, text string) {
		if err := Check(text); err != nil && !strings.HasPrefix(err.Error(), "Dockerfile:") {
			t.Errorf("no line in %q", err)
		}
	})
}
