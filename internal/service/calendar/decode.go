package calendar

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-ical"
)

// A decoder reads iCalendar into someone's calendar. Floating times and whole days are in their zone.
type decoder struct {
	into   person
	year   int // in which a VTIMEZONE is compared with the known zones
	refuse func(line int, format string, args ...any)

	file  *component
	zones map[string]zone // by TZID
}

// decode returns the events of unfolded text. One with no UID has no id.
func (d *decoder) decode(text string) (events []event) {
	for _, d.file = range parseComponents(text, d.refuse) {
		d.zones = map[string]zone{}
		overrides := map[string][]*component{}
		series := map[string]bool{}
		var plain []*component
		for _, c := range d.file.children {
			switch uid := c.get(ical.PropUID).text(); {
			case c.name != ical.CompEvent:
			case c.get(ical.PropRecurrenceID).line > 0:
				overrides[uid] = append(overrides[uid], c)
			case series[uid] && uid != "":
				d.refuse(c.get(ical.PropUID).line, "an earlier event has the UID %.60q too; change one, or give this one a RECURRENCE-ID", uid)
			default:
				plain, series[uid] = append(plain, c), true
			}
		}
		for _, c := range plain {
			uid := c.get(ical.PropUID).text()
			if e, ok := d.event(c); ok {
				d.recurrence(&e, c, overrides[uid])
				events = append(events, e)
			}
			delete(overrides, uid)
		}
		for _, uid := range slices.Sorted(maps.Keys(overrides)) { // invitations to single occurrences of someone's series
			for _, c := range overrides[uid] {
				if e, ok := d.event(c); ok {
					e.ID += "_" + c.get(ical.PropRecurrenceID).Value
					events = append(events, e)
				}
			}
		}
	}
	return events
}

func (d *decoder) event(c *component) (event, bool) {
	e := newEvent(d.into)
	e.ID, e.Title = c.get(ical.PropUID).text(), c.get(ical.PropSummary).text()
	e.Location, e.Description = c.get(ical.PropLocation).text(), c.get(ical.PropDescription).text()
	e.Free = c.get(ical.PropTransparency).is("TRANSPARENT") || c.get("X-MICROSOFT-CDO-BUSYSTATUS").is("FREE")
	switch status := c.get(ical.PropStatus); {
	case status.is(cancelled) || d.file.get(ical.PropMethod).is("CANCEL"):
		e.Status = cancelled
	case status.is(tentative):
		e.Status = tentative
	}
	if organizer := c.get(ical.PropOrganizer).address(); organizer != "" {
		e.Organizer = organizer
	}
	e.Responses = map[string]string{}
	for _, p := range c.props[ical.PropAttendee] {
		if address := p.address(); address != "" {
			e.Attendees = append(e.Attendees, address)
			if response := strings.ToLower(p.Params.Get(ical.ParamParticipationStatus)); isResponse(response) {
				e.Responses[address] = response
			}
		}
	}
	if !d.times(&e.details, c) {
		return e, false
	}
	err := e.tidy()
	if err != nil {
		d.refuse(c.get(ical.PropDateTimeStart).line, "%v", err)
	}
	return e, err == nil
}

func isResponse(word string) bool { return word == accepted || word == declined || word == tentative }

// address returns "" for someone who has none. Apple puts it in a parameter.
func (p property) address() string {
	for _, text := range []string{p.Value, p.Params.Get(ical.ParamEmail)} {
		if address, err := parseAddress(strings.TrimPrefix(strings.ToLower(text), "mailto:")); err == nil {
			return address
		}
	}
	return ""
}

func (d *decoder) times(e *details, c *component) bool {
	first := c.get(ical.PropDateTimeStart)
	if first.line == 0 {
		d.refuse(c.line, "the event has no DTSTART; add one")
		return false
	}
	start, ok := d.stamp(first, first.Value, d.into.Zone)
	if !ok {
		return false
	}
	e.Start, e.End, e.Zone, e.AllDay = start.time, start.time, start.zone, start.wholeDay
	if last := c.get(ical.PropDateTimeEnd); last.line > 0 {
		end, ok := d.stamp(last, last.Value, e.Zone)
		if !ok {
			return false
		}
		e.End = end.time
	} else if p := c.get(ical.PropDuration); p.line > 0 {
		length, err := p.Duration()
		if err != nil {
			d.refuse(p.line, "%.40q is not a duration; write it like PT1H30M or P2D", p.Value)
			return false
		}
		var days time.Duration // go by the clock, unlike hours
		if strings.ContainsAny(p.Value, "DW") {
			days = length.Truncate(day)
		}
		e.End = e.Zone.instant(e.Zone.wall(e.Start).Add(days)).Add(length - days)
	}
	if e.AllDay && e.End.Equal(e.Start) {
		e.End = e.Zone.nextDay(e.Start)
	}
	return true
}

func (d *decoder) recurrence(e *event, c *component, overrides []*component) {
	for i, p := range slices.Concat(c.props[ical.PropRecurrenceRule], c.props["EXRULE"]) {
		r, err := parseRule(p.Value, e.details)
		if i > 0 || p.Name == "EXRULE" {
			d.refuse(p.line, "an event may have one RRULE and no EXRULE; use RDATE and EXDATE, or two events")
		} else if err != nil {
			d.refuse(p.line, "%v", err)
		}
		e.Recurrence = r.text
	}
	e.Extra = append(e.Extra, d.starts(e, c.props[ical.PropRecurrenceDates])...)
	exceptions := map[time.Time]exception{}
	for _, override := range overrides {
		id := override.get(ical.PropRecurrenceID)
		if id.Params.Get(ical.ParamRange) != "" {
			d.refuse(id.line, "RANGE is not supported; end the series with UNTIL, and start another")
		}
		if changed, ok := d.event(override); ok {
			for _, original := range d.starts(e, []property{id}) {
				exceptions[original] = newException(original, changed.details)
			}
		}
	}
	for _, original := range d.starts(e, c.props[ical.PropExceptionDates]) {
		exceptions[original] = exception{Original: original, Cancelled: true}
	}
	for _, original := range slices.SortedFunc(maps.Keys(exceptions), time.Time.Compare) {
		e.Exceptions = append(e.Exceptions, exceptions[original])
	}
}

// starts reads times that stand for occurrences. Where they or the event have only a day, it is that day's.
func (d *decoder) starts(e *event, props []property) (starts []time.Time) {
	for _, p := range props {
		for value := range strings.SplitSeq(p.Value, ",") {
			s, ok := d.stamp(p, value, e.Zone)
			if !ok {
				continue
			}
			if s.wholeDay || e.AllDay {
				s.time = e.startOn(s.zone.wall(s.time))
			}
			starts = append(starts, s.time)
		}
	}
	return starts
}

func (d *decoder) stamp(p property, value string, in zone) (stamp, bool) {
	if id := p.Params.Get(ical.ParamTimezoneID); id != "" && len(value) > len(dateLayout) {
		var known bool
		if in, known = d.zone(id); !known {
			d.refuse(p.line, "the time zone %.60q is not known, and no VTIMEZONE gives it a known zone's rules; name one like Europe/Berlin", id)
			return stamp{}, false
		}
	}
	s, err := parseStamp(value, in)
	if err != nil {
		d.refuse(p.line, "%s: %v", p.Name, err)
	} else if s.time.Year() < firstYear || s.time.Year() > lastYear {
		d.refuse(p.line, "%s is not within the years %d to %d; check it", p.Name, firstYear, lastYear)
		return s, false
	}
	return s, err == nil
}
