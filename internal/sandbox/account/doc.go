// Package account says who runs a command in a sandbox, by the sandbox's own files.
// Each backend's first process imports it, so it imports only what starts quickly.
package account
