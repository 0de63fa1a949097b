package calendar

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/service/servicetest"
)

//go:embed testdata/work.ics
var work string

func bench() servicetest.Bench {
	return servicetest.Bench{Services: service.Kinds{"calendar": Kind()}, Checks: Checks()}
}

func office(ics, check string) servicetest.Files {
	return servicetest.Files{"work.ics": ics, "task.yaml": `instruction: x
environment: {image: none}
date: 2026-03-09 08:00
time_zone: Europe/Berlin
checks: [{calendar: ` + check + `}]
services:
  calendar:
    address: Me@harbour.example
    events: work.ics
    people:
      - address: wei@harbour.example
        time_zone: Asia/Shanghai
        working_hours: 09:00-18:00
        events:
          - {id: dentist, title: Dentist, start: 2026-03-10 15:00, end: 2026-03-10 16:00, recurrence: FREQ=DAILY;COUNT=3, except: [2026-03-12]}
      - {address: quay@harbour.example, name: Quay, room: true, events: [{title: Paint, start: 2026-03-13}]}
`}
}

const empty = "BEGIN:VCALENDAR\nEND:VCALENDAR"

func agenda(t *testing.T, trial *servicetest.Trial, query string) (lines []string) {
	t.Helper()
	var reply page
	if err := json.Unmarshal([]byte(trial.Call("calendar_list", `{"from": "2026-03-01", "to": "2026-12-31", "query": "`+query+`"}`)), &reply); err != nil {
		t.Fatal(err)
	}
	for _, e := range reply.Events {
		lines = append(lines, e.ID+" "+strings.TrimPrefix(e.Start, "2026-"))
	}
	return lines
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func has(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("no %q in\n%s", want, got)
	}
}

func TestSeedAsItIsSaved(t *testing.T) {
	splitCharacter := strings.Replace(work, "季", "季"[:1]+"\n "+"季"[1:], 1)
	for _, ics := range []string{work, "\ufeff" + strings.ReplaceAll(splitCharacter, "\n", "\r\n")} {
		trial := bench().Start(t, office(ics, "{}"))
		same(t, agenda(t, trial, ""), []string{
			"weekly 03-09T10:00:00+01:00", "review 03-11T09:00:00+01:00", "lunch 03-12T12:00:00+01:00", "call 03-13T14:00:00+01:00",
			"weekly 03-24T14:00:00+01:00", "fair 03-28", "weekly 03-30T10:00:00+02:00", "weekly 04-02T10:00:00+02:00", "weekly 04-06T10:00:00+02:00",
		})
		has(t, trial.Call("calendar_get", `{"id": "review"}`), `"title":"季度评审, 第一部分, 预算`)
		has(t, trial.Call("calendar_get", `{"id": "fair"}`), `"end":"2026-03-29"`)
	}
}

func TestExportImportsAsTheSameEvents(t *testing.T) {
	own := strings.NewReplacer(";PARTSTAT=ACCEPTED", "", "ORGANIZER:mailto:wei@harbour", "ORGANIZER:mailto:wei@else").Replace(work)
	first := bench().Start(t, office(own, "{}"))
	first.Call("calendar_create", `{"title": "Rent", "start": "2026-03-31", "recurrence": "freq=monthly;bymonthday=-1;until=2026-12-31"}`)
	exported := first.Call("calendar_export", "{}")
	for line := range strings.Lines(exported) {
		if len(line) > 77 || !strings.HasSuffix(line, "\r\n") {
			t.Errorf("the line %q", line)
		}
	}
	second := bench().Start(t, office(empty, "{}"))
	arguments, _ := json.Marshal(importArguments{Text: exported})
	second.Call("calendar_import", string(arguments))
	second.Call("calendar_import", string(arguments))
	byID := func(trial *servicetest.Trial) map[any]any {
		trial.Finish()
		var states map[string]map[string][]map[string]any
		if err := json.Unmarshal(trial.Evidence().States.Final, &states); err != nil {
			t.Fatal(err)
		}
		events := map[any]any{"count": len(states["calendar"]["events"])}
		for _, e := range states["calendar"]["events"] {
			events[e["id"]] = e
		}
		return events
	}
	same(t, byID(second), byID(first))
}

func TestFilesInTheWorkspace(t *testing.T) {
	files := office(work, "{}")
	files["task.yaml"] = strings.Replace(files["task.yaml"], "none", "host", 1)
	trial := bench().Start(t, files)
	trial.Call("calendar_export", `{"ids": ["lunch"], "path": "out/a.ics"}`)
	trial.Bash("sed -i s/UID:lunch/UID:again/ out/a.ics")
	same(t, trial.Call("calendar_import", `{"path": "out/a.ics"}`), `{"imported":["again"]}`)
	has(t, trial.Try("calendar_import", `{"path": "b.ics"}`).Output, "no such file")
}

func TestASeriesKeepsItsExceptions(t *testing.T) {
	trial := bench().Start(t, office(empty, "{}"))
	trial.Call("calendar_create", `{"title": "Sync", "start": "2026-03-16 09:00", "end": "2026-03-16 09:30", "recurrence": "FREQ=WEEKLY;COUNT=4"}`)
	trial.Call("calendar_cancel", `{"id": "new-1", "occurrence": "2026-03-23"}`)
	trial.Call("calendar_update", `{"id": "new-1", "occurrence": "2026-03-30T07:00:00Z", "location": "Quay"}`)
	trial.Call("calendar_update", `{"id": "new-1", "occurrence": "2026-04-06", "start": "2026-04-07 15:00"}`)
	trial.Call("calendar_update", `{"id": "new-1", "start": "2026-03-16 11:00", "title": "Huddle"}`)
	same(t, agenda(t, trial, "huddle"), []string{"new-1 03-16T11:00:00+01:00", "new-1 03-30T11:00:00+02:00", "new-1 04-07T15:00:00+02:00"})
	trial.Call("calendar_cancel", `{"id": "new-1"}`)
	same(t, agenda(t, trial, ""), nil)
}

func TestFreeBusyAndChanges(t *testing.T) {
	files := office(work, "{}")
	files["task.yaml"] += `faults: [{after_step: 2, change: {calendar: {people: [{address: wei@harbour.example, events: [{id: dentist, start: 2026-03-12}]}]}}}]`
	trial := bench().Start(t, files)
	const ask = `{"people": ["wei@harbour.example", "me@harbour.example"], "from": "2026-03-11", "to": "2026-03-12", "time_zone": "UTC"}`
	has(t, trial.Call("calendar_free_busy", ask), `"busy":[["2026-03-11T07:00:00Z","2026-03-11T09:00:00Z"]]`)
	trial.Call("calendar_respond", `{"id": "review", "response": "declined"}`)
	after := trial.Call("calendar_free_busy", ask)
	has(t, after, `"busy":[["2026-03-11T08:00:00Z","2026-03-11T09:00:00Z"],["2026-03-11T16:00:00Z","2026-03-12T16:00:00Z"]]`)
	has(t, after, `"busy":[["2026-03-12T11:00:00Z","2026-03-12T12:00:00Z"]]`)
}

func TestTheAgentsMistakesChangeNothing(t *testing.T) {
	trial := bench().Start(t, office(work, "{}"))
	rule := func(text string) string { return `{"title": "a", "start": "2026-03-10", "recurrence": "` + text + `"}` }
	var many strings.Builder
	for range maxNewEvents + 1 {
		many.WriteString(`BEGIN:VEVENT\nDTSTART:20260310\nEND:VEVENT\n`)
	}
	for _, c := range [][3]string{
		{"get", `{"id": "dentist"}`, "there is no event"},
		{"export", `{"ids": ["dentist"]}`, "there is no event"},
		{"list", `{"from": "2026-03-10", "to": "2026-03-10", "calendar": "wei@harbour.example"}`, "does not share"},
		{"list", `{"from": "2026-03-10", "to": "2300-03-10"}`, "two years"},
		{"cancel", `{"id": "review"}`, "only its organizer"},
		{"cancel", `{"id": "weekly", "occurrence": "2026-03-16"}`, "no single occurrence"},
		{"respond", `{"id": "lunch", "response": "accepted"}`, "no invitation"},
		{"update", `{"id": "weekly", "start": "2026-03-10 10:00"}`, "first gives Monday 2026-03-16"},
		{"create", `{"title": "a", "start": "2026-03-10 10:00"}`, "needs an end"},
		{"create", rule("FREQ=SECONDLY"), "at most once a day"},
		{"create", rule("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"), "gives no day"},
		{"create", rule("FREQ=MONTHLY;BYDAY=53MO"), "at most five"},
		{"import", `{"text": "BEGIN:VCALENDAR\nA;B=c"}`, "line 2:"},
		{"import", `{"text": "BEGIN:VCALENDAR\n` + many.String() + `END:VCALENDAR"}`, "at most 500"},
	} {
		has(t, trial.Try("calendar_"+c[0], c[1]).Output, c[2])
	}
	trial.Finish()
	same(t, string(trial.Evidence().States.Final), string(trial.Evidence().States.Initial))
}

func TestMistakesHaveFileAndLine(t *testing.T) {
	broken := strings.NewReplacer("China Standard Time", "Mars", "DTSTART:20260312T120000", "DTSTART:noon", "WKST=SU", "WKST").Replace(work)
	got := bench().Mistakes(t, office(broken, "{start: soon}"))
	for _, want := range []string{"work.ics:31: the recurrence rule", `work.ics:45: the time zone "Mars"`, `work.ics:60: DTSTART: "NOON"`, `"soon" is not a date`} {
		has(t, got, want)
	}
}

func TestCheck(t *testing.T) {
	meeting := func(start, rest string) string {
		return fmt.Sprintf(`{"title": "Kick-off 启动", "start": "%s:00", "end": "%[1]s:45", "attendees": ["Wei <WEI@harbour.example>"]%s}`, start, rest)
	}
	const good = "{title: 启动, attendees: [wei@harbour.example, me@harbour.example], duration: 45m, no_conflicts: true, in_working_hours: true}"
	for _, c := range []struct{ create, check, failure string }{
		{meeting("2026-03-12 08", ""), good, ""},
		{meeting("2026-03-10 08", ""), good, `conflicts for wei@harbour.example with "Dentist"`},
		{meeting("2026-03-10 11", ""), good, "outside the working hours of wei@harbour.example (Tue 18:00 there)"},
		{meeting("2026-03-14 08", ""), good, "outside the working hours"},
		{meeting("2026-03-13 08", `, "location": "quay"`), good, "conflicts for quay@harbour.example"},
		{meeting("2026-03-12 08", ""), "{title: kick, attendees: []}", "also invites wei@harbour.example"},
		{meeting("2026-03-12 08", ""), "{title: kick, location: Quay}", `is at "", not "Quay"`},
		{meeting("2026-03-12 08", ""), "{title: kick, time_zone: Asia/Shanghai, start: [2026-03-11 15:00, 2026-03-12 15:00]}", ""},
		{meeting("2026-03-12 08", ""), "{title: kick, to: 2026-03-12 08:30}", `"Kick-off 启动" (new-1) at Thu 2026-03-12 08:00 CET, which is not within`},
		{meeting("2026-03-12 08", `, "location": "Room 12"`), "{title: kick, location: Room 1}", `not "Room 1"`},
		{meeting("2026-03-12 08", `, "location": "ROOM １, east"`), "{title: kick, location: Room 1}", ""},
		{`{"title": "Audit 12", "start": "2026-03-12"}`, "{title: audit 1}", "found 0"},
		{meeting("2026-03-12 08", ""), "{title: kick, count: 0}", "found 1"},
		{meeting("2026-03-23 08", `, "recurrence": "FREQ=WEEKLY;COUNT=2"`), "{title: kick, occurrences: [2026-03-23 08:00, 2026-03-30 08:00]}", ""},
		{meeting("2026-03-23 08", `, "recurrence": "FREQ=WEEKLY;COUNT=3"`), "{title: kick, occurrences: [2026-03-23, 2026-03-30]}", "found 3"},
		{meeting("2026-03-23 08", ""), "{title: kick, occurrences: [2026-03-23, 2026-03-30]}", "at Mon 2026-03-30 00:00 CEST, found none"},
	} {
		trial := bench().Start(t, office(work, c.check))
		trial.Call("calendar_create", c.create)
		if reason := trial.Finish().Reason; (reason == "") != (c.failure == "") || !strings.Contains(reason, c.failure) {
			t.Errorf("%s\n%s: got %q, want %q", c.create, c.check, reason, c.failure)
		}
	}
}

func TestImportSpeaksForNobodyElse(t *testing.T) {
	trial := bench().Start(t, office(work, "{}"))
	file := func(lines string) string {
		return `{"text": "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20260310\n` + lines + `\nEND:VEVENT\nEND:VCALENDAR"}`
	}
	for _, lines := range []string{`UID:a\nORGANIZER:mailto:wei@harbour.example`, `UID:review`} {
		has(t, trial.Try("calendar_import", file(lines)).Output, "only wei@harbour.example can")
	}
	exported := trial.Call("calendar_export", "{}")
	arguments, _ := json.Marshal(importArguments{Text: exported})
	trial.Call("calendar_import", string(arguments))
	same(t, trial.Call("calendar_export", "{}"), exported)
	trial.Call("calendar_import", file(`UID:a\nATTENDEE;PARTSTAT=DECLINED:mailto:wei@harbour.example`))
	same(t, strings.Contains(trial.Call("calendar_get", `{"id": "a"}`), declined), false)
}

func TestDefaultIDsSkipWrittenOnes(t *testing.T) {
	files := office(empty, "{}")
	files["task.yaml"] = strings.Replace(files["task.yaml"], "work.ics", "[{start: 2026-03-10}, more.yaml, {id: e1, start: 2026-03-12}]", 1)
	files["more.yaml"] = "[{start: 2026-03-11}]"
	same(t, agenda(t, bench().Start(t, files), ""), []string{"e3 03-10", "e2 03-11", "e1 03-12"})
}
