// Package keeper is the process that owns a backend's sandboxes. It builds the host image once, has layers
// unpacked, starts each PID 1, and leaves no process, cgroup or scratch folder behind when the harness hangs up, however it ended.
//
// Importing it is enough: a binary executed under the name [wire.KeeperName] never reaches main.
package keeper
