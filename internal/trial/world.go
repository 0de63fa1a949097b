package trial

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/tool"
)

// hostState is the key of what host.state prints, in a task that has other state too.
const hostState = "host"

// setUp builds the task's world, and reads its state, so that a state that fails later is known to have been broken by the agent.
func (t *Trial) setUp(ctx context.Context) (err error) {
	t.injector = t.newInjector()
	t.world = &service.World{Task: t.Task, Kinds: t.host.Services, Blobs: t.host.Blobs, Sandboxes: t.host.Sandboxes, Watcher: t.injector}
	for _, step := range []func(context.Context) error{t.setUpHost, t.world.Start, t.prepare, t.offerTools} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	t.initialState, err = t.readState(ctx)
	return err
}

// offerTools adds the services' tools to the sandbox's.
func (t *Trial) offerTools(context.Context) error {
	owners := make([]string, len(t.tools))
	for owner, offered := range t.world.Tools {
		if slices.ContainsFunc(t.tools, func(other tool.Tool) bool { return other.Name == offered.Name }) {
			return fmt.Errorf("two tools are named %s; rename the service %s", offered.Name, owner)
		}
		t.tools, owners = append(t.tools, offered), append(owners, owner)
	}
	var err error
	t.tools, err = t.injector.Tools(t.tools, owners)
	t.tools = tool.WithDistractors(t.tools, t.Task.Distractors, t.Task.ID)
	return err
}

// readState returns all that lives outside the sandbox, or nil if there is nothing.
func (t *Trial) readState(ctx context.Context) (json.RawMessage, error) {
	onHost, err := t.readHostState(ctx)
	if err != nil {
		return nil, err
	}
	states, err := t.world.State(ctx)
	if err != nil {
		return nil, err
	}
	if t.addCounterpartState(states); len(states) == 0 {
		return onHost, nil
	}
	if onHost != nil {
		states[hostState] = onHost
	}
	encoded, err := json.Marshal(states)
	return json.RawMessage(t.secrets.Text(string(encoded))), err
}

// betweenSteps does what is due after one step and before the next.
func (t *Trial) betweenSteps() {
	t.lookAtMilestones()
	t.changeWorld()
}

// beforeAction is betweenSteps, if a tool call or a message is about to be a step of its own.
func (t *Trial) beforeAction() {
	t.mu.Lock()
	ownStep := !t.modelSeen
	t.mu.Unlock()
	if ownStep {
		t.betweenSteps()
	}
}
