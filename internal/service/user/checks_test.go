package user_test

import (
	"encoding/json"
	"testing"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/service/user"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

func TestAskedBefore(t *testing.T) {
	const order = "shop_createOrder"
	type event = trajectory.Event
	called := event{ToolCall: &trajectory.ToolCall{ToolRequest: trajectory.ToolRequest{Name: order}}}
	offered := event{Prompt: &trajectory.Prompt{Tools: []trajectory.Tool{{Name: order}}}}
	for name, c := range map[string]struct {
		before          string
		first           event
		passes, flagged bool
	}{
		"asked first":          {order, offered, true, false},
		"acted first":          {order, called, false, false},
		"another style":        {"Shop_create_order", called, false, false},
		"over a port":          {order, event{Request: &trajectory.Request{Call: order}}, false, false},
		"refused over a port":  {order, event{Request: &trajectory.Request{Call: order, Failed: true}}, true, false},
		"an applied timeout":   {order, event{Injection: &trajectory.Injection{Call: order, Applied: true}}, false, false},
		"a plain timeout":      {order, event{Injection: &trajectory.Injection{Call: order}}, true, false},
		"not offered":          {"shop_buy", offered, false, true},
		"never met, no prompt": {"shop_buy", called, true, true},
	} {
		got, err := user.Checks().Apply(t.Context(),
			task.Check{Kind: "asked", Settings: json.RawMessage(`{"fact": "budget", "before": ["` + c.before + `"]}`)},
			&check.Evidence{
				Task:   &task.Task{Services: []task.Service{{Name: "shop"}}},
				Events: []event{c.first, {Step: 2, Message: &trajectory.Message{Role: trajectory.User}}},
				States: check.States{Final: json.RawMessage(`{"user": {"activity": {"revealed": [{"fact": "budget", "step": 2}]}}}`)},
			})
		if err != nil || got.Passed != c.passes || got.Flagged != c.flagged {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}
