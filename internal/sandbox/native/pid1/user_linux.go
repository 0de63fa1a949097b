package pid1

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/trialbox/trialbox/internal/sandbox/account"
)

// findAccount refuses one whose ids the sandbox lacks.
func findAccount(spec string, oneID bool) (account.Account, error) {
	a, err := account.Opener(openTable).Find(spec)
	if err != nil || a.IDs == nil {
		return a, err
	}
	const lastID = 65535
	switch highest := max(a.IDs.Uid, a.IDs.Gid); {
	case oneID && highest == 0:
		a.IDs = nil
	case oneID:
		return a, fmt.Errorf("user %q: this sandbox has no user but root; get a subordinate id range (see `trialbox doctor`), or run with sudo", spec)
	case highest > lastID:
		return a, fmt.Errorf("user %q: a sandbox's ids end at %d", spec, lastID)
	}
	return a, nil
}

func openTable(name string) (*os.File, error) {
	fd, err := unix.Openat2(unix.AT_FDCWD, name, &unix.OpenHow{
		Flags:   unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_NO_MAGICLINKS,
	})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}
