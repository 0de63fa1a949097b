package suite

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/task"
)

// readDate gives a task its date, and tells the agent of it in the instruction's first line.
func (r *reader) readDate(d *draft, t *task.Task) {
	if d.Date == "" {
		if d.TimeZone != "" && d.own.Find("time_zone") != nil {
			r.refuseField(d, "time_zone is the zone of the task's date; add date:, or remove it", "time_zone")
		}
		return
	}
	zone, err := service.Zone(cmp.Or(d.TimeZone, "UTC"))
	if err != nil {
		r.refuseField(d, err.Error(), "time_zone")
		return
	}
	start, wholeDay, err := service.ParseTime(d.Date, zone)
	if err != nil {
		r.refuseField(d, err.Error(), "date")
		return
	}
	if start = start.In(zone); wholeDay {
		start = time.Date(start.Year(), start.Month(), start.Day(), 9, 0, 0, 0, zone)
	}
	t.Date = &task.Date{Time: start.UTC(), Zone: zone.String()}
	t.Instruction = dateLine(start, t.Tags[task.LanguageTag]) + "\n\n" + t.Instruction
}

func dateLine(start time.Time, language string) string {
	if strings.HasPrefix(strings.ToLower(language), "zh") {
		return fmt.Sprintf("[现在是%s，星期%c，%s（%s）]", start.Format("2006年1月2日"), []rune("日一二三四五六")[start.Weekday()], start.Format("15:04"), start.Location())
	}
	return fmt.Sprintf("[It is %s (%s)]", start.Format("Monday 2 January 2006, 15:04"), start.Location())
}
