package gateway

import (
	"strings"
	"testing"
)

func TestWithoutImages(t *testing.T) {
	data := strings.Repeat("Ab+/", 30) + "=="
	for text, want := range map[string]string{
		`{"type":"image","data":"iVBORw0KGgo` + data + `"}`: `{"type":"image","data":"[image]"}`,
		"see data:image/jpeg;base64,/9j/" + data + " here":  "see [image] here",
		"/9j/a/path and " + data:                            "/9j/a/path and " + data,
	} {
		if got := withoutImages(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
