package mail

import (
	"context"
	"net"
	"net/smtp"
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/service/servicetest"
)

// onLoopback starts a trial, and opens its ports on this machine's loopback so that no sandbox is needed.
func onLoopback(t *testing.T, faults string) (run *servicetest.Trial, box *mailbox, ports map[int]string) {
	t.Helper()
	kind := Kind()
	watched := kind
	watched.Start = func(ctx context.Context, data blob.Digest, at service.Place) (service.Service, error) {
		started, err := kind.Start(ctx, data, at)
		box, _ = started.(*mailbox)
		return started, err
	}
	run = servicetest.Bench{Services: service.Kinds{"mail": watched}, Checks: Checks()}.Start(t, servicetest.Files{"task.yaml": `
instruction: Work.
environment: {image: none}
services:
  mail:
    address: me@x.example
    messages: [{from: a@x.example, subject: One}, {from: b@x.example, subject: 第二, attachments: {name: a.txt, text: a}}, {from: c@x.example}]
    correspondents: {address: hidden@x.example, reply: Got it., repeat: true}
checks: [{mail: {count: 0}}]
` + faults})
	ports = map[int]string{}
	for _, endpoint := range box.Endpoints() {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		t.Cleanup(func() { listener.Close() })
		go endpoint.Serve(listener)
		ports[endpoint.Port] = listener.Addr().String()
	}
	return run, box, ports
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func logIn(t *testing.T, address string, options *imapclient.Options) *imapclient.Client {
	t.Helper()
	client := must(imapclient.DialInsecure(address, options))
	t.Cleanup(func() { client.Close() })
	if client.Login("me@x.example", "wrong").Wait() == nil {
		t.Error("a wrong password was accepted")
	}
	if err := client.Login("me@x.example", "mailbox-password").Wait(); err != nil {
		t.Fatal(err)
	}
	return client
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func deleted() *imap.StoreFlags {
	return &imap.StoreFlags{Op: imap.StoreFlagsAdd, Flags: []imap.Flag{imap.FlagDeleted}}
}

func TestSentIsWhatWasReallySent(t *testing.T) {
	_, box, ports := onLoopback(t, "faults: [{on: mail_send, fail: 1}]")
	raw := []byte("From: me@x.example\r\nTo: A@x.example, never@x.example\r\nSubject: =?utf-8?b?6aKE566X?=\r\n\r\nHi\r\n")
	send := func(password string, raw []byte) string {
		login := smtp.PlainAuth("", "me@x.example", password, "127.0.0.1")
		if err := smtp.SendMail(ports[submissionPort], login, "me@x.example", []string{"a@x.example", "Hidden@x.example"}, raw); err != nil {
			return err.Error()[:3]
		}
		return "sent"
	}
	const password = "mailbox-password"
	expect(t, "replies", []string{send("wrong", raw), send(password, []byte("no headers\r\n")), send(password, raw), send(password, raw)},
		[]string{"535", "554", "451", "sent"})

	client := logIn(t, ports[imapPort], nil)
	expect(t, "messages in Sent", must(client.Select("Sent", nil).Wait()).NumMessages, 1)
	must(client.Store(imap.SeqSetNum(1), deleted(), nil).Collect())
	expect(t, "expunged", must(client.Expunge().Collect()), []uint32{1})
	appending := client.Append("Sent", int64(len(raw)), nil)
	must(appending.Write(raw))
	appending.Close()
	must(appending.Wait())

	final := must(box.State(t.Context())).(state)
	if len(final.Sent) != 1 {
		t.Fatalf("sent is %+v", final.Sent)
	}
	sent := final.Sent[0]
	expect(t, "the sent mail", []any{sent.Subject, sent.Folder, sent.To, sent.Bcc}, []any{"预算", "", []string{"a@x.example"}, []string{"hidden@x.example"}})
	expect(t, "the others", places(final), []string{"m1 INBOX", "m2 INBOX", "m3 INBOX", "r1 INBOX", "c1 Sent"})
}

func places(s state) (all []string) {
	for _, each := range s.Messages {
		all = append(all, strings.Join(append([]string{each.ID, each.Folder}, each.Flags...), " "))
	}
	return all
}

func TestIMAPAndToolsShareTheMailbox(t *testing.T) {
	run, box, ports := onLoopback(t, "faults: [{on: mail_read, fail: 1}]")
	client := logIn(t, ports[imapPort], nil)
	must(client.Select("inbox", nil).Wait())
	whole := &imap.FetchOptions{Envelope: true, BodyStructure: &imap.FetchItemBodyStructure{}, BodySection: []*imap.FetchItemBodySection{{}}}
	if _, err := client.Fetch(imap.SeqSetNum(2), whole).Collect(); err == nil || !strings.Contains(err.Error(), "503") {
		t.Errorf("the first fetch gave %v, want the fault", err)
	}

	run.Call("mail_move", `{"ids": ["m1"], "folder": "Archive"}`)
	run.Call("mail_mark", `{"ids": ["m3"], "flagged": true}`)
	fetched := must(client.Fetch(imap.SeqSetNum(2), whole).Collect())[0]
	expect(t, "the message that keeps its number until the client is told", fetched.Envelope.Subject+" "+fetched.BodyStructure.MediaType(), "第二 multipart/mixed")
	if err := client.Noop().Wait(); err != nil {
		t.Fatal(err)
	}
	flagged := &imap.SearchCriteria{Flag: []imap.Flag{imap.FlagFlagged}}
	expect(t, "flagged", must(client.Search(flagged, nil).Wait()).AllSeqNums(), []uint32{2})
	expect(t, "unseen", *must(client.Status("INBOX", &imap.StatusOptions{NumUnseen: true}).Wait()).NumUnseen, 1)

	if err := client.Create("项目", nil).Wait(); err != nil {
		t.Fatal(err)
	}
	must(client.Copy(imap.SeqSetNum(1), "Trash").Wait())
	must(client.Move(imap.UIDSet{{Start: 99}}, "项目").Wait()) // 99:* has the last message
	if err := client.Rename("项目", "Done", nil).Wait(); err != nil {
		t.Fatal(err)
	}
	if client.Delete("Sent").Wait() == nil {
		t.Error("Sent was deleted")
	}
	must(client.Select("Archive", &imap.SelectOptions{ReadOnly: true}).Wait())
	if _, err := client.Store(imap.SeqSetNum(1), deleted(), nil).Collect(); err == nil {
		t.Error("a read-only folder was changed")
	}
	expect(t, "messages", places(must(box.State(t.Context())).(state)), []string{"m2 INBOX", "m1 Archive", "c1 Trash", "m3 Done flagged"})
}

func TestAnIdleClientHearsOfAReply(t *testing.T) {
	run, _, ports := onLoopback(t, "")
	counts := make(chan uint32, 1)
	client := logIn(t, ports[imapPort], &imapclient.Options{UnilateralDataHandler: &imapclient.UnilateralDataHandler{
		Mailbox: func(data *imapclient.UnilateralDataMailbox) { counts <- *data.NumMessages },
	}})
	must(client.Select("INBOX", nil).Wait())
	defer must(client.Idle()).Close()
	run.Call("mail_send", `{"to": ["hidden@x.example"], "body": "Hi"}`)
	expect(t, "messages", <-counts, 4)
}

func TestTheMailboxFills(t *testing.T) {
	_, box, _ := onLoopback(t, "")
	sent := must(parseLetter([]byte("Subject: a\r\n\r\n")))
	for range maxAdded {
		must(box.send(sent, []string{"a@x.example"}))
	}
	if _, err := box.send(sent, []string{"a@x.example"}); err == nil {
		t.Error("a full mailbox took another message")
	}
}

func FuzzComposedTextStaysInItsField(f *testing.F) {
	f.Add("三月预算", "--=_mixed--\n", "数据.bin")
	f.Add("=?utf-8?q?a=0D=0ABcc:_b@x.example?=", "\r\nBcc: b@x.example", `a"; b="c`)
	f.Add(strings.Repeat("a", maxSubject), "", strings.Repeat("长", maxFileName))
	f.Fuzz(func(t *testing.T, subject, body, name string) {
		to := []*address{{Name: subject, Address: "a@x.example"}}
		composed, err := draft{messageID: "a@x.example", to: to, subject: subject, body: body, files: []attachment{{Name: name, Data: []byte(body)}}}.compose()
		if err != nil {
			return
		}
		if !slices.Equal(bare(composed.to, composed.cc, composed.bcc), bare(to)) || len(composed.files) != 1 || string(composed.files[0].Data) != body {
			t.Errorf("it became %s", composed.raw)
		}
	})
}

func FuzzParseLetter(f *testing.F) {
	f.Add("Subject: a\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\nContent-Type: text/html\r\n\r\n<p>a\r\n--b--\r\n")
	f.Add(strings.Repeat("Content-Type: message/rfc822\r\n\r\n", 2*maxDepth))
	f.Fuzz(func(t *testing.T, raw string) {
		if read, err := parseLetter([]byte(raw)); err == nil && (strings.ContainsAny(read.subject, "\r\n") || len(read.files) > maxParts) {
			t.Errorf("it became %+v", read)
		}
	})
}
