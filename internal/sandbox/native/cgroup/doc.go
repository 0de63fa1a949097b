// Package cgroup bounds the processor time, memory and processes of a sandbox, with either version of cgroups.
package cgroup
