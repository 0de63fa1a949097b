package mail

import (
	"bytes"
	"errors"
	"fmt"
	"mime"
	"path"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/emersion/go-message"
	gomail "github.com/emersion/go-message/mail"
)

// Bounds on header fields, in characters.
const (
	maxSubject  = 500
	maxFileName = 200
)

// A draft is a message before it is MIME.
type draft struct {
	messageID   string
	date        time.Time
	from        []*address
	to, cc, bcc []*address
	replyTo     []*address
	subject     string
	body, html  string
	files       []attachment
	parent      *letter // what it replies to, or nil
}

// compose writes the same bytes for the same draft.
func (d draft) compose() (*letter, error) {
	if err := validField("the subject", d.subject, maxSubject); err != nil {
		return nil, err
	}
	content, err := d.content()
	if err != nil {
		return nil, err
	}
	header := gomail.Header{Header: content.header}
	header.SetMessageID(d.messageID)
	if d.parent != nil && d.parent.messageID != "" {
		thread, _ := d.parent.header.MsgIDList("References") // a malformed one only shortens the thread
		header.SetMsgIDList("References", append(thread, d.parent.messageID))
		header.SetMsgIDList("In-Reply-To", []string{d.parent.messageID})
	}
	header.SetDate(d.date)
	header.SetSubject(d.subject)
	header.SetAddressList("Reply-To", d.replyTo)
	header.SetAddressList("Bcc", d.bcc)
	header.SetAddressList("Cc", d.cc)
	header.SetAddressList("To", d.to)
	header.SetAddressList("From", d.from)

	var raw bytes.Buffer
	if err := content.write(message.CreateWriter(&raw, header.Header)); err != nil {
		return nil, err
	}
	if raw.Len() > maxMessageBytes {
		return nil, errTooLarge()
	}
	return parseLetter(raw.Bytes())
}

func errTooLarge() error {
	return fmt.Errorf("the message is larger than %d MiB once encoded; attach less", maxMessageBytes>>20)
}

func (d draft) content() (part, error) {
	body := textPart("text/plain", d.body)
	if d.html != "" && d.body == "" {
		body = textPart("text/html", d.html)
	} else if d.html != "" {
		body = multipart("alternative", body, textPart("text/html", d.html))
	}
	if len(d.files) == 0 {
		return body, nil
	}
	parts := []part{body}
	for _, file := range d.files {
		if err := validField("an attachment's name", file.Name, maxFileName); err != nil {
			return part{}, err
		}
		parts = append(parts, filePart(file))
	}
	return multipart("mixed", parts...), nil
}

// validField keeps text from ending its header field and starting another.
func validField(what, text string, limit int) error {
	if strings.ContainsFunc(text, unicode.IsControl) || utf8.RuneCountInString(text) > limit {
		return fmt.Errorf("%s must be one line of at most %d characters, with no tab or other control character", what, limit)
	}
	return nil
}

// A part has data, or parts of its own.
type part struct {
	header message.Header
	data   []byte
	parts  []part
}

func textPart(mediaType, text string) part {
	p := part{data: []byte(text)}
	p.header.Set("Content-Transfer-Encoding", "quoted-printable")
	p.header.SetContentType(mediaType, map[string]string{"charset": "utf-8"})
	return p
}

func filePart(file attachment) part {
	p := part{data: file.Data}
	p.header.Set("Content-Transfer-Encoding", "base64")
	p.header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	switch mediaType := mime.FormatMediaType(file.Type, nil); {
	case mediaType == "" || strings.HasPrefix(mediaType, "message/") || strings.HasPrefix(mediaType, "multipart/"):
		p.header.SetContentType(binaryType, nil) // those two may not be in base64
	case strings.HasPrefix(mediaType, "text/") && utf8.Valid(file.Data):
		p.header.SetContentType(mediaType, map[string]string{"charset": "utf-8"})
	default:
		p.header.SetContentType(mediaType, nil)
	}
	return p
}

// multipart has a fixed boundary, which is safe as neither base64 nor quoted-printable can write "=_".
func multipart(subtype string, parts ...part) part {
	p := part{parts: parts}
	p.header.SetContentType("multipart/"+subtype, map[string]string{"boundary": "=_" + subtype})
	return p
}

func (p part) write(w *message.Writer, err error) error {
	if err != nil {
		return err
	}
	for _, inner := range p.parts {
		if err := inner.write(w.CreatePart(inner.header)); err != nil {
			return err
		}
	}
	if p.parts == nil {
		_, err = w.Write(p.data)
	}
	return errors.Join(err, w.Close())
}

const binaryType = "application/octet-stream"

// typeOf has a table of its own, as package mime's differs from one machine to the next.
func typeOf(name string) string {
	switch extension := strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")); extension {
	case "txt", "log":
		return "text/plain"
	case "csv", "html", "xml":
		return "text/" + extension
	case "md":
		return "text/markdown"
	case "ics":
		return "text/calendar"
	case "json", "yaml", "pdf", "zip":
		return "application/" + extension
	case "png", "gif", "jpeg", "webp":
		return "image/" + extension
	case "jpg":
		return "image/jpeg"
	case "xlsx":
		return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	case "docx":
		return "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
	}
	return binaryType
}

var (
	replyPrefix        = regexp.MustCompile(`(?i)^re\s*[:：]\s*`)
	chineseReplyPrefix = regexp.MustCompile(`^(回复|答复|回覆|答覆)\s*[:：]`)
)

// prefixed returns the subject of an answer to a message, which is always a valid one.
func prefixed(prefix, subject string) string {
	runes := []rune(prefix + strings.Join(strings.FieldsFunc(subject, unicode.IsControl), " "))
	return string(runes[:min(len(runes), maxSubject)])
}

func replySubject(parent *letter) string {
	if chineseReplyPrefix.MatchString(parent.subject) {
		return prefixed("", parent.subject)
	}
	return prefixed("Re: ", replyPrefix.ReplaceAllString(parent.subject, ""))
}
