package yamlfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Bounds on one file.
const (
	maxBytes    = 16 << 20
	maxDepth    = 100
	maxExpanded = 64 << 20 // bytes with every alias written out, each value counting valueBytes more
	valueBytes  = 16
)

// Read parses the named file, whose mistakes then go to m under the path shownAs.
// It returns nil if the file is too broken to decode. An empty file is a null.
func Read(fsys fs.FS, name, shownAs string, m *Mistakes) *Node {
	data, err := readStart(fsys, name, maxBytes+1)
	if err != nil {
		m.Unreadable(shownAs, err)
		return nil
	}
	if len(data) > maxBytes {
		m.Refuse(shownAs, "is larger than %d MiB, the most for a YAML file; split it, or move its data into other files", maxBytes>>20)
		return nil
	}
	b := builder{path: shownAs, mistakes: m, anchors: map[*yaml.Node]*anchor{}}
	documents, err := parse(data)
	switch {
	case err != nil:
		b.refuseSyntax(data, err)
		return nil
	case len(documents) == 0:
		return &Node{place: place{shownAs, 1, 1}, mistakes: m, bare: true}
	case len(documents) > 1:
		b.newNode(documents[1]).Refuse("a second YAML document starts here; remove the --- line, or give each document its own file")
		return nil
	}
	root := b.build(documents[0].Content[0], 1)
	if b.overflowed {
		return nil
	}
	return root
}

func readStart(fsys fs.FS, name string, limit int64) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// parse returns the documents that are not empty, stopping at the second.
func parse(data []byte) ([]*yaml.Node, error) {
	loader, err := yaml.NewLoader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var documents []*yaml.Node
	for len(documents) < 2 {
		var document yaml.Node
		if err := loader.Load(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Kind != yaml.ScalarNode || root.Value != "" {
			documents = append(documents, &document)
		}
	}
	return documents, nil
}

// refuseSyntax adds to the parser's complaint what usually causes it.
func (b *builder) refuseSyntax(data []byte, err error) {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		b.mistakes.Refuse(b.path, "is not valid YAML: %v", err)
		return
	}
	at, problem := syntax.Mark, syntax.Message
	remedy := "check the indentation and brackets, and put quotes around text that starts with punctuation"
	says := func(phrase string) bool { return strings.Contains(syntax.Message, phrase) }
	switch {
	case syntax.Stage == yaml.ReaderStage:
		before := data[:min(at.Index, len(data))]
		at.Line, at.Column = bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n')
		remedy = "save the file as plain text in UTF-8"
	case indentedWithTab(data, at.Line):
		problem, remedy = "the line is indented with a tab", "indent with spaces"
	case says("mapping values are not allowed"):
		problem, remedy = `unexpected ": "`, "if it is part of the text, put the whole value in quotes; otherwise check the indentation"
	case says("escape") || says("hexdecimal") || says("hexadecimal"):
		remedy = `use single quotes, in which \ is an ordinary character`
	case says("unknown anchor"):
		remedy = "define it above with &, or put quotes around text that starts with *"
	case says("max depth"):
		remedy = "flatten the data"
	case says("could not find expected ':'"):
		at, remedy = syntax.ContextMark, "write name: value, or indent the line if it continues the one above"
	case strings.Contains(syntax.ContextMsg, "quoted scalar"):
		at, remedy = syntax.ContextMark, "close the quote that opens here"
	}
	b.mistakes.add(place{b.path, at.Line, at.Column}, "%s; %s", problem, remedy)
}

func indentedWithTab(data []byte, number int) bool {
	for line := range bytes.Lines(data) {
		if number--; number == 0 {
			return bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("\t"))
		}
	}
	return false
}
