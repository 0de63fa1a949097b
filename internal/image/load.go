package image

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/trialbox/trialbox/internal/sandbox/oci"
)

// Load stores the images in a `docker save` file or an OCI layout, so that their tags stand for them, and returns their names.
func (p *Provider) Load(ctx context.Context, file string) ([]oci.Name, error) {
	fsys, inFS, err := locate(file)
	if err != nil {
		return nil, err
	}
	images, err := p.load(ctx, fsys, inFS)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var names []oci.Name
	for _, image := range images {
		var own []oci.Name
		for _, written := range image.tags {
			if tag, err := name.NewTag(written); err == nil {
				own = append(own, p.nameOf(tag, Loaded))
			}
		}
		if own == nil {
			own = []oci.Name{{Key: image.digest, Label: path.Base(inFS), Source: Loaded}}
		}
		for _, record := range own {
			record.Digest = image.digest
			if err := p.Store.SetName(record); err != nil {
				return nil, err
			}
			names = append(names, record)
		}
	}
	return names, nil
}

// Import stores the one image of a `docker save` file or an OCI layout, and returns its digest. Its tags get no meaning.
// It reads nothing if the file has the name, size and time of one that it has seen.
func (p *Provider) Import(ctx context.Context, fsys fs.FS, file string) (digest string, err error) {
	if err := p.hold(ctx); err != nil {
		return "", err
	}
	info, err := fs.Stat(fsys, file)
	if err == nil && info.IsDir() {
		info, err = fs.Stat(fsys, path.Join(file, layoutIndex))
	}
	if err != nil || info.ModTime().IsZero() {
		return only(p.load(ctx, fsys, file))
	}
	key := fmt.Sprintf("%s file %s %d %d", p.Settings.platform(), file, info.Size(), info.ModTime().UnixNano())
	unlock, err := p.Store.Lock(ctx, key)
	if err != nil {
		return "", err
	}
	defer unlock()
	if digest, ok := p.Store.Lookup(key); ok {
		return digest, nil
	}
	if digest, err = only(p.load(ctx, fsys, file)); err != nil {
		return "", err
	}
	return digest, p.Store.SetName(oci.Name{Key: key, Label: path.Base(file), Digest: digest, Source: Loaded})
}

// IsLayout reports whether a folder is an OCI layout.
func IsLayout(fsys fs.FS, dir string) bool {
	_, err := fs.Stat(fsys, path.Join(dir, "oci-layout"))
	return err == nil
}

func (p *Provider) importPath(ctx context.Context, file string) (string, error) {
	fsys, inFS, err := locate(file)
	if err != nil {
		return "", err
	}
	digest, err := p.Import(ctx, fsys, inFS)
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	return digest, nil
}

// locate names a file from the root of its volume, so that it has one name wherever the command runs.
func locate(file string) (fsys fs.FS, inFS string, err error) {
	if _, err := os.Stat(file); err != nil {
		return nil, "", err
	}
	absolute, err := filepath.Abs(file)
	root := filepath.VolumeName(absolute) + string(filepath.Separator)
	return os.DirFS(root), path.Clean(filepath.ToSlash(strings.TrimPrefix(absolute, root))), err
}

func (p *Provider) load(ctx context.Context, fsys fs.FS, file string) ([]archived, error) {
	if err := p.hold(ctx); err != nil {
		return nil, err
	}
	opened, err := fsys.Open(file)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	p.say("Loading %s", path.Base(file))
	if info, err := opened.Stat(); err == nil && info.IsDir() {
		return p.storeArchive(ctx, p.readFolder(ctx, fsys, file))
	}
	a, err := p.readTar(ctx, opened)
	if err != nil {
		return nil, err
	}
	return p.storeArchive(ctx, a)
}

func only(images []archived, err error) (digest string, _ error) {
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(images, func(other archived) bool { return other.digest != images[0].digest }) {
		return "", fmt.Errorf("it holds %d images; save one alone, or use `trialbox images load` and name one by its tag", len(images))
	}
	return images[0].digest, nil
}
