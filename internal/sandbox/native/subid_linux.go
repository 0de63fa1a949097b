package native

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"github.com/trialbox/trialbox/internal/sandbox/native/keeper"
)

// subordinateIDs are the first of the user and group ids that the administrator has lent to this user.
type subordinateIDs struct{ user, group string }

func findSubordinateIDs() (ids subordinateIDs, err error) {
	owners := []string{strconv.Itoa(os.Geteuid())}
	if current, err := user.Current(); err == nil {
		owners = append(owners, current.Username)
	}
	if ids.user, err = findRange("/etc/subuid", owners); err == nil {
		ids.group, err = findRange("/etc/subgid", owners)
	}
	return ids, err
}

func findRange(name string, owners []string) (first string, err error) {
	text, _ := os.ReadFile(name)
	for line := range strings.Lines(string(text)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) == 3 && slices.Contains(owners, fields[0]) {
			if count, _ := strconv.Atoi(fields[2]); count >= keeper.IDCount-1 {
				return fields[1], nil
			}
		}
	}
	return "", fmt.Errorf("%s gives this user no range of %d ids", name, keeper.IDCount)
}

// grant maps a process's root to this user, and its other ids to the ranges.
func (ids subordinateIDs) grant(ctx context.Context, pid int) error {
	run := func(program string, own int, first string) error {
		output, err := exec.CommandContext(ctx, program, strconv.Itoa(pid),
			"0", strconv.Itoa(own), "1", "1", first, strconv.Itoa(keeper.IDCount-1)).CombinedOutput()
		if output = bytes.TrimSpace(output); err != nil && len(output) > 0 {
			return fmt.Errorf("%s: %w", output, err)
		}
		return err
	}
	if err := run("newuidmap", os.Geteuid(), ids.user); err != nil {
		return err
	}
	return run("newgidmap", os.Getegid(), ids.group)
}
