package gateway

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/model"
)

// The APIs, as a provider's settings name them.
const (
	chatAPI      = "chat"
	responsesAPI = "responses"
	anthropicAPI = "anthropic"
	geminiAPI    = "gemini"
)

// A route is a path that is forwarded.
type route struct {
	api     string
	purpose model.Purpose
	path    string // below the provider's base URL
	model   string // if the path names it
}

// No part of a model's name in a path can be a dot, be empty or need an escape.
var (
	geminiCall = regexp.MustCompile(`^/v1(?:beta|alpha)?/models/(\w[\w.-]*):(\w+)$`)
	modelList  = regexp.MustCompile(`^(/v1|/v1beta|/v1alpha)?/(models(?:/\w[\w.:-]*)*)$`)
)

// routeOf finds a request among the model paths. Nothing else is forwarded, since the key opens a whole account.
func routeOf(r *http.Request) (route, bool) {
	switch path := r.URL.Path; {
	case r.Method == http.MethodGet:
		return listRoute(r)
	case r.Method != http.MethodPost:
		return route{}, false
	case path == "/v1/messages":
		return route{api: anthropicAPI, purpose: model.ForTurn, path: path}, true
	case path == "/v1/messages/count_tokens":
		return route{api: anthropicAPI, purpose: model.ForFree, path: path}, true
	case strings.Contains(path, ":"):
		return geminiRoute(path)
	default:
		return openAIRoute(strings.TrimPrefix(path, "/v1"))
	}
}

func openAIRoute(path string) (route, bool) {
	to := route{api: chatAPI, path: path}
	if strings.HasPrefix(path, "/responses") {
		to.api = responsesAPI
	}
	switch path {
	case "/chat/completions", "/responses":
		to.purpose = model.ForTurn
	case "/embeddings", "/completions", "/moderations", "/rerank", "/responses/compact":
		to.purpose = model.ForText
	case "/audio/speech", "/audio/transcriptions", "/audio/translations", "/images/generations", "/images/edits", "/images/variations":
		to.purpose = model.ForMedia
	case "/responses/input_tokens":
		to.purpose = model.ForFree
	default:
		return route{}, false
	}
	return to, true
}

func geminiRoute(path string) (route, bool) {
	match := geminiCall.FindStringSubmatch(path)
	if match == nil {
		return route{}, false
	}
	to := route{api: geminiAPI, path: path, model: match[1]}
	switch match[2] {
	case "generateContent", "streamGenerateContent":
		to.purpose = model.ForTurn
	case "embedContent", "batchEmbedContents":
		to.purpose = model.ForText
	case "predict":
		to.purpose = model.ForMedia
	case "countTokens":
		to.purpose = model.ForFree
	default:
		return route{}, false
	}
	return to, true
}

// listRoute tells the APIs apart by their headers, since they share the path of their model lists.
func listRoute(r *http.Request) (route, bool) {
	switch match := modelList.FindStringSubmatch(r.URL.Path); {
	case match == nil:
		return route{}, false
	case r.Header.Get("Anthropic-Version") != "":
		return route{api: anthropicAPI, purpose: model.ForFree, path: "/v1/" + match[2]}, true
	case r.Header.Get("X-Goog-Api-Key") != "" || len(match[1]) > len("/v1"): // where a colon would name a method
		return route{api: geminiAPI, purpose: model.ForFree, path: r.URL.Path}, !strings.Contains(r.URL.Path, ":")
	default:
		return route{api: chatAPI, purpose: model.ForFree, path: "/" + match[2]}, true
	}
}

// provider names the built-in provider that the route's API belongs to.
func (r route) provider() string {
	if r.api == chatAPI || r.api == responsesAPI {
		return "openai"
	}
	return r.api
}

// withoutCredentials returns a query as it was written, less what carries a key, or chooses an account or a method.
func withoutCredentials(query string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name)
		name = strings.NewReplacer("$", "", "_", "", "-", "").Replace(strings.ToLower(name))
		return slices.Contains([]string{"", "key", "apikey", "accesstoken", "oauthtoken", "userproject", "httpmethod", "method"}, name)
	}), "&")
}
