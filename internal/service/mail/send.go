package mail

import (
	"fmt"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
)

// send records a message as sent to an envelope's recipients, and delivers their answers. The caller holds the lock.
func (m *mailbox) send(sent *letter, recipients []string) (id string, err error) {
	if len(recipients) > maxRecipients {
		return "", fmt.Errorf("a message can have at most %d recipients; send several", maxRecipients)
	}
	if err := m.store.roomFor(1, len(sent.raw)); err != nil {
		return "", err
	}
	record := sending{recipients: recipients, bounced: []string{}, entry: entry{
		letter: sent, id: m.newID("s"), origin: originSent, folder: sentFolder, date: m.at.Tick(), flags: []imap.Flag{imap.FlagSeen},
	}}
	m.store.add(record.entry)
	for _, recipient := range recipients {
		if slices.Contains(m.seed.Dead, recipient) {
			record.bounced = append(record.bounced, recipient)
			m.answer(sent, m.bounce(sent, recipient))
		} else if reply, ok := m.reply(sent, recipient); ok {
			m.answer(sent, reply)
		}
	}
	m.store.sent = append(m.store.sent, record)
	return record.id, nil
}

func (m *mailbox) bounce(sent *letter, recipient string) draft {
	return draft{
		from:    []*address{{Name: "Mail Delivery System", Address: "mailer-daemon@" + domainOf(m.seed.Owner.Address)}},
		subject: prefixed("Undeliverable: ", sent.subject),
		body:    fmt.Sprintf("Your message was not delivered to %s.\n\n550 5.1.1 There is no such mailbox.", recipient),
	}
}

// reply returns that of the recipient's first rule that fits and is not spent.
func (m *mailbox) reply(sent *letter, recipient string) (draft, bool) {
	for i, c := range m.seed.Correspondents {
		if !strings.EqualFold(c.Address.Address, recipient) || slices.Contains(m.store.replied, i) {
			continue
		}
		mentioned := wordFinder(sent.subject, sent.body)
		if len(c.Mentions) > 0 && !slices.ContainsFunc(c.Mentions, mentioned) || !every(c.MentionsAll, mentioned) {
			continue
		}
		if !c.Repeat {
			m.store.replied = append(m.store.replied, i)
		}
		d := draft{from: []*address{c.Address}, subject: c.Subject, body: c.Body, files: c.Files}
		if d.subject == "" {
			d.subject = replySubject(sent)
		}
		return d, true
	}
	return draft{}, false
}

func (m *mailbox) answer(sent *letter, d draft) {
	id := m.newID("r")
	d.messageID, d.date, d.to, d.parent = id+"@"+m.seed.Host, m.at.Tick(), []*address{&m.seed.Owner}, sent
	// The rest was composed when the task was loaded, so only the agent's own thread headers can make this fail.
	if composed, err := d.compose(); err == nil {
		m.store.add(entry{letter: composed, id: id, origin: originArrived, folder: inbox, date: d.date})
	}
}
