package trial

import (
	"context"
	"fmt"
	"net"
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
	inFreeze // with no network
	inGrading
)

// maxConnections bounds the events of one machine in one phase: so many that were allowed, and as many that were refused.
const maxConnections = 500

// An outlet is a machine's way out. A nil one is closed.
type outlet struct {
	proxy   *proxy.Proxy
	address net.Addr
	stop    context.CancelFunc
	record  func(trajectory.Event)

	mu     sync.Mutex
	counts map[tally]int
	phase  phase
	agents *proxy.Policy // nil until the agent has begun
	grant  *proxy.Grant  // nil while one policy holds for all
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
	o := &outlet{address: listener.Addr(), stop: stop, record: record, counts: map[tally]int{}}
	o.proxy = proxy.New(o.note)
	go o.proxy.Serve(ctx, listener)
	return o, append(trust, proxy.Env(listener.Addr(), local...)...), nil
}

// enter puts a phase's policy in force, and cuts the connections that it does not allow. Once the agent has begun,
// the policies of setup and grading are only for the commands that they start: any other process may be the agent's.
func (o *outlet) enter(n task.Network, in phase) {
	if o == nil {
		return
	}
	written := [...]task.Policy{inSetup: n.Setup, inAction: n.Agent, inFreeze: nil, inGrading: n.Grading}[in]
	if len(written) == 0 && in != inFreeze {
		written = n.Default
	}
	policy, _ := written.Parse() // one with mistakes lets nothing out
	policy.Label = [...]string{inSetup: "setup", inAction: "agent", inFreeze: "grading", inGrading: "grading"}[in]

	o.mu.Lock()
	defer o.mu.Unlock()
	if in == inAction {
		o.agents = &policy
	}
	if o.agents == nil || in == inAction || in == inFreeze {
		o.grant = nil
		o.proxy.Enforce(policy)
	} else if o.grant == nil || in != o.phase { // the checks of one stage share a grant
		o.grant = proxy.NewGrant(policy)
		o.proxy.EnforceExcept(*o.agents, o.grant)
	}
	o.phase = in
}

// sign gives a command's variables the credential of the present phase, if it has one.
func (o *outlet) sign(env []string) []string {
	if o == nil {
		return env
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.grant == nil {
		return env
	}
	return o.grant.Sign(env, o.address)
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
