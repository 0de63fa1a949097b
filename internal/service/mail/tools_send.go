package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

const maxAttachments = 50

type sendArguments struct {
	To          []string        `json:"to,omitempty" jsonschema:"Addresses, as ana@example.com or Ana Silva <ana@example.com>. In a reply, the default is the sender."`
	Cc          []string        `json:"cc,omitempty" jsonschema:"Addresses that get a copy."`
	Bcc         []string        `json:"bcc,omitempty" jsonschema:"Addresses that get a copy unseen by the others."`
	Subject     string          `json:"subject,omitempty" jsonschema:"The subject. A reply or a forward takes the original's by default."`
	Body        string          `json:"body,omitempty" jsonschema:"The message, as plain text."`
	Attachments []fileArguments `json:"attachments,omitempty" jsonschema:"Files to attach. Each has path, or name and text, or message and name."`
	ReplyTo     string          `json:"reply_to,omitempty" jsonschema:"The id of the message that this replies to. It is not quoted."`
	ReplyAll    bool            `json:"reply_all,omitempty" jsonschema:"In a reply, also copy everyone whom the original went to."`
	Forward     string          `json:"forward,omitempty" jsonschema:"The id of a message to forward below the body, with all its attachments."`
}

type fileArguments struct {
	Path    string  `json:"path,omitempty" jsonschema:"A file in your workspace, if you have one."`
	Name    string  `json:"name,omitempty" jsonschema:"The file's name. With message, which of its attachments."`
	Text    *string `json:"text,omitempty" jsonschema:"The content of a new text file."`
	Message string  `json:"message,omitempty" jsonschema:"The id of a message whose attachment to send on."`
}

func (m *mailbox) sendTool(ctx context.Context, arguments sendArguments) (any, error) {
	d, err := m.draft(arguments)
	if err != nil {
		return nil, err
	}
	if err := m.attach(ctx, &d, arguments.Attachments); err != nil {
		return nil, err
	}
	if d.subject == "" && d.body == "" && len(d.files) == 0 {
		return nil, errors.New("the message is empty; give a subject and a body")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	d.messageID, d.date = fmt.Sprintf("sent.%d@%s", len(m.store.sent)+1, m.seed.Host), m.at.Tick()
	composed, err := d.compose()
	if err != nil {
		return nil, err
	}
	result := struct {
		Sent        string   `json:"sent"`
		Recipients  []string `json:"recipients"`
		Subject     string   `json:"subject"`
		Attachments []string `json:"attachments,omitempty"`
	}{Recipients: bare(d.to, d.cc, d.bcc), Subject: composed.subject, Attachments: composed.fileNames()}
	result.Sent, err = m.send(composed, result.Recipients)
	return result, err
}

func (m *mailbox) draft(arguments sendArguments) (draft, error) {
	to, toErr := parseAddresses(arguments.To...)
	cc, ccErr := parseAddresses(arguments.Cc...)
	bcc, bccErr := parseAddresses(arguments.Bcc...)
	d := draft{from: []*address{&m.seed.Owner}, to: to, cc: cc, bcc: bcc, subject: arguments.Subject, body: arguments.Body}
	switch err := cmp.Or(toErr, ccErr, bccErr); {
	case err != nil:
		return d, err
	case arguments.ReplyTo != "" && arguments.Forward != "":
		return d, errors.New("a message is a reply or a forward; give reply_to or forward, not both")
	case arguments.ReplyAll && arguments.ReplyTo == "":
		return d, errors.New("reply_all needs reply_to, the id of the message to reply to")
	}
	if id := cmp.Or(arguments.ReplyTo, arguments.Forward); id != "" {
		original, err := m.entry(id)
		if err != nil {
			return d, err
		}
		if arguments.Forward != "" {
			d.forward(original.letter, m.heading(original))
		} else {
			d.reply(original.letter, arguments.ReplyAll)
		}
	}
	if len(d.to)+len(d.cc)+len(d.bcc) == 0 {
		return d, errors.New("the message has no recipient; give to")
	}
	return d, nil
}

func (d *draft) reply(original *letter, all bool) {
	d.parent, d.subject = original, cmp.Or(d.subject, replySubject(original))
	switch {
	case len(d.to) > 0:
	case len(original.replyTo) > 0:
		d.to = original.replyTo
	case slices.Equal(bare(original.from), bare(d.from)):
		d.to = original.to
	default:
		d.to = original.from
	}
	if !all {
		return
	}
	named := bare(d.from, d.to, d.cc, d.bcc)
	for _, other := range slices.Concat(original.to, original.cc) {
		if !slices.Contains(named, strings.ToLower(other.Address)) {
			d.cc = append(d.cc, other)
		}
	}
}

func (d *draft) forward(original *letter, h heading) {
	d.subject, d.files = cmp.Or(d.subject, prefixed("Fwd: ", h.Subject)), slices.Clone(original.files)
	d.body += fmt.Sprintf("\n\n--- Forwarded message ---\nFrom: %s\nDate: %s\nTo: %s\nSubject: %s\n\n%s", h.From, h.Date, h.To, h.Subject, original.body)
}

func (m *mailbox) attach(ctx context.Context, d *draft, wanted []fileArguments) error {
	if len(wanted) > maxAttachments {
		return fmt.Errorf("a message can have at most %d attachments; send several", maxAttachments)
	}
	size := 0
	for _, arguments := range wanted {
		file, err := m.fileToAttach(ctx, arguments)
		if err != nil {
			return err
		}
		if size += len(file.Data); size > maxMessageBytes {
			return errTooLarge()
		}
		d.files = append(d.files, file)
	}
	return nil
}

func (m *mailbox) fileToAttach(ctx context.Context, given fileArguments) (attachment, error) {
	switch {
	case given.Message != "" && given.Path == "" && given.Text == nil:
		return m.file(given.Message, given.Name)
	case given.Path != "" && given.Message == "" && given.Text == nil:
		data, err := m.at.ReadFile(ctx, given.Path)
		name := cmp.Or(given.Name, path.Base(given.Path))
		return attachment{Name: name, Type: typeOf(name), Data: data}, workspaceError(err)
	case given.Text != nil && given.Name != "" && given.Path == "" && given.Message == "":
		return attachment{Name: given.Name, Type: typeOf(given.Name), Data: []byte(*given.Text)}, nil
	}
	return attachment{}, errors.New("an attachment has path, or name and text, or message and name; give one of the three")
}
