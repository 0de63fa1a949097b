package sandboxtest

import (
	"io"
	"strings"

	"github.com/trialbox/trialbox/internal/sandbox"
)

type command = sandbox.Command

// An example is a command with how it should end.
type example struct {
	name           string
	cmd            command
	exit           int
	stdout, stderr string // all of one, and part of the other
}

func (m *machine) try(examples []example) {
	m.Helper()
	for _, c := range examples {
		got := m.run(c.cmd)
		if got.Exit != c.exit || got.Stdout.String() != c.stdout || !strings.Contains(got.Stderr.String(), c.stderr) {
			m.Errorf("%s: got %d, %.80q, %q; want %d, %.80q, %q", c.name, got.Exit, &got.Stdout, &got.Stderr, c.exit, c.stdout, c.stderr)
		}
	}
}

func programs(m *machine) {
	m.want("mkdir /tmp/bin; cp /usr/bin/echo /tmp/bin/say; touch /tmp/bin/text; rm /bin || rm /bin/bash", "")
	m.try([]example{
		{"arguments", command{Argv: []string{"printf", "%s|", "a b", "", "$HOME"}}, 0, "a b||$HOME|", ""},
		{"status", command{Argv: []string{"ls", "/missing"}}, 2, "", "/missing"},
		{"input", command{Argv: []string{"cat"}, Stdin: strings.NewReader("in")}, 0, "in", ""},
		{"environment", command{Argv: []string{"printenv", "HOME", "A"}, Env: []string{"A=1", "A=2"}}, 0, "/root\n2\n", ""},
		{"its own PATH", command{Argv: []string{"say", "hi"}, Env: []string{"PATH=/missing:/tmp/bin"}}, 0, "hi\n", ""},
		{"not on its PATH", command{Argv: []string{"printenv"}, Env: []string{"PATH=/tmp/bin"}}, 127, "", "printenv"},
		{"directory", command{Argv: []string{"pwd"}, Dir: "/tmp/bin"}, 0, "/tmp/bin\n", ""},
		{"relative", command{Argv: []string{"./say", "hi"}, Dir: "/tmp/bin"}, 0, "hi\n", ""},
		{"missing", command{Argv: []string{"/nope"}}, 127, "", "/nope"},
		{"not executable", command{Argv: []string{"/tmp/bin/text"}}, 126, "", "/tmp/bin/text"},
		{"missing directory", command{Argv: []string{"pwd"}, Dir: "/missing"}, 126, "", "/missing"},
		{"NUL", command{Argv: []string{"echo", "\x00"}}, 126, "", "NUL"},
		{"root by name", command{Argv: []string{"id", "-u"}, User: "root"}, 0, "0\n", ""},
		{"root by number", command{Argv: []string{"printenv", "HOME"}, User: "0:0"}, 0, "/root\n", ""},
		{"unknown user", command{Argv: []string{"id"}, User: "nemo"}, 126, "", "nemo"},
		{"unknown group", command{Argv: []string{"id"}, User: "root:nemo"}, 126, "", "nemo"},
	})
}

func commandUsers(m *machine) {
	m.want("groupadd -g 2000 crew && useradd -m -u 1500 -G crew jill", "")
	const who = "echo $(id -u) $(id -G) $HOME"
	m.try([]example{
		{"name", command{Script: who, User: "jill"}, 0, "1500 1500 2000 /home/jill\n", ""},
		{"number", command{Script: who, User: "1500"}, 0, "1500 1500 2000 /home/jill\n", ""},
		{"group", command{Script: "id -g", User: "jill:crew"}, 0, "2000\n", ""},
		{"unlisted number", command{Script: who, User: "4242"}, 0, "4242 0 /\n", ""},
		{"unlisted numbers", command{Script: who, User: "4242:4343"}, 0, "4242 4343 /\n", ""},
		{"own HOME", command{Script: "echo $HOME", User: "jill", Env: []string{"HOME=/x"}}, 0, "/x\n", ""},
		{"program", command{Argv: []string{"id", "-un"}, User: "jill", Dir: "/home/jill"}, 0, "jill\n", ""},
		{"streams", command{Script: "cat /dev/stdin >/dev/stdout; echo err >/dev/stderr", User: "jill", Stdin: strings.NewReader("in")}, 0, "in", "err"},
		{"no privilege", command{Script: "touch /etc/mine", User: "jill"}, 1, "", "Permission denied"},
	})
}

func hostsFile(m *machine) {
	m.want("getent hosts localhost $(hostname) | wc -l", "2")
	m.want("echo '127.1.0.7 mail.test' >>/etc/hosts; getent hosts mail.test | cut -d' ' -f1", "127.1.0.7")
	m.want("test -w /etc/resolv.conf -a -w /etc/hostname", "")
	m.another(sandbox.Resources{}).want("getent hosts mail.test || echo unknown", "unknown")
}

// dial reaches a server that a command started.
func dial(m *machine) {
	_, output, ended := m.converse(m.Context(), `perl -MIO::Socket::INET -e '$| = 1;
		my $server = IO::Socket::INET->new(LocalAddr => "127.0.0.1:8123", Listen => 1) or die; print "up\n";
		my $client = $server->accept; print $client uc readline $client'`)
	output.Scan()
	conn, err := m.Dial(m.Context(), 8123)
	m.check(err)
	defer conn.Close()
	_, err = io.WriteString(conn, "ping\n")
	m.check(err)
	if heard, err := io.ReadAll(conn); string(heard) != "PING\n" {
		m.Errorf("heard %q, %v", heard, err)
	}
	m.check(<-ended)
}
