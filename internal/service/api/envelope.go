package api

import "github.com/trialbox/trialbox/internal/sheet"

// An envelope is an object around a row or a list. The zero value is none.
type envelope struct {
	Field  string            `json:",omitempty"`
	Others map[string]*shape `json:",omitempty"`
}

// envelopeOf finds the envelope in the shape of a body, which may be nil. Word is what the paths call the collection.
func envelopeOf(body *shape, ofList bool, word string) envelope {
	if body.field("id") != "" {
		return envelope{}
	}
	kind, names := "object", []string{"data", "result", singular(word)}
	if ofList {
		kind, names = "array", []string{word, "data", "items", "results", "records", "values", "value", "content", "entries", "list"}
	} else if len(body.fields()) > 4 {
		return envelope{}
	}
	fields := body.fields()
	var lists []string
	for name, field := range fields {
		if field.kind() == "array" && field.Items.kind() == "object" {
			lists = append(lists, name)
		}
	}
	if ofList && len(lists) == 1 && body.field("total", "totalcount", "count", "hasmore", "next", "page", "meta") != "" {
		names = append(names, lists[0])
	}
	for _, name := range names {
		if found := body.field(name); fields[found].kind() == kind {
			e := envelope{Field: found, Others: map[string]*shape{}}
			for other, field := range fields {
				if other != found {
					e.Others[other] = field
				}
			}
			return e
		}
	}
	return envelope{}
}

// content returns the shape of what is in the envelope.
func (e envelope) content(body *shape) *shape {
	if e.Field == "" {
		return body
	}
	return body.fields()[e.Field]
}

// wrap puts content in the envelope. Its other fields get the facts that they are named for, or their defaults.
func (e envelope) wrap(content any, facts map[string]any) any {
	if e.Field == "" {
		return content
	}
	wrapped := fill(e.Others, facts)
	wrapped[e.Field] = content
	return wrapped
}

func fill(fields map[string]*shape, facts map[string]any) row {
	filled := row{}
	for name, field := range fields {
		fact, known := facts[sheet.Fold(name)]
		_, isFlag := fact.(bool)
		switch {
		case field.kind() == "object":
			if inner := fill(field.fields(), facts); len(inner) > 0 {
				filled[name] = inner
			}
		case known && isFlag == (field.kind() == "boolean") && field.kind() != "array":
			filled[name] = conform(fact, field)
		case field.Default != nil:
			filled[name] = decode(field.Default)
		case len(field.Enum) == 1:
			filled[name] = field.Enum[0]
		}
	}
	return filled
}
