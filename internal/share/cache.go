package share

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// contentDir is the folder of a cache entry that holds the suite's own. It names the suite of a lone task.
const contentDir = "shared"

// A Cache is a folder of unpacked suites, which several processes may share. Each appears whole or not at all.
type Cache struct {
	Dir     string
	Environ []string                         // for git
	Say     func(format string, args ...any) // takes a line of progress
}

// A Copy is a shared suite on this machine.
type Copy struct {
	Root   string // nothing outside it belongs to the suite
	Path   string // what the address names
	Images string // where a pack's OCI layout would be
}

// Get returns the copy of a suite, and calls its host only if there is none yet.
func (c Cache) Get(ctx context.Context, a Address) (_ Copy, err error) {
	id := strings.ToLower(a.pin)
	switch {
	case a.File != "":
		id, err = sumFile(a.File)
	case a.git && !isHex(id, 40, 64):
		err = c.refuseUnpinned(ctx, a)
	}
	if err != nil {
		return Copy{}, err
	}
	// A repository is part of the key, since only it vouches for having the commit.
	key := sha256.Sum256([]byte(a.remote + "\n" + a.name + "\n" + id))
	entry := filepath.Join(c.Dir, hex.EncodeToString(key[:16]))
	if !exists(entry) {
		if err := c.fill(ctx, a, entry); err != nil {
			return Copy{}, fmt.Errorf("%s: %w", cmp.Or(a.File, a.remote), cmp.Or(context.Cause(ctx), err))
		}
	}
	return a.within(entry)
}

func (c Cache) fill(ctx context.Context, a Address, entry string) error {
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(c.Dir, "partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	made, fetched := filepath.Join(scratch, "entry"), filepath.Join(scratch, "fetched")
	err = unpackInto(ctx, filepath.Join(made, contentDir, a.name), func(u *unpacker) error {
		if a.File != "" {
			return u.archive(a.File)
		}
		c.Say("Fetching %s", a.remote)
		if a.git {
			return c.export(ctx, a, fetched, u)
		}
		if err := download(ctx, a, fetched); err != nil {
			return err
		}
		return u.archive(fetched)
	})
	if err != nil {
		return err
	}
	if err := os.Rename(made, entry); err != nil && !exists(entry) { // or another process was first
		return err
	}
	return nil
}

// within finds the suite in a cache entry. An archive that holds one folder stands for that folder.
func (a Address) within(entry string) (Copy, error) {
	top := filepath.Join(entry, contentDir, a.name)
	entries, err := os.ReadDir(top)
	if err != nil {
		return Copy{}, err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") })
	bases := []string{top}
	if !a.git && len(entries) == 1 && entries[0].IsDir() {
		bases = []string{filepath.Join(top, entries[0].Name()), top}
	}
	for _, base := range bases {
		if path := filepath.Join(base, filepath.FromSlash(a.folder)); exists(path) {
			return Copy{Root: entry, Path: path, Images: filepath.Join(top, imagesDir)}, nil
		}
	}
	return Copy{}, fmt.Errorf("%s has no %s; after the #, name a folder or file in it", cmp.Or(a.File, a.remote), a.folder)
}

func download(ctx context.Context, a Address, to string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.remote, nil)
	if err != nil {
		return err
	}
	const patience = time.Minute
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true, TLSHandshakeTimeout: patience, ResponseHeaderTimeout: patience}
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("the server answered %s; check the address", response.Status)
	case response.ContentLength > maxBytes:
		return errTooLarge
	}
	file, err := os.Create(to)
	if err != nil {
		return err
	}
	sum, err := sumOf(io.TeeReader(io.LimitReader(response.Body, maxBytes), file))
	if err := cmp.Or(err, file.Close()); err != nil {
		return err
	}
	if sum != a.pin {
		return fmt.Errorf("its sha256 is %s, not the one in the address; ask its publisher which is right", sum)
	}
	return nil
}

func sumFile(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return sumOf(file)
}

func sumOf(r io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, r)
	return hex.EncodeToString(hash.Sum(nil)), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
