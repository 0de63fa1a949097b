package sandboxtest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/trialbox/trialbox/internal/sandbox"
)

func listen(m *machine) {
	listener, err := m.Listen(m.Context())
	m.check(err)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = io.CopyN(conn, conn, 4)
			_ = conn.Close()
		}
	}()
	echo := fmt.Sprintf("if exec 3<>/dev/tcp/%s; then printf ping >&3; cat <&3; else echo refused; fi",
		strings.Replace(listener.Addr().String(), ":", "/", 1))
	m.want(echo, "ping")
	m.another(sandbox.Resources{}).want(echo, "refused")
	m.check(m.KillAll(m.Context()))
	m.want(echo, "ping")
	m.check(listener.Close())
	m.want(echo, "refused")

	m.check(m.Close())
	if _, err := m.Listen(m.Context()); !errors.Is(err, sandbox.ErrLost) {
		m.Errorf("listening in a closed sandbox: got %v", err)
	}
}

func mounts(m *machine) {
	home := m.TempDir()
	app := filepath.Join(home, "my app")
	m.check(errors.Join(
		os.Chmod(home, 0o700),
		os.MkdirAll(filepath.Join(app, "plugins"), 0o755),
		os.WriteFile(filepath.Join(app, "run"), []byte("#!/bin/sh\necho ran\n"), 0o755),
		os.WriteFile(filepath.Join(home, "secret"), nil, 0o644),
		os.Symlink(filepath.Join(home, "secret"), filepath.Join(app, "out")),
		os.Symlink(app, filepath.Join(home, "link")),
	))
	m = m.another(sandbox.Resources{},
		sandbox.Mount{Source: app, Target: "/root/new/app/plugins"},
		sandbox.Mount{Source: filepath.Join(home, "link"), Target: "/root/new/app/"},
		sandbox.Mount{Source: app, Target: "/workspace/app"},
		sandbox.Mount{Source: filepath.Join(app, "run"), Target: "/usr/local/bin/mounted"},
	)
	m.want("/root/new/app/run; /root/new/app/plugins/run; mounted; stat -c %a /root", "ran\nran\nran\n700")
	m.want("cd /workspace/app; test ! -e out && test ! -e ../secret && ! touch new && ! chmod 777 run && ! rm run", "")
	m.want(`findmnt -no VFS-OPTIONS /workspace/app | tr , '\n' | grep -xE 'ro|nosuid|nodev'`, "ro\nnosuid\nnodev")
	if got := m.changes(); len(got) > 0 {
		m.Errorf("mounting changed %v", got)
	}
	if got := append(m.walk("/workspace"), m.walk("/workspace/app/run")...); len(got) != 1 {
		m.Errorf("walked into a mount: %v", got)
	}
	m.refused("a put into a mount", m.put(regular("/workspace/app/new", "x")))
}

func badMounts(m *machine) {
	dir := m.TempDir()
	for _, mount := range []sandbox.Mount{
		{Source: filepath.Join(dir, "missing"), Target: "/opt/x"},
		{Source: dir, Target: "opt/x"},
		{Source: dir, Target: "/"},
		{Source: dir, Target: "/etc/passwd"},
	} {
		_, err := m.backend.Start(m.Context(), sandbox.Spec{Image: m.image, Mounts: []sandbox.Mount{mount}})
		m.refused(fmt.Sprint("mounting ", mount), err)
		if err != nil && !strings.HasPrefix(err.Error(), "cannot mount on "+mount.Target+":") {
			m.Errorf("%q does not name the target", err)
		}
	}
}
