package calendar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/sheet"
	"github.com/trialbox/trialbox/internal/tool"
)

// Bounds on a file that the agent imports, and on one that it is shown.
const (
	maxImportBytes = 1 << 20
	maxShownBytes  = 24 << 10
)

type exportArguments struct {
	IDs  []string `json:"ids,omitempty" jsonschema:"The events to write. The default is all of your calendar."`
	Path string   `json:"path,omitempty" jsonschema:"Where to save the file, if you have a workspace. Leave it out to get the text."`
}

func (c *calendar) export(ctx context.Context, a exportArguments) (tool.Result, error) {
	events, err := c.chosen(a.IDs)
	if err != nil {
		return result(nil, err), nil
	}
	text, err := encode(events, c.home, c.at.Start())
	switch {
	case err != nil:
		return result(nil, err), nil
	case a.Path == "" && len(text) > maxShownBytes:
		return tool.Failure("the file is over %d KiB; give a path to save it at, or fewer ids", maxShownBytes>>10), nil
	case a.Path == "":
		return tool.Text(text), nil
	}
	if err := c.at.WriteFile(ctx, a.Path, []byte(text)); err != nil {
		return fileFailure(err)
	}
	return tool.JSON(map[string]any{"path": a.Path, "events": len(events)}), nil
}

func (c *calendar) chosen(ids []string) (events []event, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(ids) == 0 {
		return slices.DeleteFunc(slices.Clone(c.Events), func(e event) bool { return !c.owner().hasAnyOf(&e) }), nil
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		e, err := c.visible(id)
		if err != nil {
			return nil, err
		}
		events = append(events, e)
	}
	return events, nil
}

type importArguments struct {
	Text string `json:"text,omitempty" jsonschema:"The file's text, from BEGIN:VCALENDAR on."`
	Path string `json:"path,omitempty" jsonschema:"In place of text, a file in your workspace."`
}

func (c *calendar) importFile(ctx context.Context, a importArguments) (_ tool.Result, err error) {
	if (a.Text == "") == (a.Path == "") {
		return tool.Failure("give either text or path"), nil
	}
	data := []byte(a.Text)
	if a.Path != "" {
		if data, err = c.at.ReadFile(ctx, a.Path); err != nil {
			return fileFailure(err)
		}
	}
	return result(c.importData(data)), nil
}

func (c *calendar) importData(data []byte) (any, error) {
	text, isText := sheet.Text(unfold(data))
	if !isText || len(data) > maxImportBytes {
		return nil, fmt.Errorf("the file must be text in UTF-8, of at most %d MiB", maxImportBytes>>20)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	const mostMistakes = 10
	var mistakes []error
	d := decoder{into: c.owner(), year: c.at.Start().Year(), refuse: func(line int, format string, args ...any) {
		if len(mistakes) < mostMistakes {
			mistakes = append(mistakes, fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...)))
		}
	}}
	events := d.decode(text)
	if mistakes != nil {
		return nil, fmt.Errorf("nothing was imported:\n%w", errors.Join(mistakes...))
	}
	for i := range events {
		if err := c.admit(&events[i]); err != nil {
			return nil, fmt.Errorf("nothing was imported: %w", err)
		}
	}
	saved, err := c.save(events...)
	ids := []string{}
	for _, e := range saved {
		ids = append(ids, e.ID)
	}
	return map[string]any{"imported": ids}, err
}

// admit keeps an imported event from speaking for others: their responses, and what colleagues organize, stay as they are.
func (c *calendar) admit(e *event) error {
	me := c.owner()
	var held event
	for _, id := range []string{e.ID + "+" + me.Address, e.ID} {
		if i := c.index(id); i >= 0 && me.hasAnyOf(&c.Events[i]) {
			held = c.Events[i]
		}
	}
	if colleague := cmp.Or(c.organizingColleague(held), c.organizingColleague(*e)); colleague != "" {
		if held.ID == "" || !c.exportAlike(held, *e) {
			return fmt.Errorf("only %s can add or change %q as its organizer; leave it out, or import it with a new UID and no ORGANIZER", colleague, e.Title)
		}
		*e = held
		return nil
	}
	e.keepResponses(held.details, me.Address)
	for _, x := range e.Exceptions {
		was := held.details
		if i, found := held.findException(x.Original); found && !held.Exceptions[i].Cancelled {
			was = *held.Exceptions[i].Changed
		}
		if !x.Cancelled {
			x.Changed.keepResponses(was, me.Address)
		}
	}
	return nil
}

// organizingColleague returns someone with a calendar, other than the owner, who organizes any of an event, or "".
func (s *state) organizingColleague(e event) string {
	for _, p := range s.People[1:] {
		organizes := func(x exception) bool { return !x.Cancelled && x.Changed.Organizer == p.Address }
		if e.Organizer == p.Address || slices.ContainsFunc(e.Exceptions, organizes) {
			return p.Address
		}
	}
	return ""
}

func (c *calendar) exportAlike(a, b event) bool {
	first, firstErr := encode([]event{a}, c.home, c.at.Start())
	second, secondErr := encode([]event{b}, c.home, c.at.Start())
	return firstErr == nil && secondErr == nil && first == second
}

// keepResponses puts back the responses that were, but for the owner's.
func (d *details) keepResponses(was details, owner string) {
	responses := map[string]string{}
	for _, address := range d.Attendees {
		response := was.Responses[address]
		if address == owner {
			response = d.Responses[address]
		}
		if response != "" {
			responses[address] = response
		}
	}
	d.Responses = responses
}

func fileFailure(err error) (tool.Result, error) {
	if mistake, ok := errors.AsType[service.FileError](err); ok {
		return tool.Failure("%v", mistake), nil
	}
	return tool.Result{}, err
}
