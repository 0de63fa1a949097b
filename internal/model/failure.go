package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A Failure is an error as a server reported it, before a dialect says what it means.
type Failure struct {
	Status  int    // 200 for one inside a reply, unless it names a status of its own
	Type    string // as the server words it
	Code    string // likewise; a number is written out
	Message string
	Body    string // all that the server said
	Host    string // of the server, since some give a common code a meaning of their own
}

// ParseFailure reads an error body, in any of the shapes that servers and proxies send.
func ParseFailure(status int, body string) *Failure {
	f := &Failure{Status: status, Message: body, Body: body}
	if !json.Valid([]byte(body)) {
		return f
	}
	report := gjson.Parse(body)
	if report.IsArray() {
		report = report.Get("0")
	}
	if inner := report.Get("error"); inner.IsObject() {
		report = inner
	}
	f.Type, f.Code = report.Get("type").Str, report.Get("code").String()
	f.Message = cmp.Or(report.Get("message").Str, report.Get("error").Str, report.Get("detail").Str, body)
	if code, _ := strconv.Atoi(f.Code); status == http.StatusOK && 400 <= code && code < 600 {
		f.Status = code
	}
	return f
}

func (f *Failure) Error() string {
	if f.Status == http.StatusOK {
		return "error in the reply: " + f.Message
	}
	return fmt.Sprintf("HTTP %d: %s", f.Status, cmp.Or(strings.TrimSpace(f.Message), "no reason given"))
}

// Mentions reports whether the body holds any of some lower-case phrases, in any letter case.
func (f *Failure) Mentions(phrases ...string) bool {
	body := strings.ToLower(f.Body)
	for _, phrase := range phrases {
		if strings.Contains(body, phrase) {
			return true
		}
	}
	return false
}

// Problem is what the failure means in any API. Dialects fall back on it.
// Routers and local servers speak several APIs and keep one wording, so wording is told apart here.
func (f *Failure) Problem() Problem {
	switch {
	case f.Status == http.StatusPaymentRequired:
		return QuotaSpent
	case f.Status == http.StatusTooManyRequests:
		if f.Mentions("per day", "perday", "per-day", "per_day", "daily") {
			return QuotaSpent
		}
		return Throttled
	case f.Mentions("failed to parse input at pos", "failed to parse tool call",
		"model produced output that does not match", "error parsing tool call", "tool_use_failed"):
		return Unparsable // before other wording, since these go on to quote the model
	case f.Status == http.StatusRequestEntityTooLarge, // which only a long conversation leads to
		f.Mentions("context_length_exceeded", "model_context_window_exceeded", "exceed_context_size_error",
			"maximum context length", "prompt is too long", "exceeds the context window", "exceed context limit",
			"range of input length", "longer than the maximum model length"),
		f.Mentions("input token count") && f.Mentions("exceeds the maximum"):
		return Overflow
	case f.Mentions("support image input", "image input is not supported", "missing data required for image input"):
		return Rejected // which OpenRouter, llama.cpp and Ollama give the status of an unknown model or a server error
	}
	switch f.Status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusProxyAuthRequired:
		return Denied
	case http.StatusOK, http.StatusRequestTimeout, http.StatusConflict:
		return Unavailable
	}
	if f.Status >= http.StatusInternalServerError {
		return Unavailable
	}
	return Rejected
}

var delayInBody = regexp.MustCompile(`(?i)(?:"retryDelay":\s*"|(?:try again|retry) (?:in|after) )((?:[\d.]+ ?(?:ms|h|m|s))+)`)

// retryAfter returns how long a server asked its client to wait, or zero.
func retryAfter(header http.Header, body string) time.Duration {
	hints := []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		now, err := http.ParseTime(header.Get("Date")) // the server's clock may differ from ours
		if err != nil {
			now = time.Now()
		}
		hints = append(hints, date.Sub(now).String())
	}
	if match := delayInBody.FindStringSubmatch(body); match != nil {
		hints = append(hints, strings.ToLower(strings.ReplaceAll(match[1], " ", "")))
	}
	for _, hint := range hints {
		if wait, err := time.ParseDuration(hint); err == nil {
			return max(wait, 0)
		}
	}
	return 0
}
