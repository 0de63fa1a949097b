package mail

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/service"
)

// How many characters a result gives to a text.
const (
	previewLength = 80
	excerptLength = 4000
)

type searchArguments struct {
	Words  string `json:"words,omitempty" jsonschema:"Words that must all be in the subject, body, names, addresses or attachments' names, in any letter case. Put a phrase in double quotes. There are no operators."`
	Folder string `json:"folder,omitempty" jsonschema:"Only this folder, such as INBOX, Sent, Archive, Junk or Trash."`
	From   string `json:"from,omitempty" jsonschema:"Part of the sender's name or address."`
	To     string `json:"to,omitempty" jsonschema:"Part of a recipient's name or address."`
	Since  string `json:"since,omitempty" jsonschema:"The first day or time, as 2026-03-10 or 2026-03-10 14:30."`
	Until  string `json:"until,omitempty" jsonschema:"The last day or time, which is included."`
	Unread bool   `json:"unread,omitempty" jsonschema:"Only unread messages."`
	Page   int    `json:"page,omitempty" jsonschema:"The page of results, from 1."`
}

type heading struct {
	ID      string `json:"id"`
	Folder  string `json:"folder"`
	Date    string `json:"date"`
	From    string `json:"from"`
	To      string `json:"to,omitempty"`
	Subject string `json:"subject"`
	Flagged bool   `json:"flagged,omitempty"`
}

type summary struct {
	heading

	Unread      bool   `json:"unread,omitempty"`
	Attachments int    `json:"attachments,omitempty"`
	Preview     string `json:"preview"`
}

func (m *mailbox) heading(e entry) heading {
	return heading{
		ID: e.id, Folder: e.folder, Date: e.date.In(m.at.Start().Location()).Format("2006-01-02 15:04 -07:00"),
		From: shown(e.from), To: shown(e.to), Subject: e.subject, Flagged: e.has(imap.FlagFlagged),
	}
}

func (m *mailbox) search(_ context.Context, arguments searchArguments) (any, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	wanted, err := m.filter(arguments)
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(slices.Clone(m.store.entries), func(e entry) bool { return !wanted(e) })
	slices.SortStableFunc(found, func(a, b entry) int { return a.date.Compare(b.date) })
	slices.Reverse(found)
	result := struct {
		paging
		Messages []summary `json:"messages"`
		Folders  string    `json:"folders"`
	}{Messages: []summary{}, Folders: strings.Join(m.store.folders, ", ")}
	found, result.paging, err = pageOf(found, arguments.Page)
	for _, e := range found {
		each := summary{m.heading(e), !e.has(imap.FlagSeen), len(e.files), plain.Line(oneLine(e.body), previewLength)}
		each.To = plain.Line(each.To, previewLength)
		result.Messages = append(result.Messages, each)
	}
	return result, err
}

func (m *mailbox) filter(arguments searchArguments) (func(entry) bool, error) {
	words, err := searchWords(arguments.Words)
	if err != nil {
		return nil, err
	}
	during, err := period(arguments.Since, arguments.Until, m.at.Start().Location())
	if err != nil {
		return nil, err
	}
	var folder string
	if arguments.Folder != "" {
		if folder, err = m.store.folder(arguments.Folder); err != nil {
			return nil, err
		}
	}
	return func(e entry) bool {
		return (e.folder == folder || folder == "" && e.folder != trash && e.folder != junk) &&
			(!arguments.Unread || !e.has(imap.FlagSeen)) && during(e.date) &&
			finder(shown(e.from))(arguments.From) && finder(shown(e.to, e.cc, e.bcc))(arguments.To) &&
			(len(words) == 0 || every(words, e.finder()))
	}, nil
}

// finder looks in what a reader sees of the message without opening its attachments.
func (l *letter) finder() func(string) bool {
	return finder(append(l.fileNames(), l.subject, oneLine(l.body), shown(l.from, l.to, l.cc, l.bcc))...)
}

func (l *letter) fileNames() (names []string) {
	for _, file := range l.files {
		names = append(names, file.Name)
	}
	return names
}

// period returns a test for the times between two, of which either may be empty.
func period(since, until string, zone *time.Location) (during func(time.Time) bool, err error) {
	var first, last time.Time
	if since != "" {
		if first, _, err = service.ParseTime(since, zone); err != nil {
			return nil, fmt.Errorf("since: %w", err)
		}
	}
	if until != "" {
		var wholeDay bool
		if last, wholeDay, err = service.ParseTime(until, zone); err != nil {
			return nil, fmt.Errorf("until: %w", err)
		} else if wholeDay {
			last = last.AddDate(0, 0, 1).Add(-time.Nanosecond)
		}
	}
	return func(t time.Time) bool { return !t.Before(first) && (until == "" || !t.After(last)) }, nil
}

type readArguments struct {
	ID     string `json:"id" jsonschema:"The message's id."`
	Offset int    `json:"offset,omitempty" jsonschema:"To go on with a long body, the next_offset of the last result."`
}

type fileSummary struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Size int    `json:"size"`
}

func (a attachment) summary() fileSummary { return fileSummary{a.Name, a.Type, len(a.Data)} }

func (m *mailbox) read(_ context.Context, arguments readArguments) (any, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e, err := m.store.find(arguments.ID)
	if err != nil {
		return nil, err
	}
	result := struct {
		heading
		Cc          string        `json:"cc,omitempty"`
		Bcc         string        `json:"bcc,omitempty"`
		ReplyTo     string        `json:"reply_address,omitempty"`
		InReplyTo   string        `json:"in_reply_to,omitempty"`
		Attachments []fileSummary `json:"attachments,omitempty"`
		Body        string        `json:"body"`
		NextOffset  int           `json:"next_offset,omitempty"`
	}{heading: m.heading(*e), Cc: shown(e.cc), Bcc: shown(e.bcc), ReplyTo: shown(e.replyTo), InReplyTo: m.idsByMessageID()[e.inReplyTo]}
	if result.Body, result.NextOffset, err = excerpt(e.body, arguments.Offset); err != nil {
		return nil, err
	}
	for _, file := range e.files {
		result.Attachments = append(result.Attachments, file.summary())
	}
	e.change(imap.FlagSeen, true)
	return result, nil
}

// excerpt counts in characters. Next is 0 at the end of the text.
func excerpt(text string, offset int) (shown string, next int, err error) {
	runes := []rune(text)
	if offset < 0 || offset > len(runes) {
		return "", 0, fmt.Errorf("offset must be from 0 to %d", len(runes))
	}
	if end := offset + excerptLength; end < len(runes) {
		return string(runes[offset:end]), end, nil
	}
	return string(runes[offset:]), 0, nil
}

type attachmentArguments struct {
	ID     string `json:"id" jsonschema:"The message's id."`
	Name   string `json:"name,omitempty" jsonschema:"The attachment's name, or its number from 1. It can be left out if there is only one."`
	SaveTo string `json:"save_to,omitempty" jsonschema:"The path of a file to create or replace, if you have a workspace. Leave it out to read the text."`
	Offset int    `json:"offset,omitempty" jsonschema:"To go on with a long text, the next_offset of the last result."`
}

func (m *mailbox) attachment(ctx context.Context, arguments attachmentArguments) (any, error) {
	file, err := m.file(arguments.ID, arguments.Name)
	if err != nil {
		return nil, err
	}
	result := struct {
		fileSummary
		SavedTo    string `json:"saved_to,omitempty"`
		Text       string `json:"text,omitempty"`
		NextOffset int    `json:"next_offset,omitempty"`
		Note       string `json:"note,omitempty"`
	}{fileSummary: file.summary(), SavedTo: arguments.SaveTo}
	switch {
	case arguments.SaveTo != "":
		err = workspaceError(m.at.WriteFile(ctx, arguments.SaveTo, file.Data))
	case file.isText:
		result.Text, result.NextOffset, err = excerpt(file.text, arguments.Offset)
	case m.at.HasWorkspace():
		result.Note = "It is not text. Give save_to to save it as a file."
	default:
		result.Note = "It is not text, so it cannot be shown. It can be attached to a message."
	}
	return result, err
}

// file returns an attachment by its name or number or, for an empty name, the only one.
func (m *mailbox) file(id, name string) (attachment, error) {
	e, err := m.entry(id)
	if err != nil {
		return attachment{}, err
	}
	if len(e.files) == 0 {
		return attachment{}, fmt.Errorf("the message %s has no attachments", e.id)
	}
	for i, file := range e.files {
		if strings.EqualFold(file.Name, name) || name == strconv.Itoa(i+1) || name == "" && len(e.files) == 1 {
			return file, nil
		}
	}
	return attachment{}, fmt.Errorf("name one of the attachments of %s: %s", e.id, strings.Join(e.fileNames(), ", "))
}
