// Package share moves suites between machines: it fetches them from git or an archive, and packs them.
package share

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// An Address names a shared suite. It never holds credentials.
type Address struct {
	File string // an archive on disk; empty for the other kinds

	git    bool
	remote string
	pin    string // a revision, or the sha256 of a download
	name   string // of the repository or the archive
	folder string
}

// IsRemote reports whether a name is meant as the address of a repository or a download.
func IsRemote(written string) bool {
	return regexp.MustCompile(`^(?i:[a-z][a-z+]+://|git\+[a-z]+:|git@[^/]+:)`).MatchString(written)
}

// Parse reads an address. For an ordinary path it returns nil.
func Parse(written string) (*Address, error) {
	rest, folder := written, ""
	if i := strings.LastIndex(written, "#"); i >= 0 && (IsRemote(written) || archiveEnding(written[:i]) != "") {
		rest, folder = written[:i], written[i+1:]
	}
	a := &Address{folder: path.Clean("./" + folder)}
	switch {
	case IsRemote(rest):
		if err := a.parseRemote(rest); err != nil {
			return nil, err
		}
	case archiveEnding(rest) != "":
		a.File, a.name = rest, path.Base(strings.ReplaceAll(rest, `\`, "/"))
	default:
		return nil, nil
	}
	if !fs.ValidPath(a.folder) {
		return nil, fmt.Errorf("#%s leads out of %s; name a folder inside it", folder, a.name)
	}
	a.name = strings.TrimSuffix(a.name[:len(a.name)-len(archiveEnding(a.name))], ".git")
	if strings.Trim(a.name, "./") == "" || strings.ContainsAny(a.name, `\:`) {
		a.name = "suite"
	}
	return a, nil
}

// parseRemote repeats the address in no error until it is known to hold no credentials.
func (a *Address) parseRemote(written string) error {
	u, err := url.Parse(written)
	if err != nil || !slices.Contains([]string{"git+https", "git+ssh", "git+file", "https"}, u.Scheme) || u.Path == "" ||
		(u.Host == "") != (u.Scheme == "git+file") || strings.HasPrefix(u.Host, "-") || strings.HasPrefix(u.User.Username(), "-") {
		return errors.New("that is not a suite's address; write git+https://HOST/REPO@COMMIT, git+ssh://USER@HOST/REPO@COMMIT, " +
			"git+file:///PATH@COMMIT or https://HOST/FILE.tar.gz@sha256:HASH")
	}
	if _, password := u.User.Password(); password || u.User != nil && u.Scheme != "git+ssh" || u.RawQuery != "" {
		return errors.New("a suite's address is stored with the run, so it may have no credentials and no query; " +
			"use a git credential helper or ssh, or download the archive and name the file")
	}
	if i := strings.LastIndex(u.Path, "@"); i > 0 && u.Path[i-1] != '/' {
		u.Path, u.RawPath, a.pin = u.Path[:i], "", u.Path[i+1:]
	}
	u.Scheme, a.git = strings.CutPrefix(u.Scheme, "git+")
	a.remote, a.name = u.String(), path.Base(strings.TrimSuffix(u.Path, "/.git"))
	if a.git {
		return nil
	}
	if archiveEnding(u.Path) == "" {
		return fmt.Errorf("%s is not a .tar.gz, .tgz, .tar or .zip; for a repository, write git+%[1]s@COMMIT", a.remote)
	}
	sum, ok := strings.CutPrefix(strings.ToLower(a.pin), "sha256:")
	if !ok || !isHex(sum, 64) {
		return fmt.Errorf("%s is not pinned; write %[1]s@sha256:HASH, with the 64 digits that its publisher gives", a.remote)
	}
	a.pin = sum
	return nil
}

func isHex(text string, lengths ...int) bool {
	return slices.Contains(lengths, len(text)) && strings.Trim(text, "0123456789abcdefABCDEF") == ""
}

func archiveEnding(name string) string {
	for _, ending := range []string{".tar.gz", ".tgz", ".tar", ".zip"} {
		if len(name) >= len(ending) && strings.EqualFold(name[len(name)-len(ending):], ending) {
			return ending
		}
	}
	return ""
}
