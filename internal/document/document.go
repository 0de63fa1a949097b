// Package document reads the text of what people write in plain files, Word files and worksheets.
package document

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/trialbox/trialbox/internal/sheet"
)

const (
	maxFile = 64 << 20 // also of a Word file's text with its markup
	maxText = 1 << 20
)

// Read returns a document's text. An error continues a sentence that names the file.
func Read(fsys fs.FS, name, worksheet string) (string, error) {
	data, err := readAll(fsys, name)
	if err != nil {
		return "", err
	}
	text, err := textOf(name, data, worksheet)
	switch text = strings.TrimSpace(text); {
	case err != nil:
		return "", err
	case text == "":
		return "", errors.New("has no text; write some, or name another file")
	case len(text) > maxText:
		return "", fmt.Errorf("has more than %d MiB of text; shorten it", maxText>>20)
	}
	return text, nil
}

func readAll(fsys fs.FS, name string) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, fmt.Errorf("cannot be opened: %w; check its name and permissions", errors.Unwrap(err))
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if len(data) > maxFile {
		return nil, fmt.Errorf("is larger than %d MiB; shorten it", maxFile>>20)
	}
	return data, err
}

func textOf(name string, data []byte, worksheet string) (string, error) {
	switch extension := strings.ToLower(path.Ext(name)); {
	case worksheet != "":
		text, mistakes := sheet.Prose(data, worksheet)
		if len(mistakes) > 0 && mistakes[0].Row > 0 {
			return "", fmt.Errorf("in row %d of %s, %s", mistakes[0].Row, worksheet, mistakes[0].Message)
		} else if len(mistakes) > 0 {
			return "", errors.New(mistakes[0].Message)
		}
		return text, nil
	case extension == ".docx":
		text, err := wordText(data)
		if err != nil {
			return "", errors.New("is not a .docx file, or has a password; open it, and save it again as .docx")
		}
		return text, nil
	case extension == ".md" || extension == ".markdown" || extension == ".txt":
		if text, ok := sheet.Text(data); ok {
			return text, nil
		}
		return "", errors.New("is not text in UTF-8; save it again as that")
	}
	return "", errors.New("is in a format that cannot be read; save it as .md, .txt or .docx, or name its worksheet")
}

// wordText gives a line to each paragraph and each row of a table. Text that a tracked change removed is left out.
func wordText(data []byte) (string, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "", err
	}
	markup, err := readAll(archive, "word/document.xml")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	open := map[string]int{}
	for decoder := xml.NewDecoder(bytes.NewReader(markup)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String(), nil
		} else if err != nil {
			return "", err
		}
		switch token := token.(type) {
		case xml.StartElement:
			open[token.Name.Local]++
		case xml.EndElement:
			open[token.Name.Local]--
			text.WriteString(after(token.Name.Local, open))
		case xml.CharData:
			if open["t"] > 0 && open["moveFrom"]+open["Fallback"] == 0 {
				text.Write(token)
			}
		}
	}
}

// after returns what the end of an element stands for.
func after(element string, open map[string]int) string {
	switch {
	case element == "tr", element == "br", element == "p" && open["tc"] == 0:
		return "\n"
	case element == "p", element == "tab" && open["r"] > 0:
		return " "
	case element == "tc":
		return "| "
	case element == "numPr":
		return "- "
	case element == "noBreakHyphen":
		return "-"
	}
	return ""
}
