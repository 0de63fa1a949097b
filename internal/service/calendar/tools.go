package calendar

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/tool"
)

func (c *calendar) Tools() []tool.Tool {
	return []tool.Tool{
		offer(c, "people", "List the people and rooms that have calendars, you first, with their time zones and working hours.", c.people),
		offer(c, "list", "List what happens in a range of time, in order, with a series as its single occurrences.", c.list),
		offer(c, "get", "Read an event in full: its description, responses, recurrence rule and exceptions.", c.get),
		offer(c, "free_busy", "Show when people and rooms are busy, with their time zones and working hours.", c.freeBusy),
		offer(c, "create", "Add an event to your calendar and invite its attendees. It needs title, start and, unless it is all-day, end. "+
			"Conflicts are not checked.", c.create),
		offer(c, "update", "Change an event that you organize: one occurrence, or the whole series, whose start is that of its first occurrence. "+
			"What you leave out stays, and a new start keeps the length. To change a series from some day on, end it with UNTIL and create another.", c.update),
		offer(c, "cancel", "Cancel an event that you organize, for everyone: one occurrence, or the whole series.", c.cancel),
		offer(c, "respond", "Answer an invitation, for one occurrence or the whole series.", c.respond),
		tool.New(c.at.Tool("export"), "Write events as an iCalendar (.ics) file.", c.export),
		tool.New(c.at.Tool("import"), "Add the events of an iCalendar (.ics) file to your calendar. One whose UID is there already replaces it.", c.importFile),
	}
}

// offer makes a tool of a function that has the state to itself, and whose errors are all the agent's mistakes.
func offer[A any](c *calendar, verb, description string, call func(A) (any, error)) tool.Tool {
	return tool.New(c.at.Tool(verb), description, func(_ context.Context, arguments A) (tool.Result, error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		return result(call(arguments)), nil
	})
}

func result(value any, mistake error) tool.Result {
	if mistake != nil {
		return tool.Failure("%v", mistake)
	}
	return tool.JSON(value)
}

// visible returns a copy of an event that the agent may read.
func (s *state) visible(id string) (event, error) {
	if i := s.index(id); i >= 0 && slices.ContainsFunc(s.People, func(p person) bool { return p.Shared && p.hasAnyOf(&s.Events[i]) }) {
		return s.Events[i], nil
	}
	return event{}, fmt.Errorf("there is no event %q; list the calendar for the ids", id)
}

func (s *state) create(ed edit) (any, error) {
	if ed.Title == nil || strings.TrimSpace(*ed.Title) == "" || ed.Start == "" {
		return nil, errors.New("an event needs a title and a start; give both")
	}
	e := newEvent(s.owner())
	if err := ed.apply(&e, s.owner().Zone); err != nil {
		return nil, err
	}
	return s.saveAndShow(e)
}

func (s *state) saveAndShow(e event) (any, error) {
	saved, err := s.save(e)
	if err != nil {
		return nil, err
	}
	return showEvent(saved[0], e.Zone), nil
}

type target struct {
	ID         string `json:"id" jsonschema:"The event's id."`
	Occurrence string `json:"occurrence,omitempty" jsonschema:"The start of one occurrence of a series, or its day in the event's zone. Leave it out for the whole series."`
}

// alter saves an event after changing the occurrence that is the target, or else all of it.
func (s *state) alter(t target, one func(*details) error, whole func(*event) error) (any, error) {
	e, err := s.visible(t.ID)
	if err != nil {
		return nil, err
	}
	if e.Status == cancelled {
		return nil, fmt.Errorf("%s is cancelled; create a new event if it is to happen", e.ID)
	}
	var o occurrence
	if t.Occurrence != "" {
		if o, err = e.occurrenceAt(t.Occurrence); err != nil {
			return nil, err
		}
	}
	if t.Occurrence != "" && e.repeats() {
		err = one(&o.details)
		e.except(o.original, o.details)
	} else {
		err = whole(&e)
	}
	if err != nil {
		return nil, err
	}
	return s.saveAndShow(e)
}

// mayChange refuses an event that is someone else's to change.
func (s *state) mayChange(id string) error {
	e, err := s.visible(id)
	if err == nil && e.Organizer != s.owner().Address && (e.Calendar != s.owner().Address || len(e.Attendees) > 0) {
		return fmt.Errorf("only its organizer, %s, can change or cancel %s; ask them, or respond to the invitation", e.Organizer, id)
	}
	return err
}

type updateArguments struct {
	target
	edit
}

func (s *state) update(a updateArguments) (any, error) {
	if err := s.mayChange(a.ID); err != nil {
		return nil, err
	}
	home := s.owner().Zone
	return s.alter(a.target, func(d *details) error {
		if a.Recurrence != nil {
			return errors.New("one occurrence has no recurrence of its own; leave out occurrence to change the series")
		}
		return a.applyToOne(d, home)
	}, func(e *event) error { return a.apply(e, home) })
}

func (s *state) cancel(t target) (any, error) {
	if err := s.mayChange(t.ID); err != nil {
		return nil, err
	}
	cancel := func(d *details) error {
		d.Status = cancelled
		return nil
	}
	return s.alter(t, cancel, func(e *event) error { return cancel(&e.details) })
}

type respondArguments struct {
	target

	Response string `json:"response" jsonschema:"accepted, declined or tentative."`
}

func (s *state) respond(a respondArguments) (any, error) {
	me, response := s.owner().Address, strings.ToLower(a.Response)
	if !isResponse(response) {
		return nil, fmt.Errorf("%q is not a response; give accepted, declined or tentative", a.Response)
	}
	one := func(d *details) error {
		if !slices.Contains(d.Attendees, me) {
			return fmt.Errorf("you have no invitation to %s; an event of your own can be updated or cancelled", a.ID)
		}
		d.respond(me, response)
		return nil
	}
	return s.alter(a.target, one, func(e *event) error {
		return errors.Join(one(&e.details), e.eachChanged(func(d *details) error {
			d.respond(me, response)
			return nil
		}))
	})
}
