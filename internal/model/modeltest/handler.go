package modeltest

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"path"
	"strings"
	"time"
)

// created is when every reply says that it was made, in Unix time.
const created = 1_800_000_000

// An api is one wire format.
type api interface {
	read(body []byte) (Request, error)
	whole(Request, Reply) object
	failure(kind, message string) object
}

// A streamer is an api whose requests may ask for a stream.
type streamer interface {
	stream(io.Writer, Request, Reply)
}

type object = map[string]any

// Handler answers as script says each request whose path ends in /chat/completions, /responses, /messages,
// :generateContent or :streamGenerateContent and, with a fixed vector, in /embeddings, :embedContent or :batchEmbedContents.
// The script is called concurrently, and not at all for a request that a real server would reject,
// such as one that leaves a tool call without its result.
//
// Handler itself answers GET /models, and counts a token for each four bytes of a request to count them.
func Handler(script func(Request) Reply) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if reply := unscripted(r, body); reply != nil {
			_, _ = w.Write(encode(reply))
			return
		}
		api := route(r)
		if api == nil || r.Method != http.MethodPost {
			http.NotFound(w, r)
			return
		}
		req, err := api.read(body)
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = w.Write(encode(api.failure("invalid_request_error", err.Error())))
			return
		}
		req.Path, req.Body, req.Header = r.URL.Path, body, r.Header
		reply := script(req)
		select {
		case <-time.After(reply.Delay):
			answer(w, api, req, reply)
		case <-r.Context().Done():
		}
	})
}

// lastStep splits the end of a request's path, which for Gemini is MODEL:METHOD.
func lastStep(r *http.Request) (model, method string) {
	step := path.Base(r.URL.Path)
	i := strings.LastIndex(step, ":")
	return step[:max(i, 0)], step[i+1:]
}

func route(r *http.Request) api {
	switch model, method := lastStep(r); {
	case strings.HasSuffix(r.URL.Path, "/chat/completions"):
		return chat{}
	case method == "responses":
		return responses{}
	case method == "messages":
		return anthropic{}
	case method == "generateContent", method == "streamGenerateContent":
		return gemini{model: model, streamed: method != "generateContent", array: r.URL.Query().Get("alt") != "sse"}
	case method == "embeddings":
		return &openAIEmbeddings{}
	case method == "embedContent", method == "batchEmbedContents":
		return &geminiEmbeddings{model: model}
	default:
		return nil
	}
}

// unscripted returns the reply to a request that involves no model, or nil.
func unscripted(r *http.Request, body []byte) object {
	switch _, method := lastStep(r); method {
	case "count_tokens":
		return object{"input_tokens": len(body) / 4}
	case "input_tokens":
		return object{"object": "response.input_tokens", "input_tokens": len(body) / 4}
	case "countTokens":
		return object{"totalTokens": len(body) / 4}
	case "models":
		if strings.Contains(r.URL.Path, "/v1beta/") || r.Header.Get("X-Goog-Api-Key") != "" {
			return object{"models": []object{{"name": "models/scripted", "supportedGenerationMethods": []string{"generateContent"}}}}
		}
		// OpenAI and Anthropic share this path, so the list has the fields of both.
		return object{"object": "list", "has_more": false, "first_id": "scripted", "last_id": "scripted", "data": []object{{
			"id": "scripted", "object": "model", "created": created, "owned_by": "modeltest",
			"type": "model", "display_name": "Scripted", "created_at": time.Unix(created, 0).UTC(),
		}}}
	default:
		return nil
	}
}

func answer(w http.ResponseWriter, api api, req Request, reply Reply) {
	for name, value := range reply.Header {
		w.Header().Set(name, value)
	}
	var body []byte
	switch {
	case reply.Status != 0:
		w.WriteHeader(reply.Status)
		body = []byte(reply.Body)
	case req.Stream:
		if g, ok := api.(gemini); !ok || !g.array {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		api.(streamer).stream(w, req, reply)
	case reply.Error != "":
		body = encode(api.failure("api_error", reply.Error))
	default:
		if body = encode(api.whole(req, reply)); reply.Cut {
			body = body[:len(body)/2]
		}
	}
	_, _ = w.Write(body)
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // only this package's own objects come here
	}
	return data
}

// halves cuts text in two between characters, so that a client has to join it again.
func halves(text string) []string {
	if text == "" {
		return nil
	}
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

func callID(req Request, index int) string { return fmt.Sprintf("call_%d_%d", req.Turn+1, index+1) }

// newID names a reply or a part of one after its request. Some clients merge messages that share an id.
func newID(prefix string, req Request) string {
	return fmt.Sprintf("%s_%d_%08x", prefix, req.Turn+1, crc32.ChecksumIEEE(req.Body))
}
