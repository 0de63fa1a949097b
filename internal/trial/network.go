package trial

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/proxy"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// A phase is a part of a trial that has its own network policy.
type phase int

const (
	inSetup phase = iota
	inAction
	inGrading
)

// maxConnections bounds the events of one machine in one phase: so many that were allowed, and as many that were refused.
const maxConnections = 500

// An outlet is a machine's way out. A nil one is closed.
type outlet struct {
	proxy  *proxy.Proxy
	stop   context.CancelFunc
	record func(trajectory.Event)

	mu     sync.Mutex
	counts map[tally]int
}

type tally struct {
	phase   string
	refused bool
}

// openOutlet gives a sandbox an outlet if any of the networks, one for each stage, ever lets anything out. It returns
// the variables that send programs through it, except to the local hosts. Record may be nil.
func (h *Host) openOutlet(ctx context.Context, box sandbox.Sandbox, networks []task.Network, local []string, record func(trajectory.Event)) (*outlet, []string, error) {
	if !slices.ContainsFunc(networks, func(n task.Network) bool { return !n.Closed() }) {
		return nil, nil, nil
	}
	for _, n := range networks {
		if err := n.Validate(); err != nil {
			return nil, nil, fmt.Errorf("the task's network: %w", err)
		}
	}
	trust, err := proxy.Trust(ctx, box)
	if err != nil {
		return nil, nil, fmt.Errorf("giving the sandbox trusted certificates: %w", err)
	}
	listener, err := box.Listen(ctx, sandbox.AnyPort())
	if err != nil {
		return nil, nil, fmt.Errorf("opening the proxy in the sandbox: %w", err)
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	o := &outlet{stop: stop, record: record, counts: map[tally]int{}}
	o.proxy = proxy.New(o.note)
	go o.proxy.Serve(ctx, listener)
	return o, append(trust, proxy.Env(listener.Addr(), local...)...), nil
}

// enter puts a phase's policy in force, and cuts the connections that it does not allow.
func (o *outlet) enter(n task.Network, in phase) {
	if o == nil {
		return
	}
	written := [...]task.Policy{inSetup: n.Setup, inAction: n.Agent, inGrading: n.Grading}[in]
	if len(written) == 0 {
		written = n.Default
	}
	policy, _ := written.Parse() // one with mistakes lets nothing out
	policy.Label = [...]string{inSetup: "setup", inAction: "agent", inGrading: "grading"}[in]
	o.proxy.Enforce(policy)
}

func (o *outlet) note(c proxy.Connection) {
	o.mu.Lock()
	o.counts[tally{c.Label, c.Refused}]++
	count := o.counts[tally{c.Label, c.Refused}]
	o.mu.Unlock()
	if o.record == nil || count > maxConnections {
		return
	}
	event := &trajectory.Connection{Host: c.Host, Port: int(c.Port), Phase: c.Label, Allowed: !c.Refused, Last: count == maxConnections}
	if c.Err != nil {
		event.Detail = plain.Line(c.Err.Error(), 500)
	}
	o.record(trajectory.Event{Connection: event})
}

func (o *outlet) close() {
	if o != nil {
		o.stop()
	}
}
