package dockerfile

import (
	"strings"
	"sync"
)

// How much of a command's output a failure shows.
const (
	lastLines = 20
	lineBytes = 1000
)

// An output logs what a command prints, line by line, and keeps the last lines. It is safe for concurrent use.
type output struct {
	log func(line string)

	mu       sync.Mutex
	partial  []byte
	returned bool // to the start of the line, which a progress bar then writes again
	last     []string
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, c := range p {
		if o.returned && c != '\r' && c != '\n' {
			o.partial = o.partial[:0]
		}
		switch o.returned = c == '\r'; {
		case c == '\n':
			o.endLine()
		case c != '\r' && len(o.partial) < lineBytes:
			o.partial = append(o.partial, c)
		}
	}
	return len(p), nil
}

func (o *output) endLine() {
	if line := strings.TrimRight(string(o.partial), " "); line != "" {
		o.log("  " + line)
		o.last = append(o.last[max(len(o.last)+1-lastLines, 0):], "\n  "+line)
	}
	o.partial = o.partial[:0]
}

// finish returns the last lines, each indented after a line break. Nothing may write meanwhile.
func (o *output) finish() string {
	o.endLine()
	return strings.Join(o.last, "")
}
