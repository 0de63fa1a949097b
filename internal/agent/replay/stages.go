package replay

import (
	"strings"

	"github.com/trialbox/trialbox/internal/task"
)

// ofStage returns a stage's part of the recording. Each later stage begins where the user gives its instruction.
func (r *recording) ofStage(stages []*task.Task, wanted int) *recording {
	if len(stages) == 1 {
		return r
	}
	parts, reached := make([]recording, len(stages)), 0
	hear := func(texts []string) {
		for _, text := range texts {
			begun := len(parts[reached].Opening)+len(parts[reached].Turns) > 0
			if begun && reached+1 < len(stages) && gives(text, stages[reached+1].Instruction) {
				reached++
			}
			parts[reached].hear(text)
		}
	}
	hear(r.Opening)
	for _, t := range r.Turns {
		parts[reached].Turns = append(parts[reached].Turns, turn{Text: t.Text, Calls: t.Calls, Continues: t.Continues})
		hear(t.Heard)
	}
	parts[reached].End = r.End
	return &parts[wanted]
}

// gives reports whether a message is an instruction, perhaps with paragraphs added.
func gives(message, instruction string) bool {
	return strings.HasPrefix(strings.TrimSpace(message)+"\n\n", strings.TrimSpace(instruction)+"\n\n")
}
