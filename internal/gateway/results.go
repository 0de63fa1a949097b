package gateway

import (
	"regexp"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// observeResults pairs the tool results among a request's new parts with the requests that await them.
func (h *history) observeResults(c *conversation, news []model.Part) {
	results := slices.DeleteFunc(slices.Clone(news), func(p model.Part) bool { return p.Source != model.FromTool })
	awaited := h.trial.Awaited()
	if len(results) == 0 || len(awaited) == 0 {
		return
	}
	results = slices.Concat(c.interleaved(awaited, results), results)

	// From the newest back, since a request may go unanswered for ever and some servers use an id again.
	answered := make([]*trajectory.ToolRequest, len(results))
	for i, result := range slices.Backward(results) {
		for j, request := range slices.Backward(awaited) {
			if h.answers(c, result, request) {
				answered[i], awaited = &request, slices.Delete(awaited, j, j+1)
				break
			}
		}
	}
	for i, request := range answered {
		if request != nil {
			h.trial.ObserveResult(*request, withoutImages(results[i].Text), results[i].Failed)
		}
	}
}

// answers goes by the id if the model gave it, and otherwise by the tool's name, if that is known.
func (h *history) answers(c *conversation, result model.Part, request trajectory.ToolRequest) bool {
	if result.ID != "" && h.issued[result.ID] {
		return result.ID == request.ID
	}
	name := result.Name
	if name == "" {
		name = c.toolNames()[result.ID]
	}
	return name == "" || name == request.Name
}

// interleaved returns results from before the tail, where an agent has written one turn's requests
// as several turns, each followed by its result.
func (c *conversation) interleaved(awaited []trajectory.ToolRequest, known []model.Part) (results []model.Part) {
	requested, unanswered := map[string]bool{}, map[string]bool{}
	for _, request := range awaited {
		requested[request.ID], unanswered[request.ID] = true, request.ID != ""
	}
	for _, result := range known {
		delete(unanswered, result.ID)
	}
	defer func() { slices.Reverse(results) }()
	for i := c.tail - 1; i >= c.opening && len(unanswered) > 0; i-- {
		for _, part := range slices.Backward(c.parts(i)) {
			switch {
			case part.Source == model.FromUser, part.ID != "" && !requested[part.ID]:
				return results
			case part.Source == model.FromTool && unanswered[part.ID]:
				delete(unanswered, part.ID)
				part.Text = strings.Clone(part.Text)
				results = append(results, part)
			}
		}
	}
	return results
}

// toolNames returns the names of the tools that the model's last turn asks for, by the ids that the agent wrote.
func (c *conversation) toolNames() map[string]string {
	if c.names != nil {
		return c.names
	}
	c.names = map[string]string{}
	for i := c.tail - 1; i >= c.opening; i-- {
		parts := c.parts(i)
		if !isFrom(model.FromModel, parts) {
			break
		}
		for _, part := range parts {
			if part.ID != "" {
				c.names[part.ID] = part.Name
			}
		}
	}
	return c.names
}

// How PNG, JPEG, GIF and WebP files begin in base64.
const imageStarts = "iVBORw0KGgo|/9j/|R0lGOD|UklGR"

var imageAsText = regexp.MustCompile(`(?:data:image/\w+;base64,)?(?:` + imageStarts + `)[A-Za-z0-9+/]{64,}=*`)

// withoutImages puts a placeholder for each image that an agent has written into text, as some do with a tool's content.
func withoutImages(text string) string {
	for start := range strings.SplitSeq(imageStarts, "|") {
		if strings.Contains(text, start) { // far quicker than the pattern
			return imageAsText.ReplaceAllLiteralString(text, "[image]")
		}
	}
	return text
}
