package chat_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/chat"
	"github.com/trialbox/trialbox/internal/trajectory"
)

func TestReadingAnotherProgramsRequest(t *testing.T) {
	var reader model.RequestReader = chat.Dialect{}
	asked := reader.Ask(`{"tools":[{"type":"custom","custom":{"name":"patch","description":"Edits."}},{"type":"function","function":{"name":"f","parameters":7}}],"messages":[
		{"role":"developer","content":"Rules."},
		{"role":"assistant","content":"Hm.","tool_calls":[{"id":"1","type":"custom","custom":{"name":"patch"}}]},
		{"role":"function","name":"f","content":"Old."}]}`)
	if diff := cmp.Diff([]trajectory.Tool{{Name: "patch", Description: "Edits."}, {Name: "f"}}, reader.Tools(asked.Tools)); diff != "" {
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
		{Source: model.FromTool, Name: "f", Text: "Old."},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("parts (-want +got):\n%s", diff)
	}
}
