package browser

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/trialbox/trialbox/internal/sandbox"
)

//go:embed launch.sh
var launchScript string

// maxMessage bounds what a page can make this process read at once.
const maxMessage = 64 << 20

var errCrashed = errors.New("the browser crashed")

// A chromium is one running browser, which speaks the DevTools protocol on a pipe. It is safe for concurrent use.
type chromium struct {
	input   io.WriteCloser
	onEvent func(method string, params json.RawMessage) // called in order, and must not wait for a reply
	life    context.Context                             // ends with the process
	kill    context.CancelCauseFunc
	exited  chan struct{}
	failure error // why it exited; set before exited is closed

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan message
}

// A message is a reply or, with no id, an event.
type message struct {
	ID     int
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *protocolError
}

// A protocolError is Chromium's refusal of a command.
type protocolError struct{ Message string }

func (e *protocolError) Error() string { return e.Message }

type object = map[string]any

// launch starts Chromium, which runs until it is closed.
func launch(box sandbox.Executor, onEvent func(string, json.RawMessage)) *chromium {
	commands, input := io.Pipe()
	output, messages := io.Pipe()
	c := &chromium{input: input, onEvent: onEvent, exited: make(chan struct{}), waiting: map[int]chan message{}}
	c.life, c.kill = context.WithCancelCause(context.Background())
	context.AfterFunc(c.life, func() { _, _ = commands.Close(), output.Close() })
	go c.read(output)
	go func() {
		defer close(c.exited)
		defer c.kill(errCrashed)
		log := sandbox.Output{Limit: 2 << 10}
		exit, err := box.Exec(c.life, sandbox.Command{Script: launchScript, Stdin: commands, Stdout: messages, Stderr: &log})
		if c.failure = err; !errors.Is(err, sandbox.ErrLost) {
			c.failure = fmt.Errorf("exit status %d: %s", exit, strings.TrimSpace(log.String()))
		}
	}()
	return c
}

// close ends the process, and returns why it ended.
func (c *chromium) close() error {
	c.kill(errCrashed)
	<-c.exited
	return c.failure
}

func (c *chromium) read(output io.Reader) {
	defer c.kill(errCrashed)
	scanner := bufio.NewScanner(output)
	scanner.Buffer(nil, maxMessage)
	scanner.Split(func(data []byte, _ bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, 0); end >= 0 {
			return end + 1, data[:end], nil
		}
		return 0, nil, nil
	})
	for scanner.Scan() {
		var m message
		if json.Unmarshal(scanner.Bytes(), &m) != nil || m.Method == "Inspector.targetCrashed" || m.Method == "Inspector.detached" {
			return
		}
		c.mu.Lock()
		reply := c.waiting[m.ID]
		c.mu.Unlock()
		if reply != nil {
			reply <- m
		} else if m.Method != "" {
			c.onEvent(m.Method, m.Params)
		}
	}
}

// call sends a command to a session or, if that is empty, to the browser itself. The result may be nil.
func (c *chromium) call(ctx context.Context, session, method string, params object, result any) error {
	reply := make(chan message, 1)
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = reply
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.waiting, id)
	}()
	command, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  object `json:"params,omitempty"`
	}{id, session, method, params})
	if err != nil {
		return err
	}
	go c.input.Write(append(command, 0)) //nolint:errcheck // it fails only once the process has ended
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-c.life.Done():
		return errCrashed
	case m := <-reply:
		if m.Error != nil {
			return m.Error
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(m.Result, result)
	}
}
