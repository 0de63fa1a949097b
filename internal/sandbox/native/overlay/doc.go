// Package overlay mounts a stack of folders. PID 1 imports it, so it must import only what package pid1 may.
package overlay

// MaxLower is the most lower folders that the kernel will stack.
const MaxLower = 500
