package calendar

import (
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/emersion/go-ical"
)

// describedYears is how long after its last named time a zone's changes are listed.
const describedYears = 10

// An encoder writes one file, and notes the times that it uses in each zone.
type encoder struct {
	now   time.Time
	spans map[string]span
}

type span struct {
	zone        zone
	first, last time.Time
}

// encode returns events as iCalendar. The home zone is always described, as a file must have some component.
func encode(events []event, home zone, now time.Time) (string, error) {
	w := encoder{now, map[string]span{home.String(): {home, now, now}}}
	var components []*ical.Component
	for _, e := range events {
		components = append(components, w.series(e)...)
	}
	file := ical.NewCalendar()
	add(file.Component, ical.PropVersion, "2.0")
	add(file.Component, ical.PropProductID, "-//Trialbox//Calendar//EN")
	for _, name := range slices.Sorted(maps.Keys(w.spans)) {
		s := w.spans[name]
		file.Children = append(file.Children, s.zone.vtimezone(s.first.Add(-day).Truncate(day), s.last.AddDate(describedYears, 0, 0)))
	}
	file.Children = append(file.Children, components...)
	var out strings.Builder
	err := ical.NewEncoder(&out).Encode(file)
	return fold(out.String()), err
}

func (w encoder) series(e event) []*ical.Component {
	master := w.event(e.ID, e.details)
	components := []*ical.Component{master}
	if e.Recurrence != "" {
		add(master, ical.PropRecurrenceRule, e.Recurrence)
	}
	for _, start := range e.Extra {
		w.addTime(master, ical.PropRecurrenceDates, start, e.details)
	}
	for _, x := range e.Exceptions {
		if x.Cancelled {
			w.addTime(master, ical.PropExceptionDates, x.Original, e.details)
			continue
		}
		override := w.event(e.ID, *x.Changed)
		w.addTime(override, ical.PropRecurrenceID, x.Original, e.details)
		components = append(components, override)
	}
	return components
}

func (w encoder) event(id string, d details) *ical.Component {
	c := ical.NewComponent(ical.CompEvent)
	texts := map[string]string{ical.PropUID: id, ical.PropSummary: d.Title, ical.PropLocation: d.Location, ical.PropDescription: d.Description}
	for name, text := range texts {
		if text != "" {
			c.Props.SetText(name, withoutControls(text))
		}
	}
	add(c, ical.PropDateTimeStamp, w.now.UTC().Format(utcLayout))
	add(c, ical.PropStatus, strings.ToUpper(d.Status))
	w.addTime(c, ical.PropDateTimeStart, d.Start, d)
	if d.End.After(d.Start) {
		w.addTime(c, ical.PropDateTimeEnd, d.End, d)
	}
	if d.Free {
		add(c, ical.PropTransparency, "TRANSPARENT")
	}
	add(c, ical.PropOrganizer, "mailto:"+d.Organizer)
	for _, address := range d.Attendees {
		if params := add(c, ical.PropAttendee, "mailto:"+address); d.Responses[address] != "" {
			params.Set(ical.ParamParticipationStatus, strings.ToUpper(d.Responses[address]))
		}
	}
	return c
}

func (w encoder) addTime(c *ical.Component, name string, t time.Time, d details) {
	wall := d.Zone.wall(t)
	switch {
	case d.AllDay:
		add(c, name, wall.Format(dateLayout)).Set(ical.ParamValue, string(ical.ValueDate))
	case d.Zone.Location == time.UTC || !d.Zone.instant(wall).Equal(t): // an hour's second showing has no local spelling
		add(c, name, t.Format(utcLayout))
	default:
		add(c, name, wall.Format(wallLayout)).Set(ical.ParamTimezoneID, d.Zone.String())
		times := []time.Time{t, w.now}
		if s, seen := w.spans[d.Zone.String()]; seen {
			times = append(times, s.first, s.last)
		}
		w.spans[d.Zone.String()] = span{d.Zone, slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)}
	}
}

// add gives a component a property whose value needs no escaping, and returns its parameters.
func add(c *ical.Component, name, value string) ical.Params {
	p := ical.NewProp(name)
	p.Value = value
	c.Props.Add(p)
	return p.Params
}

// withoutControls removes the characters that iCalendar cannot hold.
func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
