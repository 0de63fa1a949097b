package report

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/trialbox/trialbox/internal/analysis"
	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

func must[T any](v T, err error) T {
	ok(err)
	return v
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func noon() time.Time { return time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC) }

// A fixture is a stored run.
type fixture struct {
	testing.TB
	store *store.Store
	run   store.Run
	tasks []task.Task
}

func newFixture(t testing.TB, attempts int, ids []string, agents ...task.Agent) *fixture {
	f := &fixture{TB: t, store: must(store.Create(t.Context(), t.TempDir()))}
	t.Cleanup(func() { f.store.Close() })
	for i, id := range ids {
		f.tasks = append(f.tasks, task.Task{
			Key: task.Key{Suite: "office", ID: id}, Instruction: "Do " + id + ".",
			Tags: map[string]string{"category": []string{"data", "文件"}[i%2]},
		}.WithDefaults())
	}
	f.run = must(f.store.CreateRun(t.Context(), store.Plan{Version: "1.0.0", Agents: agents, Attempts: attempts}, f.tasks))
	f.run.Created = noon()
	return f
}

// record takes a word for each task, with a letter for each attempt: passed, half right, failed, errored or missing.
func (f *fixture) record(agent, words string, spend trajectory.Spend) {
	for i, word := range strings.Fields(words) {
		for j, letter := range word {
			if letter == 'm' {
				continue
			}
			t := store.Trial{Run: f.run.ID, Key: store.Key{Task: f.tasks[i].Key, Agent: agent, Attempt: j + 1}, Started: noon(), Tries: 1}
			t.Summary = map[rune]trial.Summary{
				'p': {Outcome: trial.Passed, Score: 1, Stop: trajectory.Finished, Answer: "4"},
				'h': {Outcome: trial.Failed, Score: 0.5, Stop: trajectory.Finished, Answer: "<5>\x00\xff", Reason: `answer: wanted "4", found "5"`},
				'f': {Outcome: trial.Failed, Stop: trajectory.StepLimit, Reason: "step_limit: " + strings.Repeat("步数用完了", 12)},
				'e': {Outcome: trial.Errored, Fault: trajectory.ProviderFault, Reason: "503 overloaded", Waited: 31 * time.Second},
			}[letter]
			t.Steps, t.Elapsed, t.Spend = 2+i, time.Duration(i+1)*420*time.Millisecond, spend
			ok(f.store.Record(f.Context(), t))
			ok(f.store.SaveSpend(f.Context(), f.run.ID, agent, fmt.Sprint(i, "-", j), spend))
		}
	}
}

func (f *fixture) summary() analysis.Summary { return must(analysis.Load(f.Context(), f.store, f.run)) }

// steady replaces the ids, which are random, with those of a run called 0123abcd.
func (f *fixture) steady(text string) string {
	const runID = "0123abcd"
	pairs := []string{f.run.ID, runID}
	for _, t := range f.summary().Trials {
		pairs = append(pairs, t.ID, store.TrialID(runID, t.Key))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func priced() trajectory.Spend {
	return trajectory.Spend{Calls: 2, USD: 0.0036, Usage: trajectory.Usage{Fresh: 100, CacheWrite: 1000, CacheRead: 2000, Output: 50}}
}

func (f *fixture) put(data []byte) blob.Digest {
	digest, _, err := f.store.Blobs().Put(f.Context(), bytes.NewReader(data))
	ok(err)
	return digest
}

// files stores a listing, from pairs of name and content.
func (f *fixture) files(pairs ...string) blob.Digest {
	var files task.Files
	for i := 0; i < len(pairs); i += 2 {
		file := sandbox.File{Path: "/workspace/" + pairs[i], Mode: 0o644, Size: int64(len(pairs[i+1]))}
		files = append(files, task.File{File: file, Digest: f.put([]byte(pairs[i+1]))})
	}
	return must(blob.PutJSON(f.Context(), f.store.Blobs(), files))
}

// story records a trial with every kind of event, check and change. All its free text ends in suffix.
func (f *fixture) story(suffix string) store.Trial {
	const model = "openai/small"
	bash := trajectory.ToolRequest{Name: "bash", Arguments: `{"command":"cut -d, -f1 ledger.csv |\n\tsort -u"}`}
	write := trajectory.ToolRequest{Name: "write", Arguments: `{"path":"/etc/x","content":"a\nb\n","append":true}`}
	events := []trajectory.Event{
		{Message: &trajectory.Message{Role: trajectory.User, Text: "哪些客户逾期超过三十天？" + strings.Repeat("Put them in overdue-list.json. ", 4)}},
		{Prompt: &trajectory.Prompt{System: "Be brief.", Tools: []trajectory.Tool{{Name: "bash"}, {Name: "write"}}}},
		{Step: 1, ModelCall: &trajectory.ModelCall{
			Model: model, Reasoning: "Look first.", Text: "I will read the ledger.", Requests: []trajectory.ToolRequest{bash, write},
			Spend: priced(), Duration: time.Second, Waited: 2 * time.Second, Retried: []string{"429 slow down"},
		}},
		{Step: 1, ToolCall: &trajectory.ToolCall{ToolRequest: bash, Output: strings.Repeat("row\n", 40), Truncated: true, Bytes: 1 << 20}},
		{Step: 1, ToolCall: &trajectory.ToolCall{ToolRequest: write, Output: "read-only", Failed: true}},
		{Step: 1, ToolCall: &trajectory.ToolCall{ToolRequest: trajectory.ToolRequest{Name: "search", Arguments: "{}"}, Output: "none", Observed: true}},
		{Step: 1, Prompt: &trajectory.Prompt{System: strings.Repeat("A rule.\n", 500)}},
		{Step: 1, Prompt: &trajectory.Prompt{System: "Be brief."}},
		{Step: 1, ModelCall: &trajectory.ModelCall{Model: model, Path: "/v1/embeddings", Changes: []string{"the model was replaced"}, Spend: priced()}},
		{Step: 1, Note: &trajectory.Note{Kind: trajectory.Compaction, Text: "The ledger was read."}},
		{Step: 1, Prompt: &trajectory.Prompt{SameAs: 1}},
		{Step: 2, ModelCall: &trajectory.ModelCall{
			Model: model, Requests: []trajectory.ToolRequest{{Name: "bash", Arguments: `{"comm`}},
			Finish: trajectory.FinishLength, RawFinish: "max_tokens", Spend: trajectory.Spend{Calls: 1, Unmetered: 1},
		}},
		{Step: 2, Log: &trajectory.Log{Text: "a warning"}},
		{Step: 2, Message: &trajectory.Message{Role: trajectory.Agent, Text: "5"}},
		{Step: 2, End: &trajectory.End{Stop: trajectory.StepLimit, Detail: "all 2 steps were used"}},
	}
	for i := range events {
		events[i] = events[i].Rewrite(func(text string) string { return text + suffix })
		events[i].At = time.Duration(i) * 600 * time.Millisecond
	}
	key := store.Key{Task: f.tasks[0].Key, Agent: f.run.Plan.Agents[0].Name, Attempt: 1}
	t := store.Trial{ID: store.TrialID(f.run.ID, key), Run: f.run.ID, Key: key, Started: noon(), Tries: 2}
	t.Summary = trial.Summary{
		Outcome: trial.Failed, Score: 0.3, Stop: trajectory.StepLimit, Reason: "step_limit: all 2 steps were used" + suffix, Answer: "5",
		Steps: 2, Spend: priced().Plus(trajectory.Spend{Unmetered: 1}), Elapsed: 3 * time.Second, Unenforced: []sandbox.Resource{sandbox.CPUs},
	}
	t.Detail = trial.Detail{
		Enforced:   []sandbox.Resource{sandbox.Memory, sandbox.Disk},
		Trajectory: f.put(must(trajectory.Encode(events))),
		States:     f.put([]byte(`{"initial": {"paid": 9007199254740993, "late": []}, "final": {"late": ["Acme"], "paid": 9007199254740993}}`)),
		Before:     f.files("dos.txt", "a\r\n", "ledger.csv", "a\nb\nc\n", "old.txt", "gone\n"),
		After:      f.files("dos.txt", "a\n", "ledger.csv", "a\nB\nc\n"+suffix, "图.png"+suffix, "\x89PNG\x00"),
		Checks: []check.Result{
			{Kind: "file", CheckOptions: task.CheckOptions{Name: "overdue.json exists" + suffix, Weight: 1, PassAt: 1}, Verdict: check.Verdict{Score: 1}, Passed: true},
			{Kind: "answer", CheckOptions: task.CheckOptions{Name: "answer", Weight: 3, PassAt: 1}, Verdict: check.Verdict{Message: `wanted "4", found "5"` + suffix}},
			{
				Kind: "script", CheckOptions: task.CheckOptions{Name: "style", Weight: 1, PassAt: 0.8, Optional: true},
				Verdict: check.Verdict{Score: 0.5, Parts: map[string]float64{"short" + suffix: 1, "polite": 0}},
			},
		},
	}
	ok(f.store.Record(f.Context(), t))
	return t
}
