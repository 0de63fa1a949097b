package main

import (
	"fmt"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/trialbox/trialbox/internal/sandbox/docker/link"
)

// protect keeps this process from the commands, which have the same user, capabilities and cgroup.
func protect() error {
	unix.Umask(0o022)
	runtime.GOMAXPROCS(2)
	debug.SetMemoryLimit(link.Memory)
	reserveThreads()
	// With a saved group that no command has, none may change this process's rlimits.
	// An engine that maps a single id refuses.
	_ = syscall.Setresgid(-1, -1, 1)
	ignoreSignals() // only now, since that call signals every thread
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("refuse tracing: %w", err)
	}
	return nil
}

// reserveThreads starts threads ahead of need. The runtime keeps them, and would die
// if it had to start one when the process table is full.
func reserveThreads() {
	release := make(chan struct{})
	defer close(release)
	for range link.Threads {
		if threads, _ := os.ReadDir("/proc/self/task"); len(threads) >= link.Threads {
			return
		}
		locked := make(chan struct{})
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			close(locked)
			<-release
		}()
		<-locked
	}
}

// ignoreSignals makes `kill 1` harmless, behind the runtime's back so that it still restores the defaults in each child.
func ignoreSignals() {
	type action struct{ handler, flags, restorer, mask uint64 }
	sigaction := func(signal unix.Signal, set, get *action) {
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal),
			uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)), 8, 0, 0)
	}
	const sigIgn = 1
	var drop action
	sigaction(unix.SIGURG, nil, &drop) // for the runtime's flags and its way back from a handler
	drop.handler = uint64(reflect.ValueOf(dropSignal).Pointer())
	for signal := unix.Signal(1); signal <= 64; signal++ {
		switch signal {
		case unix.SIGCHLD, unix.SIGURG, unix.SIGCONT, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU:
		case 32, 33, 34: // the C library's, which the runtime would not restore; exec undoes a handler
			sigaction(signal, &drop, nil)
		default:
			sigaction(signal, &action{handler: sigIgn}, nil)
		}
	}
}

// dropSignal is called by the kernel, and must compile to a bare return.
//
//go:nosplit
//go:norace
func dropSignal() {}
