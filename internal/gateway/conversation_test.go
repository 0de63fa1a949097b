package gateway

import (
	"encoding/json"
	"testing"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/anthropic"
	"github.com/trialbox/trialbox/internal/model/chat"
	"github.com/trialbox/trialbox/internal/model/gemini"
	"github.com/trialbox/trialbox/internal/model/responses"
)

// Whatever a request holds, reading it does not panic, its tools can be stored, and an edit leaves it JSON.
func FuzzEdits(f *testing.F) {
	for _, seed := range []string{
		` { "stream" : true , "stream_options" : 3 , "messages" : [ 1 , "a" , {"role":"user","content":[[],{}]} ] , "tools":[{"name":"a","parameters":{}}] } `,
		`{"stream":true,"messages":{"role":"user"},"tools":"a","input":"a\"b","contents":[{"parts":{"text":"a"}}]}`,
		`{"stream":true,"messages":[],"messages":[null],"input":[{"type":"_output"}],"contents":7}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if checkObject(text) != nil {
			return
		}
		for _, reader := range []model.RequestReader{chat.Dialect{}, responses.Dialect{}, anthropic.Dialect{}, gemini.Dialect{}} {
			talk, err := newConversation(reader, reader.Ask(text))
			if err != nil {
				return
			}
			if _, err := json.Marshal(reader.Tools(talk.Tools)); err != nil {
				t.Error(err)
			}
			var edits []edit
			if n := len(talk.messages); n > 0 {
				edits = append(edits, talk.inserting(n-1, `a "warning"`, changeWarning))
			}
			if talk.Stream {
				edits = append(edits, askForUsage(text, talk.Options))
			}
			var c call
			if c.edit(text, edits); edits != nil && !json.Valid(c.Body) {
				t.Errorf("%T made %s", reader, c.Body)
			}
		}
	})
}
