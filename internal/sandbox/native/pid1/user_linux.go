package pid1

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// An account is who runs a command.
type account struct {
	name, home string
	ids        *syscall.Credential // nil for PID 1's own
}

// findAccount looks up USER or USER:GROUP, each a name or a number, in the sandbox's own files.
func findAccount(spec string, oneID bool) (account, error) {
	if spec == "" {
		return account{name: "root", home: "/root"}, nil
	}
	user, group, _ := strings.Cut(spec, ":")
	a, err := findUser(cmp.Or(user, "0"))
	if err != nil {
		return a, err
	}
	if group == "" {
		a.ids.Groups = append(memberships(a.name), a.ids.Gid)
	} else if a.ids.Gid, err = findGroup(group); err != nil {
		return a, err
	}
	const lastID = 65535
	switch highest := max(a.ids.Uid, a.ids.Gid); {
	case oneID && highest == 0:
		a.ids = nil
	case oneID:
		return a, fmt.Errorf("user %q: this sandbox has no user but root; get a subordinate id range (see `trialbox doctor`), or run with sudo", spec)
	case highest > lastID:
		return a, fmt.Errorf("user %q: a sandbox's ids end at %d", spec, lastID)
	}
	return a, nil
}

func findUser(user string) (account, error) {
	uid, isNumber := parseID(user)
	for _, fields := range append(readTable("/etc/passwd", 6), []string{"root", "x", "0", "0", "", "/root"}) {
		id, validID := parseID(fields[2])
		gid, validGID := parseID(fields[3])
		if validID && validGID && (isNumber && id == uid || !isNumber && fields[0] == user) {
			return account{fields[0], cmp.Or(fields[5], "/"), &syscall.Credential{Uid: id, Gid: gid}}, nil
		}
	}
	if !isNumber {
		return account{}, fmt.Errorf("user %q is not in /etc/passwd", user)
	}
	return account{user, "/", &syscall.Credential{Uid: uid}}, nil
}

func findGroup(group string) (uint32, error) {
	if gid, ok := parseID(group); ok {
		return gid, nil
	}
	for _, fields := range append(readTable("/etc/group", 3), []string{"root", "x", "0"}) {
		if gid, ok := parseID(fields[2]); ok && fields[0] == group {
			return gid, nil
		}
	}
	return 0, fmt.Errorf("group %q is not in /etc/group", group)
}

func memberships(user string) (gids []uint32) {
	for _, fields := range readTable("/etc/group", 4) {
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

// readTable returns the lines that have enough fields. A command may have put anything in the file's place.
func readTable(name string, columns int) (rows [][]string) {
	fd, err := unix.Openat2(unix.AT_FDCWD, name, &unix.OpenHow{
		Flags:   unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_NO_MAGICLINKS,
	})
	if err != nil {
		return nil
	}
	file := os.NewFile(uintptr(fd), name)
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
