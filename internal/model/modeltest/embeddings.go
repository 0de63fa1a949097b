package modeltest

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tidwall/gjson"
)

// vector is the embedding of every text.
func vector() []float32 { return []float32{0.5, -0.5, 0.5, -0.5} }

// openAIEmbeddings is one request for OpenAI's embeddings.
type openAIEmbeddings struct {
	count  int
	packed bool // the vectors are wanted in base64
}

func (e *openAIEmbeddings) read(body []byte) (Request, error) {
	inputs := gjson.GetBytes(body, "input").Array()
	if !json.Valid(body) || len(inputs) == 0 {
		return Request{}, errors.New("input is required")
	}
	if inputs[0].Type == gjson.Number {
		inputs = inputs[:1] // the tokens of one text
	}
	e.count, e.packed = len(inputs), gjson.GetBytes(body, "encoding_format").Str == "base64"
	return Request{Model: gjson.GetBytes(body, "model").Str, Instruction: inputs[0].Str, LastUser: inputs[e.count-1].Str}, nil
}

func (e *openAIEmbeddings) whole(req Request, reply Reply) object {
	var embedding any = vector()
	if e.packed {
		embedding, _ = binary.Append(nil, binary.LittleEndian, vector()) // floats have a fixed size
	}
	data := make([]object, e.count)
	for i := range data {
		data[i] = object{"object": "embedding", "index": i, "embedding": embedding}
	}
	list := object{"object": "list", "model": req.Model, "data": data}
	if u := reply.Usage; u != nil {
		list["usage"] = object{"prompt_tokens": u.Input(), "total_tokens": u.Input()}
	}
	return list
}

func (*openAIEmbeddings) failure(kind, message string) object { return chat{}.failure(kind, message) }

// geminiEmbeddings is one request for Gemini's embeddings.
type geminiEmbeddings struct {
	model string
	batch int // how many texts, if they came as a batch
}

func (e *geminiEmbeddings) read(body []byte) (Request, error) {
	type text struct{ Content geminiContent }
	var wire struct {
		text
		Requests []text
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	first, last := wire.text, wire.text
	if e.batch = len(wire.Requests); e.batch > 0 {
		first, last = wire.Requests[0], wire.Requests[e.batch-1]
	}
	return Request{Model: e.model, Instruction: first.Content.text(), LastUser: last.Content.text()}, nil
}

func (e *geminiEmbeddings) whole(_ Request, reply Reply) object {
	embedding := object{"values": vector()}
	result := object{"embedding": embedding}
	if e.batch > 0 {
		result = object{"embeddings": slices.Repeat([]object{embedding}, e.batch)}
	}
	if u := reply.Usage; u != nil {
		result["usageMetadata"] = object{"promptTokenCount": u.Input()}
	}
	return result
}

func (*geminiEmbeddings) failure(kind, message string) object { return gemini{}.failure(kind, message) }
