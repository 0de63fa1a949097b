package task

import (
	"time"
	_ "time/tzdata" // a task's zone must not depend on the machine's
)

// A Date is the moment at which every trial of a task begins.
type Date struct {
	Time time.Time `json:"time"`
	Zone string    `json:"zone"` // an IANA name
}

// Start returns the moment in its zone. A task with no date begins at one fixed moment too, of which the agent is not told.
func (d *Date) Start() time.Time {
	if d == nil {
		return time.Date(2026, time.January, 5, 9, 0, 0, 0, time.UTC)
	}
	zone, err := time.LoadLocation(d.Zone)
	if err != nil { // the loader knew the zone, and the time has its offset
		return d.Time
	}
	return d.Time.In(zone)
}
