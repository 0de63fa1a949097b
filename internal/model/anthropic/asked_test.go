package anthropic_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/anthropic"
	"github.com/trialbox/trialbox/internal/trajectory"
)

func TestReadingAnotherProgramsRequest(t *testing.T) {
	var reader model.RequestReader = anthropic.Dialect{}
	asked := reader.Ask(`{"tools":[{"type":"web_search_20250305","name":"web_search"}],"messages":[
		{"role":"user","content":"Go."},
		{"role":"assistant","content":[{"type":"thinking","thinking":""},{"type":"tool_use","id":"1","name":"f"}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","is_error":true,"content":[{"type":"text","text":"See:"},{"type":"image"}]}]}]}`)
	if diff := cmp.Diff([]trajectory.Tool{{Name: "web_search"}}, reader.Tools(asked.Tools)); diff != "" {
		t.Errorf("tools (-want +got):\n%s", diff)
	}
	var got []model.Part
	for _, message := range asked.Messages.Array() {
		got = append(got, reader.Parts(message)...)
	}
	want := []model.Part{
		{Source: model.FromUser, Text: "Go."},
		{Source: model.FromModel},
		{Source: model.FromModel, ID: "1", Name: "f"},
		{Source: model.FromTool, ID: "1", Text: "See:\n[image]", Failed: true},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("parts (-want +got):\n%s", diff)
	}
}
