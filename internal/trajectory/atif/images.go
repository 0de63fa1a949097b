package atif

import (
	"bytes"
	"encoding/json"
	"path"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// LinkImages makes the tools' images parts of their results, and returns them.
// The format holds only their paths, so the caller writes each at its [ImagePath].
func (t *Trajectory) LinkImages() (images []trajectory.Image) {
	for _, step := range t.Steps {
		for i, result := range step.Observation.Results {
			step.Observation.Results[i].linked = len(result.Extra.Images) > 0
			images = append(images, result.Extra.Images...)
		}
	}
	return images
}

// ImagePath returns where an image lies, from the document's folder.
func ImagePath(image trajectory.Image) string {
	return "images/" + string(image.Digest) + "." + path.Base(image.MediaType)
}

type part struct {
	Type   string   `json:"type"`
	Text   *Content `json:"text,omitempty"`
	Source *source  `json:"source,omitempty"`
}

type source struct {
	MediaType string `json:"media_type"`
	Path      string `json:"path"`
}

// MarshalJSON implements [json.Marshaler].
func (r Result) MarshalJSON() ([]byte, error) {
	var content any = r.Content
	if r.linked {
		parts := []part{{Type: "text", Text: &r.Content}}
		for _, image := range r.Extra.Images {
			parts = append(parts, part{Type: "image", Source: &source{image.MediaType, ImagePath(image)}})
		}
		content = parts
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // that is for the caller's encoder to choose
	err := encoder.Encode(struct {
		SourceCallID string      `json:"source_call_id,omitempty"`
		Content      any         `json:"content"`
		Extra        ResultExtra `json:"extra,omitzero"`
	}{r.SourceCallID, content, r.Extra})
	return out.Bytes(), err
}
