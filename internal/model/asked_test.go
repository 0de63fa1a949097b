package model_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/model"
)

func TestTextsOfAnyContent(t *testing.T) {
	for content, want := range map[string][]string{
		`"a"`:          {"a"},
		`{"text":"a"}`: {"a"},
		`["a",{"type":"input_text","text":"b"},{"type":"text","text":""},7]`:            {"a", "b"},
		`[{"type":"image_url"},{"type":"input_audio"},{"type":"document","source":{}}]`: {"[image]", "[audio]", "[document]"},
		`[{"inlineData":{"mimeType":"image/png"}},{"file_data":{"mime_type":"a/b"}}]`:   {"[image/png]", "[a/b]"},
		`null`: nil,
	} {
		if diff := cmp.Diff(want, model.Texts(gjson.Parse(content))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", content, diff)
		}
	}
}

func TestAProviderSpeaksItsOwnFamily(t *testing.T) {
	catalog := newCatalog(providers{"o": {BaseURL: "http://models.test"}, "a": {API: "anthropic", BaseURL: "http://models.test"}}, nil)
	for api, want := range map[string][2]bool{"chat": {true, false}, "responses": {true, false}, "anthropic": {false, true}, "gemini": {}} {
		if got := [2]bool{client(t, catalog, "o/m").Speaks(api), client(t, catalog, "a/m").Speaks(api)}; got != want {
			t.Errorf("a chat and an anthropic provider speak %s: %v, want %v", api, got, want)
		}
	}
}
