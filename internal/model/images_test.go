package model_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/gemini"
	"github.com/trialbox/trialbox/internal/model/modeltest"
	"github.com/trialbox/trialbox/internal/trajectory"
)

func TestDialectSendsImages(t *testing.T) {
	eachForm(t, func(t *testing.T, p model.Provider, req model.Request) {
		var seen modeltest.Request
		c := connect(t, p, modeltest.Handler(func(r modeltest.Request) modeltest.Reply {
			seen = r
			return modeltest.Reply{Calls: slices.Repeat([]modeltest.Call{{Name: "look", Arguments: "{}"}}, 2)}
		}))
		reply, err := c.Call(t.Context(), req)
		if err != nil {
			t.Fatal(err)
		}
		results := []trajectory.ToolCall{
			{ToolRequest: reply.Record.Requests[0], Output: "a page", Images: []trajectory.Image{{MediaType: "image/png", Data: []byte("one")}}},
			{ToolRequest: reply.Record.Requests[1], Images: []trajectory.Image{{MediaType: "image/gif", Data: []byte("two")}}},
		}
		req.Turns = []model.Turn{req.Turns[0], reply.Turn, {Results: results}, {User: "Go on."}}
		if _, err := c.Call(t.Context(), req); err != nil {
			t.Fatal(err)
		}
		want := []modeltest.Image{{MediaType: "image/png", Data: []byte("one")}, {MediaType: "image/gif", Data: []byte("two")}}
		if diff := cmp.Diff(want, seen.Images) + cmp.Diff([]string{"a page", ""}, seen.Results); diff != "" {
			t.Errorf("request (-want +got):\n%s", diff)
		}
		if got := gjson.GetBytes(seen.Body, "[messages.#.role,messages.4.content.4.text]").Raw; p.API == "chat" && got != `[["user","assistant","tool","tool","user"],"Go on."]` {
			t.Errorf("got %s, want the images and the text in one user message", got)
		}
	})
}

func TestGeminiPlacesImagesByVersion(t *testing.T) {
	turns := []model.Turn{{Results: []trajectory.ToolCall{{Images: []trajectory.Image{{MediaType: "image/png"}}}}}}
	for name, path := range map[string]string{"gemini-2.5-pro": "1", "gemini-3-pro": "0.functionResponse.parts.0"} {
		message, err := gemini.Dialect{}.Encode(model.Target{Model: name}, model.Request{Turns: turns})
		if err != nil || gjson.GetBytes(message.Body, "contents.0.parts."+path+".inlineData.mimeType").Str != "image/png" {
			t.Errorf("%s: got %s and %v, want the image at %s", name, message.Body, err, path)
		}
	}
}
