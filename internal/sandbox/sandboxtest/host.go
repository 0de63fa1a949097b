package sandboxtest

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"github.com/trialbox/trialbox/internal/sandbox"
)

func listen(m *machine) {
	listener, err := m.Listen(m.Context(), sandbox.AnyPort())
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
	port := netip.MustParseAddrPort(listener.Addr().String()).Port()
	conn, err := m.Dial(m.Context(), port)
	m.check(err)
	_, err = io.WriteString(conn, "pong")
	if heard, readErr := io.ReadAll(conn); string(heard) != "pong" {
		m.Errorf("dialling in: heard %q (%v, %v)", heard, err, readErr)
	}
	m.check(errors.Join(conn.Close(), listener.Close()))
	m.want(echo, "refused")
	if _, err := m.Dial(m.Context(), port); err == nil || errors.Is(err, sandbox.ErrLost) {
		m.Errorf("dialling a closed port: got %v", err)
	}

	mail, err := m.Listen(m.Context(), netip.MustParseAddrPort("127.1.0.7:25"))
	m.check(err)
	defer mail.Close()
	m.want("exec 3<>/dev/tcp/127.1.0.7/25 && echo open", "open")

	m.check(m.Close())
	if _, err := m.Listen(m.Context(), sandbox.AnyPort()); !errors.Is(err, sandbox.ErrLost) {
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
		os.WriteFile(filepath.Join(app, "raise"), nil, 0o755),
		os.Chmod(filepath.Join(app, "raise"), os.ModeSetuid|0o755),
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
	m.want(`findmnt -no VFS-OPTIONS /workspace/app | tr , '\n' | grep -x ro`, "ro")
	m.want("test ! -u /workspace/app/raise || findmnt -no VFS-OPTIONS /workspace/app | grep -q nosuid,nodev", "")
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
