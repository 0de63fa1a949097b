package dockerfile

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/task"
)

func compressed[W io.WriteCloser](newWriter func(io.Writer) W, text string) string {
	var out bytes.Buffer
	w := newWriter(&out)
	must(io.WriteString(w, text))
	w.Close()
	return out.String()
}

func TestCopy(t *testing.T) {
	b := tinyBuilder(t)
	packed := tarOf("d/", "d/f=F")
	files := contextOf(t, b, map[string]string{
		"a.txt": "A", "b.txt": "B", "src/m.py": "M", "src/sub/n.py": "N", "src/link": "->m.py", "root/bin/t": "T",
		"out": "->../../../a.txt", "host": "->/etc/passwd", "odd/.wh.x": "",
		"p.tar": packed, "p.tgz": compressed(gzip.NewWriter, packed), "cut.tar": tarOf("f=" + strings.Repeat("x", 2000))[:1000],
		"p.xz":     compressed(func(w io.Writer) *xz.Writer { return must(xz.NewWriter(w)) }, packed),
		"p.zst":    compressed(func(w io.Writer) *zstd.Encoder { return must(zstd.NewWriter(w)) }, packed),
		"wild.tar": tarOf("../../x=X", "l->/../..", "l/y=Y"), "hard.tar": tarOf("h=>../../etc/passwd"),
	})
	const usrBin, unpacked = "usr/ 750 7:8|usr/bin/ 750 7:8|", "d/ 750 7:8|d/f 750 7:8 F"
	for text, want := range map[string]string{
		"COPY a.txt /x":                                     "x 644 0:0 A",
		"COPY --link a.txt /x/":                             "x/ 755 0:0|x/a.txt 644 0:0 A",
		"COPY a.txt /bin":                                   usrBin + "usr/bin/a.txt 644 0:0 A",
		"COPY root /":                                       usrBin + "usr/bin/t 644 0:0 T",
		"COPY a.txt /up/x":                                  "x 644 0:0 A",
		"COPY ../../a.txt out /":                            "a.txt 644 0:0 A|out 644 0:0 A",
		"WORKDIR /w\nCOPY *.txt none* .":                    "w/ 755 0:0|w/a.txt 644 0:0 A|w/b.txt 644 0:0 B",
		"USER app\nWORKDIR /bin\nWORKDIR w":                 usrBin + "usr/bin/w/ 755 1000:1001",
		`COPY ["src", "/s"]`:                                "s/ 755 0:0|s/link 777 0:0 m.py|s/m.py 644 0:0 M|s/sub/ 755 0:0|s/sub/n.py 644 0:0 N",
		"COPY --exclude=sub --exclude=l* src /":             "m.py 644 0:0 M",
		"COPY --parents src/./**/*.py /":                    "m.py 644 0:0 M|sub/ 755 0:0|sub/n.py 644 0:0 N",
		"COPY --chown=app:staff a.txt /bin/n/":              usrBin + "usr/bin/n/ 755 1000:50|usr/bin/n/a.txt 644 1000:50 A",
		"COPY --chown=5 --chmod=4711 a.txt /":               "a.txt 4711 5:5 A",
		"COPY --chmod=+x a.txt /":                           "a.txt 755 0:0 A",
		"COPY --from=tiny /bin /old /":                      "a 750 7:8 tool|b 750 7:8 tool|y 750 7:8 y",
		"ARG V=v\nCOPY <<A <<'B' /\n'$V'\nA\n$V\nB":         "A 644 0:0 'v'|B 644 0:0 $V",
		"COPY a.txt /\nFROM scratch\nCOPY --from=0 a.txt z": "z 644 0:0 A",
		"ADD p.tar /":                                       unpacked, "ADD p.tgz /": unpacked, "ADD p.xz /": unpacked, "ADD p.zst /": unpacked,
		"ADD a.txt /":     "a.txt 644 0:0 A",
		"ADD wild.tar /w": "w/ 755 0:0|w/l 750 7:8 /../..|w/x 750 7:8 X|w/y 750 7:8 Y",

		"ADD hard.tar /":               "Dockerfile:2: ADD hard.tar /: unpacking hard.tar: /h is a hard link to ../../etc/passwd, which is no file of the archive",
		"ADD cut.tar /":                "Dockerfile:2: ADD cut.tar /: unpacking cut.tar: unexpected EOF",
		"COPY host /":                  "Dockerfile:2: COPY host /: host does not exist in the build's context, or .dockerignore leaves it out",
		"COPY --from=tiny /bin/gone /": "Dockerfile:2: COPY --from=tiny /bin/gone /: /bin/gone does not exist in tiny",
		"COPY --from=0 a /":            "Dockerfile:2: COPY --from=0 a /: --from=0 must name an earlier stage",
		"COPY *.txt /x":                "Dockerfile:2: COPY *.txt /x: several files cannot all become /x: end it with a slash",
		"COPY a.txt /loop/":            "Dockerfile:2: COPY a.txt /loop/: /loop: too many levels of symbolic links",
		"COPY a.txt /bin/a/":           "Dockerfile:2: COPY a.txt /bin/a/: /usr/bin/a is not a directory",
		"COPY odd /":                   "Dockerfile:2: COPY odd /: /.wh.x: an image cannot hold a name that starts with .wh.",
		"COPY --chown=nobody a.txt /x": `Dockerfile:2: COPY --chown=nobody a.txt /x: "nobody" is not in the image's /etc/passwd: add it first, or give a number`,
	} {
		var got string
		if digest, err := b.Build(t.Context(), task.Build{Dockerfile: "FROM tiny\n" + text, Context: files}); err != nil {
			got = err.Error()
		} else {
			got = strings.Join(lastLayer(b, digest), "|")
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestCopyIsCachedByTheFilesItTakes(t *testing.T) {
	b := tinyBuilder(t)
	var log strings.Builder
	b.Log = &log
	cached := func(taken, other string) bool {
		log.Reset()
		mustBuild(t, b, task.Build{Dockerfile: "FROM tiny\nCOPY --exclude=*.md d /", Context: contextOf(t, b, map[string]string{"d/a": taken, "d/b.md": other, "c": other})})
		return strings.Contains(log.String(), "(cached)")
	}
	if diff := cmp.Diff([]bool{false, true, false}, []bool{cached("1", "1"), cached("1", "2"), cached("2", "2")}); diff != "" {
		t.Error(diff)
	}
}

func TestAddDownloads(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		must(io.WriteString(w, "fetched"))
	}))
	defer server.Close()
	b := tinyBuilder(t)
	add := func(content string) task.Build {
		return task.Build{Dockerfile: "FROM tiny\nADD --checksum=sha256:" + string(blob.Sum([]byte(content))) + " " + server.URL + "/v1/f?q /"}
	}
	if _, err := b.Build(t.Context(), add("fetched")); err == nil || !strings.Contains(err.Error(), "403") || requests.Load() != 0 {
		t.Errorf("the host's loopback got %d requests, and the error is %v", requests.Load(), err)
	}
	b.transport = server.Client().Transport
	if diff := cmp.Diff([]string{"f 600 0:0 fetched"}, lastLayer(b, mustBuild(t, b, add("fetched")))); diff != "" {
		t.Error(diff)
	}
	if _, err := b.Build(t.Context(), add("other")); err == nil || !strings.Contains(err.Error(), "its checksum is") {
		t.Errorf("a wrong checksum gave %v", err)
	}
}
