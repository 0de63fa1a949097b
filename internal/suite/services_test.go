package suite_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/suite"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/yamlfile"
)

type notesSettings struct {
	Seed *yamlfile.Node `json:"seed,omitempty" jsonschema:"Anything, or a file."`
	Size int            `json:"size,omitempty"`
}

// withNotes returns a loader with a kind whose data is its seed as JSON, and the count of its loads.
func withNotes(t testing.TB) (suite.Loader, *int) {
	loader, loads := newLoader(t), new(0)
	loader.Services = service.Kinds{"notes": {
		Settings: reflect.TypeFor[notesSettings](),
		Load: func(src *service.Source, _ *yamlfile.Node, settings any) ([]byte, error) {
			*loads++
			data := json.RawMessage("null")
			if seed := src.Inline(settings.(*notesSettings).Seed); seed != nil {
				src.Decode(seed, "seed", &data)
			}
			return data, nil
		},
	}}
	return loader, loads
}

func mustLoad(t testing.TB, loader suite.Loader, f files) []task.Task {
	t.Helper()
	tasks, err := loader.LoadFS(t.Context(), f.fs(), "s")
	if err != nil {
		t.Fatal(err)
	}
	return tasks
}

// seeds returns the stored data of a task's services.
func seeds(t *testing.T, loader suite.Loader, spec *task.Task) (all string) {
	t.Helper()
	for _, s := range spec.Services {
		data, err := blob.ReadJSON[json.RawMessage](t.Context(), loader.Blobs, s.Data)
		if err != nil {
			t.Fatal(err)
		}
		all += fmt.Sprintf("%s=%s;", s.Name, data)
	}
	return all
}

func TestServicesOfDefaultsAndRowsAreLoadedOnce(t *testing.T) {
	loader, loads := withNotes(t)
	var got []string
	for _, spec := range mustLoad(t, loader, files{
		"s/suite.yaml": `
defaults: {services: {notes: {seed: n.yaml}}}
sheet:
  file: rows.csv
  task:
    services: {same: {kind: notes, seed: [0]}, cell: {kind: notes, seed: ["{{city}}"]}}
`,
		"s/rows.csv":    "question,answer,city\nAdd.,4,Oslo\nAdd.,4,Rome\n",
		"s/n.yaml":      "[suite]",
		"s/a/n.yaml":    "[own]",
		"s/a/task.yaml": minimal + "services: {more: {kind: notes, seed: n.yaml}}",
	}) {
		got = append(got, seeds(t, loader, &spec))
	}
	want := []string{`cell=["Oslo"];notes=["suite"];same=[0];`, `cell=["Rome"];notes=["suite"];same=[0];`, `more=["own"];notes=["suite"];`}
	if diff := cmp.Diff(want, got); diff != "" || *loads != 5 {
		t.Errorf("%d loads, want 5 (-want +got):\n%s", *loads, diff)
	}
}

func TestValuesStayTextInTheScriptsOfServices(t *testing.T) {
	type scripts struct {
		Command string `json:"command"`
		SQL     string `json:"sql"`
	}
	loader := newLoader(t)
	loader.Services = service.Kinds{"program": {
		Settings: reflect.TypeFor[scripts](),
		Changes:  true,
		Load: func(src *service.Source, _ *yamlfile.Node, settings any) ([]byte, error) {
			change, _ := src.Changes[0].Text()
			return json.Marshal(fmt.Sprint(settings, change))
		},
	}}
	spec := mustLoad(t, loader, files{"s/task.yaml": minimal + `
values: {who: "O'Neil"}
services: {app: {kind: program, command: "echo {{who}}", sql: "select '{{who}}'"}}
faults: [{after_step: 1, change: {app: "rm {{who}}"}}]
`})[0]
	if got, want := seeds(t, loader, &spec), `app="\u0026{echo 'O'\\''Neil' select 'O''Neil'}rm 'O'\\''Neil'";`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMistakesInServicesAndDates(t *testing.T) {
	loader, _ := withNotes(t)
	for source, want := range map[string]string{
		"services: {shop: {}}":                                     "3:18: the service shop has no kind",
		"services: {shop: {kind: nots}}":                           `3:25: unknown kind "nots"; did you mean "notes"?`,
		"services: {user: {kind: notes}}":                          "3:12: state.user has another meaning",
		"services: {notes: {sise: 1}}":                             `3:20: unknown field "sise"`,
		"services: {notes: {seed: a.yaml}}":                        "3:26: s/a.yaml does not exist",
		"time_zone: UTC":                                           "3:12: time_zone is the zone of the task's date",
		"date: soon":                                               "3:7: ",
		"date: 2026-03-10\ntime_zone: Atlantis":                    "4:12: ",
		"environment: {image: none}\nwrong: [{why: a, shell: ls}]": "4:9: a wrong solution in shell needs a sandbox",
	} {
		_, err := loader.LoadFS(t.Context(), files{"s/task.yaml": minimal + source}.fs(), "s")
		wantLines(t, err, "s/task.yaml:"+want)
	}
}

func TestTheAgentIsToldTheDate(t *testing.T) {
	for source, want := range map[string]string{
		"date: 2026-03-10": "[It is Tuesday 10 March 2026, 09:00 (UTC)]\n\nAdd. at 09:00",
		"date: 2026-03-10 09:30\ntime_zone: Asia/Shanghai\ntwins: {zh: {}}": "[现在是2026年3月10日，星期二，09:30（Asia/Shanghai）]\n\nAdd. at 01:30",
	} {
		spec := mustLoad(t, newLoader(t), files{"s/task.yaml": minimal + source})[0]
		if got := spec.Instruction + " at " + spec.Date.Time.Format("15:04"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
