package mail

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/tool"
)

// Tools implements [service.Service].
func (m *mailbox) Tools() []tool.Tool {
	owner := shown([]*address{&m.seed.Owner})
	return []tool.Tool{
		newTool(m, "search", "List or search the mail of "+owner+", newest first. With no arguments it lists all but Trash and Junk.", m.search),
		newTool(m, "read", "Read a message, with the list of its attachments, and mark it as read.", m.read),
		newTool(m, "attachment", "Read an attachment that is text, or save any attachment as a file.", m.attachment),
		newTool(m, "send", "Send a new message, a reply or a forward from "+owner+". It cannot be recalled. Replies and bounces arrive in INBOX.", m.sendTool),
		newTool(m, "move", "Move messages to a folder: Archive to archive them, Trash to delete them, or any other.", m.move),
		newTool(m, "mark", "Mark messages as read or unread, and flag or unflag them.", m.mark),
		newTool(m, "contacts", "Look people up in the directory, to find their addresses and roles.", m.contacts),
	}
}

// A fault is an error that is not the agent's.
type fault struct{ error }

// workspaceError tells a file that the agent named in vain from a sandbox that failed.
func workspaceError(err error) error {
	if err == nil || errors.As(err, new(service.FileError)) {
		return err
	}
	return fault{err}
}

// newTool makes a tool whose errors are the agent's mistakes, unless they are faults, and whose result is shown as JSON.
func newTool[A any](m *mailbox, verb, description string, call func(context.Context, A) (any, error)) tool.Tool {
	return tool.New(m.at.Tool(verb), description, func(ctx context.Context, arguments A) (tool.Result, error) {
		result, err := call(ctx, arguments)
		if failed, ok := errors.AsType[fault](err); ok {
			return tool.Result{}, failed.error
		} else if err != nil {
			return tool.Failure("%v", err), nil
		}
		return tool.JSON(result), nil
	})
}

// entry returns a copy of a message.
func (m *mailbox) entry(id string) (entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	found, err := m.store.find(id)
	if err != nil {
		return entry{}, err
	}
	return *found, nil
}

// findAll is [store.find] for all of the ids, or none.
func (s *store) findAll(ids []string) (found []*entry, err error) {
	if len(ids) == 0 || len(ids) > maxAdded {
		return nil, fmt.Errorf("ids takes from 1 to %d messages", maxAdded)
	}
	for _, id := range ids {
		e, err := s.find(id)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(found, e) {
			found = append(found, e)
		}
	}
	return found, nil
}

type moveArguments struct {
	IDs    []string `json:"ids" jsonschema:"The ids of the messages."`
	Folder string   `json:"folder" jsonschema:"The folder to put them in."`
	Create bool     `json:"create,omitempty" jsonschema:"Create the folder if there is none of that name."`
}

func (m *mailbox) move(_ context.Context, arguments moveArguments) (any, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	found, err := m.store.findAll(arguments.IDs)
	if err != nil {
		return nil, err
	}
	folder, err := m.store.folder(arguments.Folder)
	if arguments.Create {
		folder, err = m.store.createFolder(arguments.Folder)
	} else if err != nil {
		err = fmt.Errorf("%w; set create to make a new one", err)
	}
	if err != nil {
		return nil, err
	}
	var moving []entry
	for _, e := range found {
		if e.folder != folder {
			moving = append(moving, *e)
		}
	}
	m.store.move(moving, folder)
	return map[string]any{"moved": len(moving), "folder": folder}, nil
}

type markArguments struct {
	IDs     []string `json:"ids" jsonschema:"The ids of the messages."`
	Unread  *bool    `json:"unread,omitempty" jsonschema:"True for unread, false for read. Leave it out to keep them as they are."`
	Flagged *bool    `json:"flagged,omitempty" jsonschema:"True to flag, false to unflag. Leave it out to keep them as they are."`
}

func (m *mailbox) mark(_ context.Context, arguments markArguments) (any, error) {
	if arguments.Unread == nil && arguments.Flagged == nil {
		return nil, errors.New("there is nothing to change; give unread or flagged")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	found, err := m.store.findAll(arguments.IDs)
	for _, e := range found {
		if arguments.Unread != nil {
			e.change(imap.FlagSeen, !*arguments.Unread)
		}
		if arguments.Flagged != nil {
			e.change(imap.FlagFlagged, *arguments.Flagged)
		}
	}
	return map[string]int{"marked": len(found)}, err
}

type contactsArguments struct {
	Words string `json:"words,omitempty" jsonschema:"Words that must all be in the name, address, role, phone or notes. Leave it out to list everyone."`
	Page  int    `json:"page,omitempty" jsonschema:"The page of results, from 1."`
}

func (m *mailbox) contacts(_ context.Context, arguments contactsArguments) (any, error) {
	words, err := searchWords(arguments.Words)
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(append([]contact{}, m.seed.Contacts...), func(c contact) bool {
		return !every(words, finder(c.Name, c.Address, c.Role, c.Phone, c.Notes))
	})
	var result struct {
		paging
		Contacts []contact `json:"contacts"`
	}
	result.Contacts, result.paging, err = pageOf(found, arguments.Page)
	return result, err
}

const (
	pageSize = 20
	maxWords = 32
)

type paging struct {
	Total    int `json:"total"`
	NextPage int `json:"next_page,omitempty"`
}

func pageOf[T any](all []T, page int) ([]T, paging, error) {
	page, pages := max(page, 1), max(1, (len(all)+pageSize-1)/pageSize)
	if page > pages {
		return nil, paging{}, fmt.Errorf("there is no page %d; the results fill %s", page, plain.Count(pages, "page"))
	}
	p := paging{Total: len(all)}
	if page < pages {
		p.NextPage = page + 1
	}
	return all[(page-1)*pageSize : min(len(all), page*pageSize)], p, nil
}

// searchWords splits a query at white space, except within double quotes.
func searchWords(query string) (words []string, err error) {
	for i, piece := range strings.Split(query, `"`) {
		if i%2 == 0 {
			words = append(words, strings.Fields(piece)...)
		} else {
			words = append(words, piece)
		}
	}
	if len(words) > maxWords {
		return nil, fmt.Errorf("a search takes at most %d words; use fewer", maxWords)
	}
	return words, nil
}
