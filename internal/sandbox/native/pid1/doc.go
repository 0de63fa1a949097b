// Package pid1 is a sandbox's first process: it builds the root, runs commands and moves files.
//
// Importing it is enough: a binary executed under the name [wire.PID1Name] never gets past this
// package's initialisation. Go initialises whichever ready package sorts first, so an import that is
// ready late (os/exec, os/signal, net, path/filepath) would let slow packages run in every sandbox.
package pid1
