package docker

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/client"

	"github.com/trialbox/trialbox/internal/sandbox"
)

func badMount(target string, err error) error {
	return fmt.Errorf("cannot mount on %s: %w", target, err)
}

// mount plans each folder as a read-only volume, which is filled once, and each file as a copy.
func (b *Backend) mount(ctx context.Context, e *engine, p *plan, mounts []sandbox.Mount) error {
	for _, m := range mounts {
		if err := b.mountOne(ctx, e, p, m.Source, path.Clean(m.Target)); err != nil {
			return badMount(m.Target, err)
		}
	}
	return nil
}

func (b *Backend) mountOne(ctx context.Context, e *engine, p *plan, source, target string) error {
	if !path.IsAbs(target) || target == "/" {
		return errors.New("the target must be an absolute path below /")
	}
	source, err := filepath.EvalSymlinks(source)
	if err != nil {
		return err
	}
	if info, err := os.Stat(source); err != nil || !info.IsDir() {
		p.files = append(p.files, sandbox.Mount{Source: source, Target: target})
		return err
	}
	key, err := fingerprint(source)
	if err != nil {
		return err
	}
	volume, err := b.copies.get(ctx, key, func() (string, error) { return b.copy(ctx, e, p.Config.Image, source) })
	p.mounts = append(p.mounts, target)
	p.addVolume(mount.Mount{Source: volume, Target: target, ReadOnly: true, VolumeOptions: &mount.VolumeOptions{NoCopy: true}})
	return err
}

func (p *plan) addVolume(m mount.Mount) {
	m.Type = mount.TypeVolume
	p.HostConfig.Mounts = append(p.HostConfig.Mounts, m)
}

// fingerprint changes when a folder does.
func fingerprint(dir string) (string, error) {
	hash := sha256.New()
	err := filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		if err == nil {
			fmt.Fprintln(hash, name, info.Mode(), info.Size(), info.ModTime().UnixNano())
		}
		return err
	})
	return string(hash.Sum(nil)), err
}

// copy returns a new volume with a folder's files. The container that fills it runs until the backend is closed,
// so that no other run takes the volume for a dead one's.
func (b *Backend) copy(ctx context.Context, e *engine, image, dir string) (string, error) {
	const target = "/.trialbox-copy"
	volume := "trialbox-" + b.run + "-" + strings.ToLower(rand.Text()[:8])
	b.mu.Lock()
	b.volumes = append(b.volumes, volume)
	b.mu.Unlock()
	if _, err := e.VolumeCreate(ctx, client.VolumeCreateOptions{Name: volume, Labels: b.labels()}); err != nil {
		return "", err
	}
	p := b.plan(image)
	p.addVolume(mount.Mount{Source: volume, Target: target})
	holder, err := b.launch(ctx, e, p)
	if err != nil {
		return "", err
	}
	if err := holder.Put(ctx, hostFiles(dir, target)); err != nil {
		return "", errors.Join(err, holder.Close())
	}
	return volume, nil
}

// hostFiles emits a file or folder of this machine's as root's, with no devices and no setuid bits.
func hostFiles(source, target string) func(sandbox.FileFunc) error {
	return func(emit sandbox.FileFunc) error {
		return filepath.Walk(source, func(name string, info fs.FileInfo, err error) error {
			if err != nil {
				return err
			}
			below, _ := filepath.Rel(source, name)
			file := sandbox.File{
				Path: path.Join(target, filepath.ToSlash(below)),
				Mode: info.Mode() & (fs.ModeType | fs.ModePerm), Size: info.Size(), ModTime: info.ModTime(),
			}
			return emitHostFile(emit, name, file)
		})
	}
}

func emitHostFile(emit sandbox.FileFunc, name string, file sandbox.File) (err error) {
	switch file.Mode.Type() {
	case fs.ModeDir:
		return emit(file, nil)
	case fs.ModeSymlink:
		if file.Link, err = os.Readlink(name); err != nil {
			return err
		}
		return emit(file, nil)
	case 0:
		content, err := os.Open(name)
		if err != nil {
			return err
		}
		defer content.Close()
		return emit(file, content)
	}
	return nil
}
