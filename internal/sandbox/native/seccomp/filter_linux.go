package seccomp

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// Offsets into the kernel's seccomp_data, on a little-endian machine.
const (
	numberOffset   = 0
	archOffset     = 4
	argumentOffset = 16
)

// Filter returns a BPF program as the kernel takes it. A call that is not listed fails with ENOSYS,
// which libraries take as the sign to use an older one.
func Filter() ([]byte, error) {
	if auditArch == 0 {
		return nil, fmt.Errorf("sandboxes do not run on %s; use an amd64 or arm64 machine", runtime.GOARCH)
	}
	allow := ret(unix.SECCOMP_RET_ALLOW)
	program := []unix.SockFilter{
		load(archOffset), jump(unix.BPF_JEQ, auditArch, 1, 0), fail(unix.ENOSYS),
		load(numberOffset),
	}
	// Other families are not all confined by a network namespace: vsock reaches the hypervisor.
	program = append(program, when(socketCall,
		load(argumentOffset),
		jump(unix.BPF_JEQ, unix.AF_UNIX, 4, 0), jump(unix.BPF_JEQ, unix.AF_INET, 3, 0),
		jump(unix.BPF_JEQ, unix.AF_INET6, 2, 0), jump(unix.BPF_JEQ, unix.AF_NETLINK, 1, 0),
		fail(unix.EAFNOSUPPORT), allow)...)
	// A process may set only its own limits, or it could starve PID 1, which is the same user.
	program = append(program, when(unix.SYS_PRLIMIT64,
		load(argumentOffset), jump(unix.BPF_JEQ, 0, 5, 0),
		load(argumentOffset+16), jump(unix.BPF_JEQ, 0, 0, 2),
		load(argumentOffset+20), jump(unix.BPF_JEQ, 0, 1, 0),
		fail(unix.EPERM), allow)...)
	program = append(program, among(allowed(), allow)...)
	program = append(program, among(privileged(), fail(unix.EPERM))...)
	return binary.Append(nil, binary.NativeEndian, append(program, fail(unix.ENOSYS)))
}

// when runs body, which must return, for one call.
func when(call uint32, body ...unix.SockFilter) []unix.SockFilter {
	return append([]unix.SockFilter{jump(unix.BPF_JEQ, call, 0, uint8(len(body)))}, body...)
}

// among gives a verdict on some calls. It tests runs of numbers, as every sandbox pays to load each instruction.
func among(calls []uint32, verdict unix.SockFilter) (program []unix.SockFilter) {
	slices.Sort(calls)
	for len(calls) > 0 {
		n := 1
		for n < len(calls) && calls[n] == calls[n-1]+1 {
			n++
		}
		program = append(program, jump(unix.BPF_JGE, calls[0], 0, 2), jump(unix.BPF_JGT, calls[n-1], 1, 0), verdict)
		calls = calls[n:]
	}
	return program
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func jump(test uint16, value uint32, skipIfTrue, skipIfFalse uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: skipIfTrue, Jf: skipIfFalse}
}

func ret(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

func fail(errno unix.Errno) unix.SockFilter { return ret(unix.SECCOMP_RET_ERRNO | uint32(errno)) }
