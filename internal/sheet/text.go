package sheet

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text reads UTF-8, or what a byte-order mark declares, and gives it Unix line endings.
func Text(data []byte) (text string, ok bool) {
	decoded, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if err != nil || bytes.IndexByte(decoded, 0) >= 0 {
		return "", false
	}
	return unixLines(string(decoded)), true
}

func decode(data []byte) (string, []Mistake) {
	text, ok := Text(data)
	if !ok {
		return "", mistakef(0, `is not text in UTF-8; save it again as UTF-8 (in Excel, "CSV UTF-8") or as .xlsx`)
	}
	return text, nil
}

// isFence reports whether a line is one of those around a table that was copied from a chat.
func isFence(line string) bool {
	language, fenced := strings.CutPrefix(strings.TrimSpace(line), "```")
	return fenced && strings.Trim(language, "abcdefghijklmnopqrstuvwxyz") == ""
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
