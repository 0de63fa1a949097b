package responses_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/responses"
	"github.com/trialbox/trialbox/internal/trajectory"
)

func TestReadingAnotherProgramsRequest(t *testing.T) {
	var reader model.RequestReader = responses.Dialect{}
	asked := reader.Ask(`{"tools":[{"type":"web_search"},{"type":"namespace","name":"n","tools":[{"type":"function","name":"f"}]}],"input":[
		{"type":"message","role":"developer","content":[{"type":"input_text","text":"Rules."}]},
		{"type":"reasoning"},
		{"type":"custom_tool_call","call_id":"1","name":"patch"},
		{"type":"custom_tool_call_output","call_id":"1","output":[{"type":"input_text","text":"Done."}]},
		{"type":"shell_call_output","call_id":"2","status":"failed","output":[{"stdout":"a"}]}]}`)
	if diff := cmp.Diff([]trajectory.Tool{{Name: "web_search"}, {Name: "f"}}, reader.Tools(asked.Tools)); diff != "" {
		t.Errorf("tools (-want +got):\n%s", diff)
	}
	var got []model.Part
	for _, message := range asked.Messages.Array() {
		got = append(got, reader.Parts(message)...)
	}
	want := []model.Part{
		{Source: model.FromSystem, Text: "Rules."},
		{Source: model.FromModel},
		{Source: model.FromModel, ID: "1", Name: "patch"},
		{Source: model.FromTool, ID: "1", Text: "Done."},
		{Source: model.FromTool, ID: "2", Text: `[{"stdout":"a"}]`, Failed: true},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("parts (-want +got):\n%s", diff)
	}
}
