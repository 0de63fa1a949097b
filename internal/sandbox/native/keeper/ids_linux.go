package keeper

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// IDCount is how many user and group ids a sandbox has, where it can have more than one.
const IDCount = 65536

// IDs are the user and group ids of a new user namespace.
type IDs struct {
	Users, Groups []syscall.SysProcIDMap
	SetGroups     bool // a process may change its supplementary groups
}

// OwnIDs maps the first [IDCount] ids of this process's namespace to themselves, which only its root may do.
func OwnIDs() IDs {
	setGroups, _ := os.ReadFile("/proc/self/setgroups")
	return IDs{identity("/proc/self/uid_map"), identity("/proc/self/gid_map"), string(setGroups) == "allow\n"}
}

// identity keeps the extents of a map apart, since none of a child's may span two of its parent's.
func identity(name string) (extents []syscall.SysProcIDMap) {
	text, _ := os.ReadFile(name)
	for line := range strings.Lines(string(text)) {
		var first, outside, count int64
		if _, err := fmt.Sscan(line, &first, &outside, &count); err == nil && first < IDCount {
			extents = append(extents, syscall.SysProcIDMap{ContainerID: int(first), HostID: int(first), Size: int(min(count, IDCount-first))})
		}
	}
	return extents
}

// Apply has a process start as root of a new user namespace with these ids.
func (ids IDs) Apply(attributes *syscall.SysProcAttr) {
	attributes.Cloneflags |= syscall.CLONE_NEWUSER
	attributes.UidMappings, attributes.GidMappings = ids.Users, ids.Groups
	if ids.SetGroups {
		attributes.GidMappingsEnableSetgroups = true
		attributes.Credential = &syscall.Credential{} // sheds the host's groups
	}
}
