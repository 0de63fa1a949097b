package gemini_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/gemini"
	"github.com/trialbox/trialbox/internal/trajectory"
)

func TestReadingAnotherProgramsRequest(t *testing.T) {
	var reader model.RequestReader = gemini.Dialect{}
	asked := reader.Ask(`{"tools":[{"googleSearch":{}},{"function_declarations":[{"name":"f"}]}],"contents":[
		{"parts":{"text":"Go."}},
		{"role":"model","parts":[{"text":"Hm."},{"function_call":{"name":"f"}}]},
		{"role":"user","parts":[{"functionResponse":{"name":"f","response":{"output":"a","more":1},"parts":[{"inlineData":{"mimeType":"image/png"}}]}}]}]}`)
	if diff := cmp.Diff([]trajectory.Tool{{Name: "googleSearch"}, {Name: "f"}}, reader.Tools(asked.Tools)); diff != "" {
		t.Errorf("tools (-want +got):\n%s", diff)
	}
	var got []model.Part
	for _, message := range asked.Messages.Array() {
		got = append(got, reader.Parts(message)...)
	}
	want := []model.Part{
		{Source: model.FromUser, Text: "Go."},
		{Source: model.FromModel},
		{Source: model.FromModel, Name: "f"},
		{Source: model.FromTool, Name: "f", Text: `{"output":"a","more":1}` + "\n[image/png]"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("parts (-want +got):\n%s", diff)
	}
}
