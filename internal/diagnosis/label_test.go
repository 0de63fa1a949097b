package diagnosis

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

type replying string

func (r replying) Call(context.Context, model.Request) (model.Reply, error) {
	return model.Reply{Record: trajectory.ModelCall{Text: string(r)}}, nil
}

const badPlan = `{"evidence": "it used KEY", "cause": "bad_plan", "steps": [2, 1, 2]}`

func label(t *testing.T, s story, reply string) (Diagnosis, error) {
	evidence, checks := s.evidence()
	l := Labeller{Name: "m", Model: replying(reply), Scrub: strings.NewReplacer("KEY", "***").Replace}
	return l.Label(t.Context(), s.diagnosis(), evidence, checks)
}

func TestLabel(t *testing.T) {
	looks := events(bash("ls", "a"), bash("pwd", "/"))
	found := Finding{Cause: BadPlan, Steps: []int{1, 2}, Evidence: "it used ***", ModelLabelled: true}
	claiming := story{events: looks, answer: "Done.", check: failedAt("file", task.CheckOptions{})}
	stopped := story{events: looks, stop: trajectory.StepLimit}
	for name, c := range map[string]struct {
		story
		reply string
		want  []Finding
	}{
		"in place of none":    {story{events: looks}, "```json\n{\"findings\": [" + badPlan + "]}\n```", []Finding{found}},
		"ahead of a symptom":  {claiming, `{"findings": [` + badPlan + `]}`, []Finding{found, claiming.diagnosis().Primary()}},
		"behind a sure cause": {stopped, `{"findings": [` + badPlan + `]}`, []Finding{stopped.diagnosis().Primary(), found}},
		"nothing found":       {story{events: looks}, `{"findings": []}`, []Finding{{Cause: WrongResult}}},
	} {
		got, err := label(t, c.story, c.reply)
		if diff := cmp.Diff(c.want, got.Findings); diff != "" || err != nil || got.LabelledBy != "m" {
			t.Errorf("%s: by %q, error %v (-want +got):\n%s", name, got.LabelledBy, err, diff)
		}
	}
}

func TestUnreadableReplyAddsNothing(t *testing.T) {
	s := story{events: events(bash("ls", "a"), bash("pwd", "/"))}
	changed := func(old, replacement string) string {
		return `{"findings": [` + strings.Replace(badPlan, old, replacement, 1) + `]}`
	}
	for _, reply := range []string{
		"", "null", "{}", `It is {"findings": []}`, `{"findings": []} or so`, `{"findings": [], "grade": 1}`, `{"findings": [` + badPlan + "," + badPlan + `]}`,
		changed("bad_plan", "loop"), changed("2, 1, 2", ""), changed("2, 1, 2", "1, 3"), changed("2, 1, 2", "0"), changed("it used KEY", " "),
	} {
		if got, err := label(t, s, reply); !errors.Is(err, ErrUnreadable) || !cmp.Equal(got, s.diagnosis()) {
			t.Errorf("%s: got %+v, %v", reply, got, err)
		}
	}
}

func TestBriefIsBounded(t *testing.T) {
	long := strings.Repeat("长", 10_000)
	b := newBrief(story{events: slices.Repeat(events(bash(long, long)), 500), answer: long}.evidence())
	if text := b.String(); len(text) > 60_000 || !json.Valid([]byte(text)) {
		t.Errorf("got %d bytes, or not JSON", len(text))
	}
	if !b.hasStep(1) || b.hasStep(250) || !b.hasStep(500) || b.LeftOut != 500-maxEntries {
		t.Errorf("wanted the middle left out, got %d entries and %d left out", len(b.Trajectory), b.LeftOut)
	}
}

func FuzzReadFindings(f *testing.F) {
	f.Add(`{"findings": [` + badPlan + `]}`)
	f.Add("```\n{\"findings\": []}```")
	f.Fuzz(func(t *testing.T, reply string) {
		exists := func(step int) bool { return step == 1 || step == 2 }
		findings, _ := readFindings(reply, exists)
		for _, found := range findings {
			if !found.ModelLabelled || !exists(slices.Min(found.Steps)) || !exists(slices.Max(found.Steps)) {
				t.Errorf("got %+v", found)
			}
		}
	})
}
