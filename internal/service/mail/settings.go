package mail

import (
	"encoding/json"
	"time"

	"github.com/trialbox/trialbox/internal/yamlfile"
)

type settings struct {
	Address        string         `json:"address" jsonschema:"The address of the mailbox's owner, for whom the agent works."`
	Name           string         `json:"name,omitempty" jsonschema:"The owner's name."`
	Password       string         `json:"password,omitempty" jsonschema:"The password for SMTP and IMAP. The default is mailbox-password."`
	Folders        []string       `json:"folders,omitempty" jsonschema:"Folders beside INBOX, Sent, Drafts, Archive, Junk, Trash and those that messages name."`
	Messages       *yamlfile.Node `json:"messages,omitempty" jsonschema:"What is in the mailbox: a list, or a YAML file of one. Each is an .eml file's name, or has any of id, from, to, cc, reply_to, subject, date, body, html, attachments, in_reply_to, folder, seen, flagged and eml."`
	Contacts       *yamlfile.Node `json:"contacts,omitempty" jsonschema:"The directory: a list, or a YAML file of one. Each has name and address, and may have role, phone and notes."`
	Correspondents *yamlfile.Node `json:"correspondents,omitempty" jsonschema:"Who replies: a list, or a YAML file of one. Each has address and reply, and may have mentions, mentions_all and repeat."`
	Dead           []string       `json:"dead,omitempty" jsonschema:"Addresses from which mail bounces."`
}

type changeSettings struct {
	Messages *yamlfile.Node `json:"messages" form:"list"`
}

type messageSettings struct {
	EML     string `json:"eml,omitempty" form:"text"`
	ID      string `json:"id,omitempty"`
	Date    string `json:"date,omitempty"`
	Folder  string `json:"folder,omitempty"`
	Seen    bool   `json:"seen,omitempty"`
	Flagged bool   `json:"flagged,omitempty"`

	Written writtenSettings `json:",inline"`
}

// writtenSettings are the fields of a message that an .eml file takes the place of.
type writtenSettings struct {
	From        string         `json:"from,omitempty"`
	To          []string       `json:"to,omitempty"`
	Cc          []string       `json:"cc,omitempty"`
	ReplyTo     []string       `json:"reply_to,omitempty"`
	Subject     string         `json:"subject,omitempty"`
	Body        string         `json:"body,omitempty"`
	HTML        string         `json:"html,omitempty"`
	Attachments *yamlfile.Node `json:"attachments,omitempty"`
	InReplyTo   string         `json:"in_reply_to,omitempty"`
}

type attachmentSettings struct {
	File string  `json:"file,omitempty" form:"text"`
	Name string  `json:"name,omitempty"`
	Text *string `json:"text,omitempty"`
	Type string  `json:"type,omitempty"`
}

type correspondentSettings struct {
	Address     string   `json:"address"`
	Mentions    []string `json:"mentions,omitempty"`
	MentionsAll []string `json:"mentions_all,omitempty"`
	Repeat      bool     `json:"repeat,omitempty"`
	Reply       struct {
		Subject     string         `json:"subject,omitempty"`
		Body        string         `json:"body" form:"text"`
		Attachments *yamlfile.Node `json:"attachments,omitempty"`
	} `json:"reply"`
}

type contact struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	Role    string `json:"role,omitempty"`
	Phone   string `json:"phone,omitempty"`
	Notes   string `json:"notes,omitempty"`
}

// A seed is a service's data, which the trials of a task share.
type seed struct {
	Owner          address         `json:"owner"`
	Host           string          `json:"host"`
	Password       string          `json:"password"`
	Folders        []string        `json:"folders,omitempty"`
	Messages       []seedMessage   `json:"messages,omitempty"` // oldest first
	Changes        [][]seedMessage `json:"changes,omitempty"`
	Contacts       []contact       `json:"contacts,omitempty"`
	Correspondents []correspondent `json:"correspondents,omitempty"`
	Dead           []string        `json:"dead,omitempty"`

	ids         map[string]bool
	byMessageID map[string]string // to the id
}

type seedMessage struct {
	ID      string    `json:"id"`
	Folder  string    `json:"folder"`
	Date    time.Time `json:"date,omitzero"` // zero for the time of its delivery
	Seen    bool      `json:"seen,omitempty"`
	Flagged bool      `json:"flagged,omitempty"`
	Raw     []byte    `json:"raw"`

	letter *letter
}

type correspondent struct {
	Address     *address     `json:"address"`
	Mentions    []string     `json:"mentions,omitempty"`
	MentionsAll []string     `json:"mentions_all,omitempty"`
	Repeat      bool         `json:"repeat,omitempty"`
	Subject     string       `json:"subject,omitempty"`
	Body        string       `json:"body"`
	Files       []attachment `json:"files,omitempty"`
}

// UnmarshalJSON also parses the messages, so that it is done once for all trials.
func (s *seed) UnmarshalJSON(data []byte) (err error) {
	type fields seed
	if err := json.Unmarshal(data, (*fields)(s)); err != nil {
		return err
	}
	s.ids, s.byMessageID = map[string]bool{}, map[string]string{}
	for _, messages := range append([][]seedMessage{s.Messages}, s.Changes...) {
		for i := range messages {
			each := &messages[i]
			if each.letter, err = parseLetter(each.Raw); err != nil {
				return err
			}
			s.ids[each.ID], s.byMessageID[each.letter.messageID] = true, each.ID
		}
	}
	return nil
}
