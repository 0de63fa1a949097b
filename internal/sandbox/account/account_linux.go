package account

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Path is where commands look for programs.
const Path = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// An Account is who runs a command.
type Account struct {
	Name, Home string
	IDs        *syscall.Credential // nil for the first process's own
}

// An Opener opens a file of the sandbox for reading. It must not wait, whatever a command has put in the file's place.
type Opener func(name string) (*os.File, error)

// Find looks up USER or USER:GROUP, each a name or a number. The empty one is root.
func (open Opener) Find(spec string) (Account, error) {
	if spec == "" {
		return Account{Name: "root", Home: "/root"}, nil
	}
	user, group, _ := strings.Cut(spec, ":")
	a, err := open.findUser(cmp.Or(user, "0"))
	switch {
	case err != nil:
	case group == "":
		a.IDs.Groups = append(open.memberships(a.Name), a.IDs.Gid)
	default:
		a.IDs.Gid, err = open.findGroup(group)
	}
	return a, err
}

// Environment returns the defaults and then extra, as NAME=value. Of two with one name, it keeps the later.
func (a Account) Environment(extra []string) (env []string) {
	defaults := []string{"PATH=" + Path, "HOME=" + a.Home, "USER=" + a.Name, "SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=dumb"}
	places := map[string]int{}
	for _, variable := range append(defaults, extra...) {
		name, _, hasValue := strings.Cut(variable, "=")
		if i, seen := places[name]; seen && hasValue {
			env[i] = variable
		} else if hasValue {
			places[name], env = len(env), append(env, variable)
		}
	}
	return env
}

func (open Opener) findUser(user string) (Account, error) {
	uid, isNumber := parseID(user)
	for _, fields := range append(open.readTable("/etc/passwd", 6), []string{"root", "x", "0", "0", "", "/root"}) {
		id, validID := parseID(fields[2])
		gid, validGID := parseID(fields[3])
		if validID && validGID && (isNumber && id == uid || !isNumber && fields[0] == user) {
			return Account{fields[0], cmp.Or(fields[5], "/"), &syscall.Credential{Uid: id, Gid: gid}}, nil
		}
	}
	if !isNumber {
		return Account{}, fmt.Errorf("user %q is not in /etc/passwd", user)
	}
	return Account{user, "/", &syscall.Credential{Uid: uid}}, nil
}

func (open Opener) findGroup(group string) (uint32, error) {
	if gid, ok := parseID(group); ok {
		return gid, nil
	}
	for _, fields := range append(open.readTable("/etc/group", 3), []string{"root", "x", "0"}) {
		if gid, ok := parseID(fields[2]); ok && fields[0] == group {
			return gid, nil
		}
	}
	return 0, fmt.Errorf("group %q is not in /etc/group", group)
}

func (open Opener) memberships(user string) (gids []uint32) {
	for _, fields := range open.readTable("/etc/group", 4) {
		if gid, ok := parseID(fields[2]); ok && slices.Contains(strings.Split(fields[3], ","), user) {
			gids = append(gids, gid)
		}
	}
	return gids
}

func parseID(text string) (uint32, bool) {
	id, err := strconv.ParseUint(text, 10, 32)
	return uint32(id), err == nil
}

// readTable returns the lines that have enough fields.
func (open Opener) readTable(name string, columns int) (rows [][]string) {
	file, err := open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := io.ReadAll(io.LimitReader(file, 4<<20))
	for line := range strings.Lines(string(text)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) >= columns {
			rows = append(rows, fields)
		}
	}
	return rows
}
