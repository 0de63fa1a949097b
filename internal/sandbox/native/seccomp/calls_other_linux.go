//go:build !amd64 && !arm64

package seccomp

// No list of calls has been made for other architectures.
const auditArch, socketCall = 0, 0

func allowed() []uint32    { return nil }
func privileged() []uint32 { return nil }
