package tool

import (
	"bytes"
	"io"
	"sync"
)

const statusDigits = 3

// A markedStream divides a shell's output among its commands, each of which ends with
// a mark and a status. What background jobs print between commands is dropped.
type markedStream struct {
	mu     sync.Mutex
	mark   []byte
	out    io.Writer // nil between commands
	held   []byte    // may be the start of the mark
	status chan string
}

// until sends the stream to out up to the mark, and then delivers the status that follows it.
func (s *markedStream) until(mark string, out io.Writer) <-chan string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mark, s.out, s.held, s.status = []byte(mark), out, nil, make(chan string, 1)
	return s.status
}

func (s *markedStream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.out == nil {
		return len(p), nil
	}
	s.held = append(s.held, p...)
	if output, rest, _ := bytes.Cut(s.held, s.mark); len(rest) >= statusDigits {
		_, err := s.out.Write(output)
		s.out = nil
		s.status <- string(rest[:statusDigits])
		return len(p), err
	}
	settled := max(len(s.held)-len(s.mark)-statusDigits, 0)
	_, err := s.out.Write(s.held[:settled])
	s.held = append(s.held[:0], s.held[settled:]...)
	return len(p), err
}

// flush ends a command whose mark will never come.
func (s *markedStream) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.out != nil {
		_, _ = s.out.Write(s.held) // the command has failed already
		s.out = nil
	}
}
