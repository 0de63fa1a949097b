package sandboxtest

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/sandbox"
)

func putAndWalk(m *machine) {
	want := []entry{
		{File: sandbox.File{Path: "/new/tree", Mode: fs.ModeDir | fs.ModeSticky | 0o777}},
		{File: sandbox.File{Path: "/new/tree/a", Mode: fs.ModeDir | fs.ModeSetgid}},
		regular("/new/tree/a/empty", ""),
		regular("/new/tree/a.big", strings.Repeat("0123456789", 100_000)),
		{File: sandbox.File{Path: "/new/tree/link", Mode: fs.ModeSymlink | 0o777, Link: "/etc"}},
		{sandbox.File{Path: "/new/tree/locked", Size: 1}, "x"},
		{sandbox.File{Path: "/new/tree/setuid", Mode: fs.ModeSetuid | 0o755, Size: 1}, "x"},
		regular("/new/tree/价 \n\xff", "\x00\xff"),
	}
	for i := range want {
		want[i].ModTime = time.Date(2001, 2, 3, 4, 5, i, 0, time.UTC)
	}
	m.check(m.put(want...))
	m.want("mkfifo /tmp/pipe; stat -c %a /new/tree /new/tree/setuid", "1777\n4755")
	for path, want := range map[string][]entry{
		"/new/tree": want, "/new/tree/link": want[4:5], "/new/tree/a.big/x": nil, "/missing/x": nil,
		"/tmp/pipe": nil, "/proc": nil, "/proc/1/environ": nil, "/dev/zero": nil,
	} {
		if diff := cmp.Diff(want, m.walk(path)); diff != "" {
			m.Errorf("walk %s (-want +got):\n%s", path, diff)
		}
	}
}

func putReplaces(m *machine) {
	m.want(`cd /tmp; mkdir -p was-dir/x merged gone/x; touch merged/old was-file parent; echo safe >target
		ln -s target was-link; ln -s /etc was-dir-link; ln -s loop loop; mkfifo was-pipe`, "")
	dir := func(path string) entry { return entry{File: sandbox.File{Path: path, Mode: fs.ModeDir | 0o755}} }
	removed := func(path string) entry { return entry{File: sandbox.File{Path: path, Removed: true}} }
	m.check(m.put(regular("/tmp/was-dir", "1"), regular("/tmp/was-link", "2"), regular("/tmp/was-pipe", "3"),
		regular("/tmp/parent/x", "4"), regular("/tmp/loop/x", "5"), dir("/tmp/merged"), dir("/tmp/was-file"),
		dir("/tmp/was-dir-link"), removed("/tmp/gone"), removed("/tmp/never/was")))
	m.want("cd /tmp; cat was-dir was-link was-pipe parent/x loop/x target; find merged was-file/ was-dir-link/; test ! -e gone -a ! -e never",
		"12345safe\nmerged\nmerged/old\nwas-file/\nwas-dir-link/")

	// Sealed grading replaces directories of the image.
	m.want("mkdir -p /workspace/old /opt/old /tmp/a /tmp/a/b /tmp/c; chmod 700 /tmp/c", "")
	m.check(m.put(removed("/workspace"), removed("/opt"), removed("/tmp/a/b"), removed("/tmp/a"), removed("/tmp/c"),
		dir("/opt"), dir("/workspace"), regular("/workspace/new", ""), regular("/tmp/c/new", "")))
	m.want("find /workspace /opt /tmp/c; stat -c %a /tmp/c; test ! -e /tmp/a", "/workspace\n/workspace/new\n/opt\n/tmp/c\n/tmp/c/new\n755")

	m.refused("put in /proc", m.put(regular("/proc/x", strings.Repeat("x", 4<<20))))
	m.refused("put over the root", m.put(regular("/", "x")))
	m.refused("put a NUL", m.put(regular("/a\x00", "x")))
}

func changes(m *machine) {
	m.want("ls /etc /usr/bin >/dev/null", "")
	if got := m.changes(); len(got) > 0 {
		m.Errorf("reading changed %v", got)
	}
	m.want(`set -e; echo x >>/etc/passwd; rm /etc/shells; rm -r /srv /opt; touch /etc/skel/new /opt
		echo tool >/usr/local/bin/tool; chmod 4711 /usr/local/bin/tool; ln -s nowhere /root/link; chmod 700 /var/log`, "")
	changed := m.changes()
	if !slices.Contains(changed, entry{File: sandbox.File{Path: "/etc/shells", Removed: true}}) || len(changed) > 20 {
		m.Errorf("got changes %v", changed)
	}
	twin := m.another(sandbox.Resources{})
	m.check(twin.put(changed...))
	for _, path := range []string{"/etc", "/opt", "/srv", "/root", "/var", "/usr/local/bin/tool"} {
		if diff := cmp.Diff(m.walk(path), twin.walk(path)); diff != "" {
			m.Errorf("%s (-original +twin):\n%s", path, diff)
		}
	}
}

func remadeDirectory(m *machine) {
	got := m.run(sandbox.Command{Script: "rm -r /etc/skel && mkdir /etc/skel && touch /etc/skel/new"})
	if strings.Contains(got.Stderr.String(), "Input/output error") {
		m.Skipf("an overlay on tmpfs needs Linux 6.6 for this: %s", &got.Stderr)
	}
	twin := m.another(sandbox.Resources{})
	m.check(twin.put(m.changes()...))
	twin.want("ls -A /etc/skel", "new")
}

func awkwardTrees(m *machine) {
	m.want(`set -e; mkdir /tmp/sparse /tmp/deep; truncate -s 1T /tmp/sparse/{a,b}; truncate -s 10M /tmp/shrinks
		cd /tmp/deep; for i in {1..30}; do mkdir $(printf %0200d 0); cd *; done`, "")
	var total int64
	m.check(m.Walk(m.Context(), "/tmp/sparse", func(file sandbox.File, content io.Reader) (err error) {
		if total += file.Size; file.Path == "/tmp/sparse/a" {
			_, err = io.CopyN(io.Discard, content, 200_000)
		}
		return err
	}))
	if total != 2<<40 {
		m.Errorf("sparse files: got %d bytes, want 2 TiB", total)
	}
	m.refused("a file that shrinks", m.Walk(m.Context(), "/tmp/shrinks", func(_ sandbox.File, content io.Reader) error {
		m.want(": >/tmp/shrinks", "")
		_, err := io.Copy(io.Discard, content)
		return err
	}))
	m.refused("a deep tree", m.Walk(m.Context(), "/tmp/deep", collect(new([]entry))))
	m.check(m.put(regular("/tmp/deep", "flat")))
}

func interruptedFiles(m *machine) {
	stop := errors.New("stop")
	ctx, cancel := context.WithCancelCause(m.Context())
	defer cancel(nil)
	for what, err := range map[string]error{
		"visitor": m.Walk(m.Context(), "/", func(sandbox.File, io.Reader) error { return stop }),
		"source":  m.Put(m.Context(), func(sandbox.FileFunc) error { return stop }),
		"context": m.Walk(ctx, "/", func(sandbox.File, io.Reader) error { cancel(stop); return nil }),
	} {
		if !errors.Is(err, stop) {
			m.Errorf("stopped by its %s: got %v", what, err)
		}
	}
	short := regular("/tmp/short", strings.Repeat("x", 1<<20))
	short.Size++
	m.refused("content that falls short", m.put(short))
	m.want("test ! -e /tmp/short", "")
}
