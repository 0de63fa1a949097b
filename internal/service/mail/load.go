package mail

import (
	"cmp"
	"mime"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/yamlfile"
)

type loader struct {
	*service.Source

	seed    *seed
	named   map[string]bool    // the ids that the task gives
	letters map[string]*letter // by id, those read so far; nil after a mistake
	serial  int
}

func load(src *service.Source, node *yamlfile.Node, given settings) seed {
	l := loader{Source: src, seed: &seed{Password: cmp.Or(given.Password, "mailbox-password"), Folders: given.Folders}, letters: map[string]*letter{}}
	owner := oneAddress(at(node, "address"), given.Address)
	l.seed.Owner = address{Name: cmp.Or(given.Name, owner.Name), Address: strings.ToLower(owner.Address)}
	l.seed.Host = strings.ReplaceAll(src.Name, "_", "-") + "." + domainOf(l.seed.Owner.Address)
	l.seed.Dead = bare(addresses(at(node, "dead"), given.Dead...))
	refuse(at(node, "password"), validField("the password", given.Password, 100))
	for _, name := range given.Folders {
		refuse(at(node, "folders"), validFolder(name))
	}
	l.loadMessages(given.Messages)
	for _, item := range items(l.Inline(given.Contacts)) {
		var each contact
		if l.Decode(item, "a contact", &each) {
			each.Address = oneAddress(at(item, "address"), each.Address).Address
			l.seed.Contacts = append(l.seed.Contacts, each)
		}
	}
	for _, item := range items(l.Inline(given.Correspondents)) {
		l.loadCorrespondent(item)
	}
	return *l.seed
}

func (l *loader) loadCorrespondent(node *yamlfile.Node) {
	var given correspondentSettings
	if !l.Decode(node, "a correspondent", &given) {
		return
	}
	each := correspondent{
		Address: oneAddress(at(node, "address"), given.Address), Mentions: given.Mentions, MentionsAll: given.MentionsAll, Repeat: given.Repeat,
		Subject: given.Reply.Subject, Body: given.Reply.Body, Files: l.attachments(given.Reply.Attachments),
	}
	if slices.Contains(l.seed.Dead, strings.ToLower(each.Address.Address)) {
		at(node, "address").Refuse("%s is dead, so it cannot reply; remove it from one of the two", each.Address.Address)
	}
	if slices.Contains(slices.Concat(each.Mentions, each.MentionsAll), "") {
		node.Refuse("mentions and mentions_all cannot take empty text, which is found in everything; remove it")
	}
	_, err := draft{messageID: "reply@" + l.seed.Host, subject: each.Subject, body: each.Body, files: each.Files}.compose()
	refuse(at(node, "reply"), err)
	l.seed.Correspondents = append(l.seed.Correspondents, each)
}

func (l *loader) attachments(list *yamlfile.Node) (files []attachment) {
	for _, node := range items(list) {
		var given attachmentSettings
		if !l.Decode(node, "an attachment", &given) {
			continue
		}
		file := attachment{Name: given.Name}
		switch {
		case given.File != "" && given.Text == nil:
			file.Name, file.Data = cmp.Or(given.Name, path.Base(given.File)), l.fileData(node, given.File)
		case given.File == "" && given.Text != nil && given.Name != "":
			file.Data = []byte(*given.Text)
		default:
			node.Refuse("an attachment is a file, or a name with its text; give one of the two")
		}
		file.Type = cmp.Or(given.Type, typeOf(file.Name))
		if !strings.Contains(file.Type, "/") || mime.FormatMediaType(file.Type, nil) == "" {
			at(node, "type").Refuse("%q is not a media type; write one like text/csv", file.Type)
		}
		files = append(files, file)
	}
	return files
}

// fileData returns a file's own bytes, with the task's values if it is text.
func (l *loader) fileData(node *yamlfile.Node, name string) []byte {
	file, ok := l.File(node, name)
	if !ok || !strings.HasPrefix(typeOf(name), "text/") || !utf8.Valid(file.Data) {
		return file.Data
	}
	return []byte(l.Fill(string(file.Data), nil, func(line int, problem string) { file.Refuse(line, "%s", problem) }))
}

// items returns what a list holds, where one item may stand for the list, and nothing for an empty one.
func items(list *yamlfile.Node) []*yamlfile.Node {
	if _, single := list.Text(); list == nil || list.IsMapping() && (single || len(list.Scalars()) == 0) {
		return nil
	}
	return list.Elements()
}

// at returns a field's node or, if it was not written, its parent.
func at(node *yamlfile.Node, field string) *yamlfile.Node { return cmp.Or(node.Find(field), node) }

func refuse(node *yamlfile.Node, err error) {
	if err != nil {
		node.Refuse("%v", err)
	}
}

func addresses(node *yamlfile.Node, written ...string) []*address {
	parsed, err := parseAddresses(written...)
	refuse(node, err)
	return parsed
}

// oneAddress returns a stand-in after a mistake, so that no others follow from it.
func oneAddress(node *yamlfile.Node, written string) *address {
	parsed, err := parseAddresses(written)
	if refuse(node, err); len(parsed) == 1 {
		return parsed[0]
	} else if err == nil {
		node.Refuse("this takes one mail address; write it like ana@example.com")
	}
	return &address{Address: "unknown@example.invalid"}
}
