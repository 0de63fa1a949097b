// Package sdktest checks the gateway with the vendors' own SDKs as its clients.
// It is a module of its own because they take minutes to compile.
package sdktest
