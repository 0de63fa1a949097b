package agentbenchos

import (
	"bytes"
	"encoding/json"
)

// A problem is a task as upstream writes it.
type problem struct {
	Description string   `json:"description"`
	Create      creation `json:"create"`
	Start       *script  `json:"start"`
	Evaluation  struct {
		Match   *match        `json:"match"`
		Check   list[*script] `json:"check"` // nil stands for Example
		Example *script       `json:"example"`
	} `json:"evaluation"`
}

type creation struct {
	Init list[script] `json:"init"`
}

// UnmarshalJSON passes over the stray arrays in the published data, as upstream does.
func (c *creation) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return nil
	}
	type fields creation
	return json.Unmarshal(data, (*fields)(c))
}

// A script is code, or the path of a file in upstream's script folders. Bare text is bash.
type script struct {
	Language string `json:"language"`
	Code     string `json:"code"`
	File     string `json:"file"`
}

func (s *script) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &s.Code)
	}
	type fields script
	return json.Unmarshal(data, (*fields)(s))
}

// A match is the answer itself, or a pattern to search it for. Bare text is the answer.
type match struct {
	Answer *string `json:"answer,omitempty"`
	Regex  string  `json:"regex,omitempty"`
	Strip  bool    `json:"strip"`
}

func (m *match) UnmarshalJSON(data []byte) error {
	m.Strip = true
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &m.Answer)
	}
	type fields match
	return json.Unmarshal(data, (*fields)(m))
}

// A list is an array, or one value standing alone.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(data []byte) error {
	switch {
	case string(data) == "null":
		return nil
	case bytes.HasPrefix(data, []byte("[")):
		return json.Unmarshal(data, (*[]T)(l))
	}
	*l = make(list[T], 1)
	return json.Unmarshal(data, &(*l)[0])
}
