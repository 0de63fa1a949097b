package native

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/trialbox/trialbox/internal/sandbox/native/wire"
)

const cachePrefix = "native-"

// A cache is the folder of unpacked layers for one mapping of ids. Only the keeper can write or remove their files.
type cache struct {
	dir    string
	keeper *keeperProcess
}

// openCache makes the folder private, because layers hold setuid programs.
func (b *Backend) openCache(k *keeperProcess) (*cache, error) {
	dir, err := filepath.Abs(filepath.Join(b.options.Images.Dir, cachePrefix+k.ids))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, "layers"), 0o700); err != nil {
		return nil, err
	}
	var stat syscall.Stat_t
	if err := syscall.Lstat(dir, &stat); err != nil || int(stat.Uid) != os.Geteuid() || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		return nil, fmt.Errorf("%s is not a folder of this user's; remove it", dir)
	}
	if stat.Mode&0o077 != 0 {
		err = os.Chmod(dir, 0o700)
	}
	return &cache{resolve(dir), k}, err
}

func (c *cache) path(name string) string { return filepath.Join(c.dir, "layers", name) }

// unpack returns the folders of layers as the keeper sees them, topmost first, and makes those that are missing.
func (c *cache) unpack(ctx context.Context, layers []layer) (lower []string, err error) {
	for _, l := range layers {
		if !exists(c.path(l.name)) {
			if err := c.unpackOnce(ctx, l, lower); err != nil {
				return nil, fmt.Errorf("unpack layer %.19s: %w", l.diffID, err)
			}
		}
		lower = slices.Insert(lower, 0, staged(c.path(l.name)))
	}
	return lower, nil
}

func (c *cache) unpackOnce(ctx context.Context, l layer, lower []string) error {
	turn, err := waitForLock(ctx, c.path(l.name+lockSuffix), unix.LOCK_EX)
	if err != nil {
		return err
	}
	defer turn.Close()
	if exists(c.path(l.name)) {
		return nil
	}
	archive, err := l.open()
	if err != nil {
		return err
	}
	defer archive.Close()
	theirs, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	copied := make(chan error, 1)
	go func() {
		defer ours.Close()
		_, err := io.Copy(ours, archive)
		copied <- err
	}()
	job := wire.Job{Unpack: &wire.Unpack{DiffID: l.diffID, Dir: staged(c.path(l.name)), Lower: lower}}
	err = c.ask(ctx, job, int(theirs.Fd()))
	_, _ = theirs.Close(), ours.Close()
	if copyErr := <-copied; copyErr != nil && !errors.Is(copyErr, unix.EPIPE) && !errors.Is(copyErr, os.ErrClosed) {
		return copyErr
	}
	return err
}

// ask has the keeper do a job, which takes as long as the disk does.
func (c *cache) ask(ctx context.Context, job wire.Job, fds ...int) error {
	conn, err := c.keeper.control.Dial(fds...)
	if err != nil {
		return lost(err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	job.Cache = staged(c.dir)
	var reply wire.Reply
	if err = conn.Send(job); err == nil {
		err = conn.Receive(&reply)
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return lost(err)
	case reply.Err != "":
		return errors.New(reply.Err)
	}
	return nil
}

// Prune removes the unpacked layers that none of the stored images in keep needs, and what killed runs left behind.
// It refuses while a sandbox of any process is running on an image. What other users or modes unpacked stays.
func (b *Backend) Prune(ctx context.Context, keep []string) error {
	if b.options.Images == nil {
		return nil
	}
	if caches, _ := os.ReadDir(b.options.Images.Dir); !slices.ContainsFunc(caches, isCache) {
		return nil // even where no sandbox can start
	}
	k, err := b.runningKeeper(ctx)
	if err != nil {
		return explain(ctx, err)
	}
	c, err := b.openCache(k)
	if err != nil {
		return err
	}
	unused, err := tryLock(c.useLock(), unix.LOCK_EX)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return errors.New("sandboxes are running on unpacked images; prune when they have ended")
	} else if err != nil {
		return err
	}
	defer unused.Close()
	needed := map[string]bool{}
	for _, digest := range keep {
		layers, _ := layersOf(b.options.Images, digest) // an image that cannot start needs none
		for _, l := range layers {
			needed[l.name] = true
		}
	}
	entries, err := os.ReadDir(c.path(""))
	if err != nil {
		return err
	}
	var job wire.Job
	for _, entry := range entries {
		if !needed[entry.Name()] {
			job.Discard = append(job.Discard, staged(c.path(entry.Name())))
		}
	}
	return c.ask(ctx, job)
}

// useLock names the file that is locked by each sandbox on an image, together, and by a prune, alone.
func (c *cache) useLock() string { return filepath.Join(c.dir, "use"+lockSuffix) }

func isCache(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), cachePrefix) }

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
