package replay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
)

// A document is a JSON value in a file, or the reason why there is none at that place.
type document struct {
	offset int
	text   json.RawMessage
	err    error
}

// documents yields the values that follow one another in data, and the items of those that are arrays.
// After a broken value it goes on at the next line that opens an object, so that each bad line of JSON Lines is found.
func documents(data []byte) iter.Seq[document] {
	return func(yield func(document) bool) {
		for at := skip(data, 0, space); at < len(data); at = skip(data, at, space) {
			doc := decodeAt(data, at)
			switch {
			case doc.err != nil:
				doc, at = broken(data, doc)
				if !yield(doc) {
					return
				}
				continue
			case data[at] == '[':
				if !yieldItems(data, at, yield) {
					return
				}
			case !yield(doc):
				return
			}
			at += len(doc.text)
		}
	}
}

const space = " \t\r\n"

// skip returns the offset of the first byte from at on that is not among chars.
func skip(data []byte, at int, chars string) int {
	return len(data) - len(bytes.TrimLeft(data[at:], chars))
}

func decodeAt(data []byte, at int) document {
	doc := document{offset: at}
	doc.err = json.NewDecoder(bytes.NewReader(data[at:])).Decode(&doc.text)
	return doc
}

// yieldItems takes the offset of a well-formed array.
func yieldItems(data []byte, at int, yield func(document) bool) bool {
	for at = skip(data, at+1, space); data[at] != ']'; {
		item := decodeAt(data, at)
		if !yield(item) {
			return false
		}
		at = skip(data, at+len(item.text), space+",")
	}
	return true
}

// broken places and explains a document's error, and returns where reading can go on.
func broken(data []byte, doc document) (_ document, next int) {
	next = len(data)
	if i := bytes.Index(data[doc.offset:], []byte("\n{")); i >= 0 && data[doc.offset] != '[' {
		next = doc.offset + i + 1
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](doc.err); ok && doc.offset+int(syntax.Offset) <= next {
		return document{offset: doc.offset + int(syntax.Offset) - 1, err: fmt.Errorf("this is not JSON: %w", syntax)}, next
	}
	return document{offset: doc.offset, err: errors.New("the JSON that starts here is cut short; complete it, or remove it")}, next
}
