package main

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

// An account is whom a command runs as.
type account struct {
	name, home string
	credential *syscall.Credential // nil to stay root
}

// lookUpUser reads NAME or UID, perhaps with :GROUP, as a Dockerfile's USER is read.
func lookUpUser(spec string) (account, error) {
	if spec == "" {
		return account{name: "root", home: "/root"}, nil
	}
	const name, id, primaryGroup, members, home = 0, 2, 3, 3, 5
	find := func(table [][]string, key string) []string {
		for _, entry := range table {
			if entry[name] == key || entry[id] == key {
				return entry
			}
		}
		return []string{name: key, id: key, primaryGroup: "0", home: "/"}
	}
	userKey, groupKey, _ := strings.Cut(spec, ":")
	user, groups := find(readTable("/etc/passwd", home), cmp.Or(userKey, "0")), readTable("/etc/group", members)
	ids := []string{user[id], user[primaryGroup]}
	if groupKey != "" {
		ids[1], groups = find(groups, groupKey)[id], nil
	}
	for _, group := range groups {
		if slices.Contains(strings.Split(group[members], ","), user[name]) {
			ids = append(ids, group[id])
		}
	}
	var numbers []uint32
	for _, text := range ids {
		number, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return account{}, fmt.Errorf("cannot run as %s: the image has no user or group %q", spec, text)
		}
		numbers = append(numbers, uint32(number))
	}
	return account{user[name], user[home], &syscall.Credential{Uid: numbers[0], Gid: numbers[1], Groups: numbers[1:]}}, nil
}

// readTable returns the entries that reach a field. A command may have put anything in the file's place.
func readTable(name string, field int) (table [][]string) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, 1<<20))
	for line := range strings.Lines(string(text)) {
		if entry := strings.Split(strings.TrimSpace(line), ":"); len(entry) > field {
			table = append(table, entry)
		}
	}
	return table
}
