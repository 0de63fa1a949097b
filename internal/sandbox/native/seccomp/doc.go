// Package seccomp builds the filter of the system calls that a sandbox's commands may make.
package seccomp
