package keeper

import (
	"os"
	"regexp"

	"github.com/trialbox/trialbox/internal/sandbox/account"
)

// The files of these names in every sandbox's /etc, whatever its image.
const (
	Hostname = "sandbox\n"
	Hosts    = "127.0.0.1\tlocalhost sandbox\n::1\tlocalhost\n"
)

// etc generates /etc. It takes from the host only what its programs need in order to run.
func (b *builder) etc() {
	const etc = skeleton + "/etc/"
	for _, dir := range []string{"alternatives", "default", "pam.d", "profile.d", "security", "skel"} {
		b.dir(etc+dir, 0o755)
	}
	for name, content := range map[string]string{
		"bash.bashrc":     "",
		"default/useradd": "SHELL=/bin/bash\n",
		"environment":     "",
		"fstab":           "",
		"group":           group,
		"hostname":        Hostname,
		"hosts":           Hosts,
		"login.defs":      loginDefs,
		"nsswitch.conf":   "passwd: files\ngroup: files\nshadow: files\nhosts: files\n",
		"pam.d/other":     pam,
		"passwd":          passwd,
		"profile":         profile,
		"resolv.conf":     "",
		"shells":          "/bin/sh\n/bin/bash\n/usr/bin/sh\n/usr/bin/bash\n",
		"timezone":        "Etc/UTC\n",
	} {
		b.file(etc+name, content, 0o644)
	}
	b.file(etc+"shadow", shadow, 0o600)
	for _, home := range []string{etc + "skel", skeleton + "/root"} {
		b.file(home+"/.bashrc", "", 0o644)
		b.file(home+"/.profile", "if [ -n \"$BASH\" ] && [ -f ~/.bashrc ]; then . ~/.bashrc; fi\n", 0o644)
	}
	b.link(etc+"mtab", "/proc/self/mounts")
	b.link(etc+"os-release", "../usr/lib/os-release")
	b.link(etc+"localtime", "/usr/share/zoneinfo/UTC")

	for _, name := range []string{"ld.so.cache", "mime.types", "protocols", "services"} {
		if content, err := os.ReadFile("/etc/" + name); err == nil {
			b.file(etc+name, string(content), 0o644)
		}
	}
	shown := regexp.MustCompile(`^/(usr|s?bin|lib\w*|etc/alternatives)/`)
	alternatives, _ := os.ReadDir("/etc/alternatives")
	for _, entry := range alternatives {
		if target, _ := os.Readlink("/etc/alternatives/" + entry.Name()); shown.MatchString(target) {
			b.link(etc+"alternatives/"+entry.Name(), target)
		}
	}
}

const passwd = `root:x:0:0:root:/root:/bin/bash
daemon:x:1:1:daemon:/usr/sbin:/usr/sbin/nologin
bin:x:2:2:bin:/bin:/usr/sbin/nologin
www-data:x:33:33:www-data:/var/www:/usr/sbin/nologin
nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin
`

const shadow = `root:*:20000:0:99999:7:::
daemon:*:20000:0:99999:7:::
bin:*:20000:0:99999:7:::
www-data:*:20000:0:99999:7:::
nobody:*:20000:0:99999:7:::
`

const group = `root:x:0:
daemon:x:1:
bin:x:2:
sys:x:3:
adm:x:4:
tty:x:5:
mail:x:8:
sudo:x:27:
www-data:x:33:
shadow:x:42:
staff:x:50:
users:x:100:
nogroup:x:65534:
`

const loginDefs = `MAIL_DIR /var/mail
ENV_SUPATH PATH=` + account.Path + `
ENV_PATH PATH=/usr/local/bin:/usr/bin:/bin
UMASK 022
UID_MIN 1000
UID_MAX 60000
GID_MIN 1000
GID_MAX 60000
USERGROUPS_ENAB yes
DEFAULT_HOME yes
ENCRYPT_METHOD SHA512
`

// pam lets root become anyone, and asks others for a password.
const pam = `auth sufficient pam_rootok.so
auth required pam_unix.so
account required pam_permit.so
password required pam_unix.so sha512
session required pam_permit.so
`

const profile = `export LANG="${LANG:-C.UTF-8}"
for script in /etc/profile.d/*.sh; do
  if [ -r "$script" ]; then . "$script"; fi
done
unset script
`
