package trial

import (
	_ "embed"
	"time"

	"github.com/trialbox/trialbox/internal/task"
)

//go:embed date.bash
var dateFunction string

// dateVariables give a sandbox the task's date, as far as can be done without setting the kernel's clock.
func dateVariables(date *task.Date) []string {
	if date == nil {
		return nil
	}
	return []string{"TZ=" + date.Zone, "TRIALBOX_NOW=" + date.Start().Format(time.RFC3339), "BASH_FUNC_date%%=" + dateFunction}
}
