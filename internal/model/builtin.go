package model

import (
	"net"
	"net/url"
	"strings"
)

// A builtin is a provider that needs no description from the user.
type builtin struct {
	api, baseURL             string
	keyVariable, urlVariable string
	overridingKey            string              // a second variable for the key, which wins if it is set
	defaultAPI               string              // replaces api while no base URL is set
	fromVariable             func(string) string // makes a base URL of urlVariable's value, if that is not one already
	table                    string              // its name in the price table

	// The rest is true only of the provider's own host.
	needsKey       bool
	reportsCost    bool
	maxTokensField string
}

func builtins() map[string]builtin {
	return map[string]builtin{
		"openai": {
			baseURL: "https://api.openai.com/v1", keyVariable: "OPENAI_API_KEY", urlVariable: "OPENAI_BASE_URL",
			defaultAPI: "responses", table: "openai", needsKey: true, maxTokensField: "max_completion_tokens",
		},
		"anthropic": {
			baseURL: "https://api.anthropic.com", keyVariable: "ANTHROPIC_API_KEY", urlVariable: "ANTHROPIC_BASE_URL",
			table: "anthropic", needsKey: true, api: "anthropic",
		},
		"gemini": {
			baseURL: "https://generativelanguage.googleapis.com", keyVariable: "GEMINI_API_KEY", urlVariable: "GOOGLE_GEMINI_BASE_URL",
			overridingKey: "GOOGLE_API_KEY", table: "google", needsKey: true, api: "gemini",
		},
		"openrouter": {
			baseURL: "https://openrouter.ai/api/v1", keyVariable: "OPENROUTER_API_KEY", urlVariable: "OPENROUTER_BASE_URL",
			table: "openrouter", needsKey: true, reportsCost: true,
		},
		"deepseek": {
			baseURL: "https://api.deepseek.com", keyVariable: "DEEPSEEK_API_KEY", urlVariable: "DEEPSEEK_BASE_URL",
			table: "deepseek", needsKey: true,
		},
		"qwen": {
			baseURL: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", keyVariable: "DASHSCOPE_API_KEY", urlVariable: "DASHSCOPE_BASE_URL",
			needsKey: true,
		},
		"glm": {
			baseURL: "https://api.z.ai/api/paas/v4", keyVariable: "ZAI_API_KEY", urlVariable: "ZAI_BASE_URL",
			table: "zai", needsKey: true,
		},
		"ollama": {
			baseURL: "http://127.0.0.1:11434/v1", keyVariable: "OLLAMA_API_KEY", urlVariable: "OLLAMA_HOST",
			fromVariable: ollamaURL,
		},
	}
}

// builtinAt returns the provider whose own host an address names, or the zero value.
func builtinAt(address *url.URL) builtin {
	for _, b := range builtins() {
		if strings.HasPrefix(b.baseURL+"/", "https://"+strings.ToLower(address.Hostname())+"/") {
			return b
		}
	}
	return builtin{}
}

// ollamaURL completes a value of OLLAMA_HOST, which may leave out the scheme and the port.
func ollamaURL(host string) string {
	host = strings.TrimSuffix(strings.TrimRight(host, "/"), "/v1")
	if !strings.Contains(host, "://") {
		if _, _, err := net.SplitHostPort(host); err != nil {
			host = net.JoinHostPort(strings.Trim(host, "[]"), "11434")
		}
		host = "http://" + host
	}
	return host + "/v1"
}
