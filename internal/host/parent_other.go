//go:build unix && !linux

package host

import "syscall"

// dieWithParent does nothing, as only Linux offers that.
func dieWithParent(*syscall.SysProcAttr) {}
