// Package keeper is the process that owns a backend's sandboxes. It builds the host image once, starts
// each PID 1, and leaves no process or cgroup behind when the harness hangs up, however it ended.
//
// Importing it is enough: a binary executed under the name [wire.KeeperName] never reaches main.
package keeper
