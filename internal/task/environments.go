package task

// Environments returns those of all the machines of a task, in every stage.
func (t *Task) Environments() (all []Environment) {
	for _, stage := range t.Stages() {
		all = append(all, stage.Environment)
		if stage.Grader != nil {
			all = append(all, *stage.Grader)
		}
	}
	for i := 0; i < len(all); i++ { // which grows
		for _, sidecar := range all[i].Sidecars {
			all = append(all, sidecar.Environment)
		}
	}
	return all
}
