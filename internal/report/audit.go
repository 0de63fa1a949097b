package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/audit"
	"github.com/trialbox/trialbox/internal/plain"
)

// AuditJSON writes what was found of each task.
func AuditJSON(w io.Writer, results []audit.Result) error {
	return writeJSON(w, struct {
		Format int            `json:"format"`
		Tasks  []audit.Result `json:"tasks"`
	}{jsonFormat, results})
}

// Audit writes the findings for a terminal, each once however many tasks share it, and then a count of the sound tasks.
func Audit(w io.Writer, results []audit.Result) error {
	const notTheTasks = "This is no finding against the task. Mend the cause, which `trialbox doctor` may show, and check again."
	var order []audit.Finding
	tasksOf := map[audit.Finding][]string{}
	for _, r := range results {
		findings := r.Findings
		if r.Fault != "" {
			findings = append(slices.Clip(findings), audit.Finding{Message: r.Fault, Remedy: notTheTasks})
		}
		for _, f := range findings {
			if tasksOf[f] == nil {
				order = append(order, f)
			}
			tasksOf[f] = append(tasksOf[f], name(r.Task))
		}
	}

	var p page
	for i, f := range order {
		if i == 0 || !slices.Equal(tasksOf[f], tasksOf[order[i-1]]) {
			p.paragraph("", bold(firstFew(tasksOf[f])))
		}
		p.paragraph(indent+severityLabel(f.Severity)+indent, plain.Line(f.Message, 6*pageWidth))
		p.paragraph(strings.Repeat(" ", len(indent+"error"+indent)), name(f.Remedy))
		p.blank()
	}
	p.line(auditSummary(results))
	return p.writeTo(w)
}

func firstFew(tasks []string) string {
	const shown = 3
	if len(tasks) <= shown {
		return strings.Join(tasks, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(tasks[:shown], ", "), len(tasks)-shown)
}

// severityLabel takes no severity for a fault.
func severityLabel(severity audit.Severity) string {
	switch severity {
	case audit.Error:
		return red("error")
	case audit.Note:
		return yellow("note ")
	}
	return purple("fault")
}

func auditSummary(results []audit.Result) string {
	var sound, unjudged, unsound, notes int
	for _, r := range results {
		switch {
		case r.Sound && slices.ContainsFunc(r.Findings, func(f audit.Finding) bool { return f.Probe == audit.Judge }):
			unjudged++
		case r.Sound:
			sound++
		case r.Unsound():
			unsound++
		}
		if slices.ContainsFunc(r.Findings, func(f audit.Finding) bool { return f.Severity == audit.Note }) {
			notes++
		}
	}
	parts := []string{green(fmt.Sprintf("%d sound", sound))}
	if unjudged > 0 {
		parts = append(parts, yellow(fmt.Sprintf("%d with judge checks not tried", unjudged)))
	}
	if unsound > 0 {
		parts = append(parts, red(fmt.Sprintf("%d unsound", unsound)))
	}
	if unknown := len(results) - sound - unjudged - unsound; unknown > 0 {
		parts = append(parts, purple(fmt.Sprintf("%d not checked to the end", unknown)))
	}
	summary := plain.Count(len(results), "task") + ": " + strings.Join(parts, ", ")
	if notes > 0 {
		summary += fmt.Sprintf("; %d with notes", notes)
	}
	return summary
}
