package mail

import (
	"bytes"
	"cmp"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/yamlfile"
)

var (
	validID = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)
	lineEnd = regexp.MustCompile(`\r*\n`)

	// What mail programs save before the first header: a byte-order mark, empty lines, or an mbox separator.
	beforeHeaders = regexp.MustCompile(`^\x{feff}?\s*(From [^\n]*\n)?`)
)

// loadMessages reads the seed's messages and the changes', which share one series of ids.
func (l *loader) loadMessages(list *yamlfile.Node) {
	lists := [][]*yamlfile.Node{l.messageNodes(list)}
	for _, written := range l.Changes {
		var change changeSettings
		if node := l.Inline(written); node != nil {
			l.Decode(node, "a change to "+l.Name, &change)
		}
		lists = append(lists, l.messageNodes(change.Messages))
	}
	l.named = map[string]bool{}
	for _, node := range slices.Concat(lists...) {
		if id, ok := node.Find("id").Text(); ok {
			l.named[id] = true
		}
	}
	l.seed.Messages = l.messages(lists[0], l.Start)
	slices.SortStableFunc(l.seed.Messages, func(a, b seedMessage) int { return a.Date.Compare(b.Date) })
	for _, nodes := range lists[1:] {
		l.seed.Changes = append(l.seed.Changes, l.messages(nodes, time.Time{}))
	}
}

func (l *loader) messageNodes(list *yamlfile.Node) []*yamlfile.Node {
	if name, _ := list.Text(); strings.EqualFold(path.Ext(name), ".eml") {
		return items(list)
	}
	return items(l.Inline(list))
}

func (l *loader) messages(nodes []*yamlfile.Node, undated time.Time) (messages []seedMessage) {
	for _, node := range nodes {
		var given messageSettings
		decoded := l.Decode(node, "a message", &given)
		each := seedMessage{ID: l.id(node, given.ID), Folder: cmp.Or(given.Folder, inbox), Seen: given.Seen, Flagged: given.Flagged}
		if !decoded {
			continue
		}
		refuse(at(node, "folder"), validFolder(each.Folder))
		if given.Date != "" {
			var err error
			each.Date, _, err = service.ParseTime(given.Date, l.Start.Location())
			refuse(at(node, "date"), err)
		}
		var read *letter
		if given.EML == "" {
			read = l.written(node, given.Written, each)
		} else if read = l.saved(node, given); read != nil && each.Date.IsZero() {
			each.Date, _ = read.header.Date() // without a valid one it is undated
		}
		if read != nil {
			l.letters[each.ID], each.Raw, each.Date = read, read.raw, cmp.Or(each.Date, undated)
			messages = append(messages, each)
		}
	}
	return messages
}

// id takes the given id, or else the first of m1, m2 and so on that is free.
func (l *loader) id(node *yamlfile.Node, given string) string {
	id := given
	for id == "" || given == "" && l.named[id] {
		l.serial++
		id = "m" + strconv.Itoa(l.serial)
	}
	if _, taken := l.letters[id]; taken {
		at(node, "id").Refuse("another message has the id %q; change one of the two", id)
	} else if !validID.MatchString(id) {
		at(node, "id").Refuse("%q cannot be an id; use at most 40 of a to z, 0 to 9, - and _", id)
		return "invalid"
	}
	l.letters[id] = nil
	return id
}

// written returns nil after a mistake.
func (l *loader) written(node *yamlfile.Node, given writtenSettings, each seedMessage) *letter {
	owner := []*address{&l.seed.Owner}
	d := draft{
		messageID: each.ID + "@" + l.seed.Host, date: cmp.Or(each.Date, l.Start), from: owner,
		to: addresses(at(node, "to"), given.To...), cc: addresses(at(node, "cc"), given.Cc...), replyTo: addresses(at(node, "reply_to"), given.ReplyTo...),
		subject: given.Subject, body: given.Body, html: given.HTML, files: l.attachments(given.Attachments),
	}
	if given.From != "" {
		d.from = []*address{oneAddress(at(node, "from"), given.From)}
	} else if len(given.To) == 0 {
		node.Refuse("a message lacks both from and to; add from or, if the owner wrote it, to")
	}
	if len(given.To) == 0 {
		d.to = owner
	}
	if given.InReplyTo != "" {
		var known bool
		if d.parent, known = l.letters[given.InReplyTo]; !known || given.InReplyTo == each.ID {
			at(node, "in_reply_to").Refuse("no earlier message has the id %q; give the id of one that is written above this", given.InReplyTo)
		}
	}
	composed, err := d.compose()
	refuse(node, err)
	return composed
}

// saved reads an .eml file, and returns nil after a mistake.
func (l *loader) saved(node *yamlfile.Node, given messageSettings) *letter {
	if !reflect.ValueOf(given.Written).IsZero() {
		node.Refuse("an .eml file is the whole message; beside eml, give only id, date, folder, seen and flagged")
	}
	file, ok := l.File(at(node, "eml"), given.EML)
	if !ok {
		return nil
	}
	raw := lineEnd.ReplaceAll(bytes.TrimPrefix(file.Data, beforeHeaders.Find(file.Data)), []byte("\r\n"))
	read, err := parseLetter(raw)
	switch {
	case err != nil:
		file.Refuse(0, "cannot be read as mail, as %v; save it again as an .eml file", err)
	case len(read.from) == 0:
		file.Refuse(0, "has no From header; save it again as an .eml file")
	}
	return read
}
