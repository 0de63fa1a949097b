package benchmark

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/task"
)

// StoreFiles stores a file, or a folder with all below it, to appear at target. With no target, a folder gives only its content.
// Of a file's mode it keeps only whether it can be run, so that digests do not depend on a umask.
func StoreFiles(ctx context.Context, blobs blob.Store, fsys fs.FS, name, target string) (files task.Files, err error) {
	err = fs.WalkDir(fsys, name, func(found string, entry fs.DirEntry, err error) error {
		below := found
		if name != "." {
			below = strings.TrimPrefix(found, name)
		}
		at := path.Join(target, strings.TrimPrefix(below, "/"), ".")
		if err != nil || at == "." {
			return err
		}
		file, err := storeFile(ctx, blobs, fsys, found, entry)
		file.Path = at
		files = append(files, file)
		return err
	})
	return files, err
}

func storeFile(ctx context.Context, blobs blob.Store, fsys fs.FS, name string, entry fs.DirEntry) (file task.File, err error) {
	info, err := entry.Info()
	switch {
	case err != nil:
		return file, err
	case ctx.Err() != nil:
		return file, context.Cause(ctx)
	case info.IsDir():
		file.Mode = fs.ModeDir | 0o755
		return file, nil
	case info.Mode()&fs.ModeSymlink != 0:
		file.Mode = fs.ModeSymlink | 0o777
		file.Link, err = fs.ReadLink(fsys, name)
		return file, err
	case !info.Mode().IsRegular():
		return file, fmt.Errorf("%s is neither a file, a folder nor a link; remove it", name)
	}
	if file.Mode = 0o644; info.Mode()&0o100 != 0 {
		file.Mode = 0o755
	}
	content, err := fsys.Open(name)
	if err != nil {
		return file, err
	}
	defer content.Close()
	file.Digest, file.Size, err = blobs.Put(ctx, content)
	return file, err
}
