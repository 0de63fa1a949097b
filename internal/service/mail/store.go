package mail

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/emersion/go-imap/v2"
)

// Bounds on what an agent can add.
const (
	maxMessageBytes = 25 << 20
	maxAddedBytes   = 64 << 20
	maxAdded        = 2000
	maxRecipients   = 100
	maxFolders      = 200
	maxFolderName   = 100
	maxFlags        = 20
	maxFlagName     = 64
)

const (
	inbox      = "INBOX"
	sentFolder = "Sent"
	trash      = "Trash"
	junk       = "Junk"
)

func standardFolders() []string { return []string{inbox, sentFolder, "Drafts", "Archive", junk, trash} }

// An origin is how a message came into the mailbox.
type origin string

const (
	originSeed    origin = "seed"
	originArrived origin = "arrived" // a reply, a bounce or a fault's change
	originStored  origin = "stored"  // appended or copied over IMAP
	originSent    origin = "sent"
)

// An entry is a message in a folder. A copy of it stays as it is, whatever becomes of the original.
type entry struct {
	*letter

	id     string
	origin origin
	folder string
	uid    imap.UID
	date   time.Time
	flags  []imap.Flag // replaced, never changed
}

func (e *entry) has(flag imap.Flag) bool {
	return slices.ContainsFunc(e.flags, sameFlag(flag))
}

func (e *entry) change(flag imap.Flag, set bool) {
	if !set {
		e.flags = slices.DeleteFunc(slices.Clone(e.flags), sameFlag(flag))
	} else if !e.has(flag) {
		e.flags = append(slices.Clip(e.flags), flag)
	}
}

func sameFlag(flag imap.Flag) func(imap.Flag) bool {
	return func(other imap.Flag) bool { return strings.EqualFold(string(flag), string(other)) }
}

// A sending is the record that the agent sent a message, which nothing removes.
type sending struct {
	entry

	recipients []string // of the envelope
	bounced    []string
}

// A store is all that a trial changes.
type store struct {
	folders []string
	entries []entry  // in order of uid
	lastUID imap.UID // one series for all folders, so that none is ever used again
	sent    []sending

	counters   map[string]int // of ids, by prefix
	replied    []int          // the correspondents who will not reply again
	changes    []int          // those that were made
	added      int
	addedBytes int
}

func newStore() store { return store{folders: standardFolders(), counters: map[string]int{}} }

func (s *store) put(e entry) imap.UID {
	s.lastUID++
	e.uid = s.lastUID
	s.entries = append(s.entries, e)
	return e.uid
}

// add is put for a message that counts towards the bounds.
func (s *store) add(e entry) imap.UID {
	s.added++
	s.addedBytes += len(e.raw)
	return s.put(e)
}

func (s *store) roomFor(messages, bytes int) error {
	if s.added+messages > maxAdded || s.addedBytes+bytes > maxAddedBytes {
		return fmt.Errorf("the mailbox is full: it takes %d new messages and %d MiB in all", maxAdded, maxAddedBytes>>20)
	}
	return nil
}

// find returns a pointer that holds until an entry is added or removed.
func (s *store) find(id string) (*entry, error) {
	id = strings.TrimSpace(id)
	if i := slices.IndexFunc(s.entries, func(e entry) bool { return strings.EqualFold(e.id, id) }); i >= 0 {
		return &s.entries[i], nil
	}
	return nil, fmt.Errorf("there is no message %q; search to find its id", id)
}

// withUID is find for IMAP. It returns nil if the message has left its folder.
func (s *store) withUID(uid imap.UID) *entry {
	if i, found := slices.BinarySearchFunc(s.entries, uid, func(e entry, uid imap.UID) int { return int(e.uid) - int(uid) }); found {
		return &s.entries[i]
	}
	return nil
}

func (s *store) in(folder string) (entries []entry) {
	for _, e := range s.entries {
		if e.folder == folder {
			entries = append(entries, e)
		}
	}
	return entries
}

// move puts messages at the end of a folder, and returns their new uids.
func (s *store) move(entries []entry, folder string) (uids imap.UIDSet) {
	moved := map[imap.UID]bool{}
	for _, e := range entries {
		if !moved[e.uid] {
			moved[e.uid], e.folder = true, folder
			uids.AddNum(s.put(e))
		}
	}
	s.entries = slices.DeleteFunc(s.entries, func(e entry) bool { return moved[e.uid] })
	return uids
}

// folder returns a folder's own spelling of its name.
func (s *store) folder(name string) (string, error) {
	if i := slices.IndexFunc(s.folders, func(own string) bool { return strings.EqualFold(own, strings.TrimSpace(name)) }); i >= 0 {
		return s.folders[i], nil
	}
	return "", fmt.Errorf("there is no folder %q; the folders are %s", name, strings.Join(s.folders, ", "))
}

// ensureFolder is folder for a valid name, which it creates if need be.
func (s *store) ensureFolder(name string) string {
	own, err := s.folder(name)
	if err != nil {
		own = strings.TrimSpace(name)
		s.folders = append(s.folders, own)
	}
	return own
}

// createFolder is ensureFolder for a name that the agent gave.
func (s *store) createFolder(name string) (string, error) {
	if err := validFolder(name); err != nil {
		return "", err
	}
	if _, err := s.folder(name); err != nil && len(s.folders) >= maxFolders {
		return "", fmt.Errorf("there are %d folders already; use one of them", len(s.folders))
	}
	return s.ensureFolder(name), nil
}

func validFolder(name string) error {
	if strings.TrimSpace(name) == "" || utf8.RuneCountInString(name) > maxFolderName ||
		strings.ContainsAny(name, "*%") || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%q cannot name a folder; use 1 to %d characters on one line, without * or %%", name, maxFolderName)
	}
	return nil
}
