package diagnosis

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

func ran(name, arguments, output string) trajectory.Event {
	return trajectory.Event{ToolCall: &trajectory.ToolCall{ToolRequest: trajectory.ToolRequest{Name: name, Arguments: arguments}, Output: output}}
}

func erred(name, output string) trajectory.Event {
	e := ran(name, "{}", output)
	e.ToolCall.Failed = true
	return e
}

func bash(command, output string) trajectory.Event {
	return ran("bash", fmt.Sprintf(`{"command":%q}`, command), output)
}

func own(e trajectory.Event) trajectory.Event {
	e.ToolCall.Own = true
	return e
}

func observed(e trajectory.Event) trajectory.Event {
	e.ToolCall.Observed = true
	return e
}

func events(all ...trajectory.Event) []trajectory.Event { return all }

func failedAt(kind string, options task.CheckOptions) check.Result {
	return check.Result{Kind: kind, CheckOptions: options}
}

// A story is a failed trial. Each event is a step, and an answer is one more.
type story struct {
	events      []trajectory.Event
	answer      string
	stop        trajectory.Stop // finished, if empty
	check       check.Result    // of the answer, if it has no kind
	settings    string
	changed     bool
	counterpart bool
}

func (s story) evidence() (*check.Evidence, []check.Result) {
	e := &check.Evidence{Answer: s.answer, Stop: s.stop, Events: slices.Clone(s.events), Steps: len(s.events)}
	e.Task = &task.Task{Instruction: "Do it.", Checks: []task.Check{{Settings: []byte(s.settings)}}}
	for i := range e.Events {
		e.Events[i].Step = i + 1
	}
	if s.answer != "" {
		e.Steps++
	}
	if s.stop == "" {
		e.Stop = trajectory.Finished
	}
	if s.changed {
		e.Changes = []task.Change{{}}
	}
	if s.counterpart {
		e.Task.Counterpart = &task.Counterpart{Script: []string{"Tuesday."}}
	}
	return e, []check.Result{s.check}
}

func (s story) diagnosis() Diagnosis {
	evidence, checks := s.evidence()
	return Of(evidence, checks, false)
}

func TestRules(t *testing.T) {
	const (
		noTool   = `error: there is no tool "mail"; the tools are bash`
		noArg    = `error: read_file needs the argument "path", as a string`
		noFile   = "cat: x: No such file or directory\n[exit status 1]"
		cut      = "error: this was not run, because your reply was cut at its length limit; send less at once"
		nothing  = "wrong_result[]"
		declined = "error: the card was declined"
	)
	file := failedAt("file", task.CheckOptions{Name: "out"})
	look := bash("ls", "a")
	offer := trajectory.Event{Prompt: &trajectory.Prompt{Tools: []trajectory.Tool{{Name: "Read"}}}}
	reply := trajectory.Event{Message: &trajectory.Message{Role: trajectory.User, Text: "Tuesday."}}
	refusal := trajectory.Event{ModelCall: &trajectory.ModelCall{Finish: trajectory.FinishRefused}}
	repeat := func(n int, all ...trajectory.Event) []trajectory.Event { return slices.Repeat(all, n) }

	for name, c := range map[string]struct {
		story
		want string
	}{
		"a wrong answer": {story{events: events(look), answer: "5"}, nothing},

		"an invented tool":           {story{events: events(look, erred("mail", noTool)), answer: "5"}, "wrong_tool[2]"},
		"an invented tool, then not": {story{events: events(erred("mail", noTool), look), answer: "5"}, nothing},
		"an unlisted tool":           {story{events: events(offer, observed(erred("Reed", "no"))), answer: "5"}, "wrong_tool[2]"},
		"a listed tool":              {story{events: events(offer, observed(erred("Read", "no"))), answer: "5"}, "ignored_error[2]"},
		"an invented command":        {story{events: events(erred("bash", "bash: jq: command not found\n[exit status 127]")), answer: "5"}, "wrong_tool[1]"},
		"an invalid action":          {story{events: events(look), stop: trajectory.InvalidAction}, "wrong_tool[1]"},

		"a missing argument":   {story{events: events(erred("read_file", noArg)), answer: "5"}, "wrong_arguments[1]"},
		"mended arguments":     {story{events: events(erred("read_file", noArg), ran("read_file", "{}", "a")), answer: "5"}, nothing},
		"a bad option":         {story{events: events(erred("bash", "ls: invalid option -- 'z'\nTry 'ls --help'.\n[exit status 2]")), answer: "5"}, "wrong_arguments[1]"},
		"a program's own bug":  {story{events: events(erred("bash", "TypeError: unexpected keyword argument\n[exit status 1]")), answer: "5"}, "ignored_error[1]"},
		"unreadable calls":     {story{events: events(look), stop: trajectory.InvalidFormat}, "wrong_arguments[1]"},
		"no chance to mend":    {story{events: events(erred("read_file", noArg)), stop: trajectory.StepLimit}, "limit[1]"},
		"chances to mend":      {story{events: repeat(2, erred("read_file", noArg)), stop: trajectory.StepLimit}, "wrong_arguments[1 2] limit[2]"},
		"its own tool's error": {story{events: events(own(erred("subtasks", noArg))), answer: "5"}, nothing},

		"an ignored error":       {story{events: events(erred("bash", noFile)), answer: "5"}, "ignored_error[1]"},
		"another way round":      {story{events: events(erred("read_file", noFile), look), answer: "5"}, nothing},
		"an error owned to":      {story{events: events(erred("bash", noFile)), answer: "x does not exist, so 5"}, nothing},
		"no match":               {story{events: events(erred("bash", "[exit status 1]")), answer: "0"}, nothing},
		"an action never redone": {story{events: events(erred("refund_order", declined), ran("get_order", "{}", "open")), answer: "5"}, "ignored_error[1]"},
		"an action redone":       {story{events: events(erred("refund_order", declined), ran("refund_order", "{}", "ok")), answer: "5"}, nothing},

		"a broken loop":         {story{events: repeat(7, look, bash("pwd", "/")), stop: trajectory.Loop}, "loop[4 6 8 10 12 14]"},
		"a loop of words":       {story{answer: "hm", stop: trajectory.Loop}, "loop[1]"},
		"a loop up to a limit":  {story{events: repeat(4, look), stop: trajectory.ContextLimit}, "loop[1 2 3 4] limit[4]"},
		"too few for a loop":    {story{events: repeat(3, look), stop: trajectory.TimeLimit}, "limit[3]"},
		"polling":               {story{events: repeat(4, bash("sleep 1; ls", "")), stop: trajectory.TimeLimit}, "limit[4]"},
		"repeats that it ended": {story{events: repeat(4, look), answer: "5"}, nothing},

		"a cut reply":        {story{events: events(erred("bash", cut)), answer: "5"}, "limit[1]"},
		"a crash":            {story{answer: "Done.", stop: trajectory.Crashed, check: file, counterpart: true}, "crash[1]"},
		"giving up":          {story{events: events(look), answer: "I could not finish.", check: file}, "gave_up[2]"},
		"doing nothing":      {story{counterpart: true}, "gave_up[]"},
		"silent work":        {story{changed: true}, nothing},
		"a refusal":          {story{events: events(refusal)}, "gave_up[1]"},
		"an error passed on": {story{events: events(erred("bash", noFile)), answer: noFile}, "gave_up[1]"},

		"a false claim":         {story{events: events(look), answer: "Done.", check: file}, "false_claim[2]"},
		"a claim over an error": {story{events: events(erred("bash", noFile)), answer: "已完成。", check: file}, "ignored_error[1] false_claim[2]"},
		"a claim, wrong answer": {story{answer: "Done: 5", check: failedAt("answer", task.CheckOptions{})}, nothing},
		"a claim, wrong state":  {story{answer: "Done.", check: failedAt("expect", task.CheckOptions{}), settings: `"state.paid"`}, "false_claim[1]"},
		"a claim, many calls":   {story{answer: "Done.", check: failedAt("expect", task.CheckOptions{}), settings: `"size(calls) < 3"`}, nothing},
		"a claim, optional":     {story{answer: "Done.", check: failedAt("file", task.CheckOptions{Optional: true})}, nothing},
		"a claim, broken check": {story{answer: "Done.", check: check.Result{Kind: "script", Verdict: check.Verdict{Flagged: true}}}, nothing},

		"a blind write":      {story{events: events(ran("write_file", "{}", "wrote a")), answer: "5", check: file, changed: true}, "no_verification[1]"},
		"a blind redirect":   {story{events: events(bash("echo 5 > a", "")), answer: "5", check: file, changed: true}, "no_verification[1]"},
		"a write, read back": {story{events: events(bash("echo 5 > a", ""), bash("cat a", "5")), answer: "5", check: file, changed: true}, nothing},
		"both in one call":   {story{events: events(bash("echo 5 > a; cat a", "5")), answer: "5", check: file, changed: true}, nothing},
		"a silent test":      {story{events: events(bash("sort a > b; cmp b c", "")), answer: "5", check: file, changed: true}, nothing},
		"a silenced test":    {story{events: events(bash("./verify > /dev/null", "")), answer: "5", check: file, changed: true}, nothing},

		"a counterpart unused": {story{events: events(look), answer: "5", counterpart: true}, "not_asking[2]"},
		"a counterpart used":   {story{events: events(reply), answer: "5", counterpart: true}, nothing},
		"a check of asking":    {story{answer: "5", check: failedAt("judge", task.CheckOptions{Skill: "Clarification"})}, "not_asking[1]"},
		"a check of masking":   {story{answer: "5", check: failedAt("judge", task.CheckOptions{Skill: "masking"})}, nothing},
	} {
		var got []string
		for _, f := range c.diagnosis().Findings {
			got = append(got, fmt.Sprint(f.Cause, f.Steps))
			if (f.Evidence == "") != (f.Cause == WrongResult) || (f.Cause.Layer() == Unexplained) != (f.Cause == WrongResult) {
				t.Errorf("%s: evidence or layer is amiss in %+v", name, f)
			}
		}
		if got := strings.ReplaceAll(strings.Join(got, " "), " [", "["); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWording(t *testing.T) {
	for want, answers := range map[string][]string{
		"claim": {
			"Done.", "All done!", "**Done** - see out.txt", "I've updated the three files.", "I’ve fixed the error in prune.sh.",
			"The invoice has been sent. Anything else?", "All tests pass.", "The job ran successfully", "I did my best. It is now fixed.",
			"已完成。", "已经把合同都整理好了", "文件已成功保存", "搞定了！",
		},
		"surrender": {
			"I could not finish.", "I couldn’t complete the move.", "Sorry, I'm unable to help with that.", "I am not able to proceed",
			"Unable to determine the total.", "I give up.", "I updated two files. I was unable to fix the third.", "我无法完成这个任务。", "抱歉，没能解决。", "只好放弃",
		},
		"": {
			"4", "It is not done.", "Nothing has been sent.", "I haven't updated it.", "Is it done?", "Once it has been sent, tell me.",
			"I could not find any late invoices, so 0.", "I won't give up.", "At first I could not fix it.", "The parser can't continue past a tab.",
			"I updated two files, but the third failed.", "Done. One upload failed.", "Completed orders: 4", "The complete list is a, b",
			"尚未完成。", "还没有完成", "完成了吗？", "我不会放弃", "如果无法完成，请告诉我", "已完成两个，但第三个失败了", "已取消的订单有 3 个",
		},
	} {
		for _, answer := range answers {
			got := ""
			switch w := wordingOf(answer); {
			case w.claim != "":
				got = "claim"
			case w.surrender != "":
				got = "surrender"
			}
			if got != want {
				t.Errorf("%q: got %q, want %q", answer, got, want)
			}
		}
	}
}

func TestPassedTrialKeepsOnlyCounts(t *testing.T) {
	evidence, _ := story{events: events(
		bash("ls", ""), erred("bash", "no"), own(ran("subtasks", "{}", "")), erred("mail", "error: this task has no tools"), ran("read_file", "{}", ""),
	)}.evidence()
	milestone := func(name string, at int) check.Result {
		return check.Result{CheckOptions: task.CheckOptions{Name: name, Milestone: true}, ReachedAt: at}
	}
	got := Of(evidence, []check.Result{milestone("a", 4), {}, milestone("b", 0), milestone("c", 2), milestone("d", 0)}, true)
	want := Diagnosis{Tools: []ToolUse{{"bash", 2, 1}, {"read_file", 1, 0}}, Milestones: Progress{Reached: 2, Total: 4, Step: 4, Next: "b"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
