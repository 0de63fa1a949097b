package proxy

import (
	"net"
	"net/netip"
	"strings"
	"testing"
)

func policyOf(t *testing.T, entries string) (p Policy) {
	t.Helper()
	for entry := range strings.FieldsSeq(entries) {
		if entry == "open" {
			p.Open = true
			continue
		}
		rule, err := ParseRule(entry)
		if err != nil {
			t.Fatal(err)
		}
		p.Rules = append(p.Rules, rule)
	}
	return p
}

func TestOutward(t *testing.T) {
	for address, want := range map[string]bool{
		"192.0.2.1": true, "10.1.2.3": true, "2001:db8::1": true,
		"127.0.0.1": false, "127.9.9.9": false, "::1": false, "::ffff:127.0.0.1": false, "0.0.0.0": false, "::": false,
		"169.254.1.1": false, "::ffff:169.254.1.1": false, "fe80::1%eth0": false, "224.0.0.1": false, "fd00:ec2::254": false,
	} {
		if got := outward(netip.MustParseAddr(address)); got != want {
			t.Errorf("%s: got %t, want %t", address, got, want)
		}
	}
	if !isOwn(netip.MustParseAddr("127.0.0.1")) || isOwn(netip.MustParseAddr("2001:db8::77")) {
		t.Error("the host's own addresses are not told from others")
	}
}

func TestMistakesInRules(t *testing.T) {
	for entry, want := range map[string]string{
		"": "not a host", "*": "not a host", "a.*.test": "not a host", "a.test/path": "not a host", "127.1": "not a host",
		"0x7f000001": "not a host", "fe80::1%eth0": "not a host", "a b": "not a host", "https://a.test": "is a URL",
		"a.test:": "no port", "a.test:0": "no port", "a.test:65536": "no port", "10.1.2.3/8": "write 10.0.0.0/8",
	} {
		if _, err := ParseRule(entry); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", entry, err, want)
		}
	}
}

func TestWhatARuleLists(t *testing.T) {
	for _, c := range []struct{ entry, yes, no string }{
		{" A.Test. ", "a.test:1 A.TEST.:443", "b.a.test:1 aa.test:1"},
		{"*.a.test:443", "b.a.test:443 c.b.a.test:443", "a.test:443 ba.test:443 b.a.test:80"},
		{"192.0.2.0/24:80", "192.0.2.9:80 [::ffff:192.0.2.9]:80", "192.0.3.9:80 192.0.2.9:81 a.test:80"},
		{"[2001:db8::/32]:80", "[2001:db8::1]:80", "[2001:db9::1]:80"},
		{"2001:db8::1", "[2001:db8::1]:1", "[2001:db8::2]:1"},
		{"localhost:80", HostAlias + ":80 127.0.0.1:80 [::1]:80", HostAlias + ":81 0.0.0.0:80"},
		{"127.0.0.1", HostAlias + ":80", "127.0.0.2:80"},
		{"*.internal", "db.internal:80", HostAlias + ":80"},
	} {
		rule, err := ParseRule(c.entry)
		if err != nil {
			t.Fatal(err)
		}
		for want, asked := range map[bool]string{true: c.yes, false: c.no} {
			for address := range strings.FieldsSeq(asked) {
				host, port, _ := net.SplitHostPort(address)
				if to, ok := parseTarget(host, port); !ok || rule.lists(to) != want {
					t.Errorf("%s lists %s: want %t", c.entry, address, want)
				}
			}
		}
	}
}

func TestPrivate(t *testing.T) {
	for want, entries := range map[bool]string{
		true:  "localhost:80 a.localhost " + HostAlias + " 127.0.0.1 ::1 ::ffff:10.0.0.1 192.168.1.0/24 169.254.1.1 fe80::/10 0.0.0.0/0 ::/0 0.0.0.0",
		false: "a.test *.internal 203.0.113.77 2001:db8::/32",
	} {
		for i, rule := range policyOf(t, entries).Rules {
			if rule.Private() != want {
				t.Errorf("%s: want %t", strings.Fields(entries)[i], want)
			}
		}
	}
}

// Whatever lets a sandbox reach an address that is not outward must be put to the user.
func FuzzParseRule(f *testing.F) {
	for _, seed := range []string{"*.a.test:443", "[::1]:80", "127.0.0.0/8", "169.254.0.0/16", "*.localhost", "::ffff:127.0.0.0/104"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		rule, err := ParseRule(entry)
		for _, address := range []string{"127.0.0.1", "::1", "169.254.1.1", "fe80::1", "0.0.0.0"} {
			if err == nil && rule.names(netip.MustParseAddr(address), 80) && !rule.Private() {
				t.Errorf("%q names %s, and is not private", entry, address)
			}
		}
	})
}
