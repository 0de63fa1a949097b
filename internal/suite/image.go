package suite

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/image"
	"github.com/trialbox/trialbox/internal/image/dockerfile"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/yamlfile"
)

// An imageFile is what a path in image: leads to, read once however many tasks name it.
type imageFile struct {
	problem string

	digest string // of an archive

	context image.Context
	build   *task.Build // complete once the contexts are stored
	node    *yamlfile.Node
}

func validImage(written string) error {
	switch {
	case ownImage(written) != "":
		return nil
	case path.IsAbs(written) || strings.Contains(written, `\`):
		return fmt.Errorf("%q is not a relative path; start from this file's folder with ./, and put / between names", written)
	case image.IsPath(written):
		return nil
	case image.IsDigest(written):
		if _, err := v1.NewHash(written); err != nil {
			return fmt.Errorf("%q is not a whole digest; copy it from `trialbox images --json`", written)
		}
		return nil
	}
	return validRegistryImage(written)
}

func validRegistryImage(written string) error {
	if isArchiveName(written) && !strings.Contains(written, ":") {
		return fmt.Errorf("%q would be asked of a registry; for a file, write ./%[1]s", written)
	}
	return image.ValidReference(written)
}

// ownImage returns host or none, if that is what was written in any letter case.
func ownImage(written string) string {
	if lower := strings.ToLower(written); lower == sandbox.HostImage || lower == task.NoImage {
		return lower
	}
	return ""
}

// readImage turns a path in the draft's image into a build or a digest.
func (r *reader) readImage(s *suite, d *draft) {
	env, dir := &d.Environment, s.folder
	if d.own.Find("environment", "image") != nil {
		dir = d.folder
	}
	switch name := path.Join(dir, env.Image); {
	case ownImage(env.Image) != "":
		env.Image = ownImage(env.Image)
	case validImage(env.Image) != nil: // it is unset, or refused already
	case image.IsPath(env.Image):
		if r.images[name] == nil {
			r.images[name] = r.readImageFile(s, name, d.find("environment", "image"))
		}
		switch file := r.images[name]; {
		case file.problem != "":
			r.refuseField(d, file.problem, "environment", "image")
		case file.digest != "":
			env.Image = file.digest
		default:
			env.Build = file.build
		}
	}
}

func isArchiveName(name string) bool {
	return slices.ContainsFunc([]string{".tar", ".tar.gz", ".tgz"}, func(ending string) bool { return strings.HasSuffix(strings.ToLower(name), ending) })
}

func (r *reader) readImageFile(s *suite, name string, node *yamlfile.Node) *imageFile {
	info, err := fs.Stat(r.fsys, name)
	if err != nil {
		return &imageFile{problem: r.show(name) + " is missing or unreadable; name a Dockerfile, a folder with one, a `docker save` file or an OCI layout"}
	}
	if image.IsLayout(r.fsys, name) || !info.IsDir() && isArchiveName(name) {
		digest, err := r.importImage(name)
		if err != nil {
			return &imageFile{problem: fmt.Sprintf("%s: %v", r.show(name), err)}
		}
		return &imageFile{digest: digest}
	}
	if info.IsDir() {
		name = path.Join(name, "Dockerfile")
	}
	c := image.Context{FS: r.fsys, Dir: path.Dir(name), Dockerfile: name, Omit: func(entry string) bool { return r.isSecret(s, entry) }}
	for dir := c.Dir; dir != "."; dir = path.Dir(dir) {
		if r.isHiddenFolder(dir) {
			return &imageFile{problem: "the Dockerfile is in hidden/, which the agent's image must not have; move it out"}
		}
	}
	text, err := c.Text()
	if err != nil {
		return &imageFile{problem: fmt.Sprintf("%s cannot be read as a Dockerfile; an archive's name ends in .tar, .tar.gz or .tgz", r.show(name))}
	}
	if err := dockerfile.Check(text); err != nil {
		r.refuseDockerfile(name, err)
	}
	return &imageFile{context: c, build: &task.Build{}, node: node}
}

// refuseDockerfile records each line of an error at the line of the file that it starts with.
func (r *reader) refuseDockerfile(name string, err error) {
	for mistake := range strings.SplitSeq(err.Error(), "\n") {
		var line int
		if _, err := fmt.Sscanf(mistake, "Dockerfile:%d:", &line); err == nil {
			_, mistake, _ = strings.Cut(mistake, " ")
		}
		r.mistakes.RefuseLine(r.show(name), line, "%s", mistake)
	}
}

// isSecret reports whether an entry of a build context may hold checks or answers, as a repository's history and a store do.
// Another task's folder is left out whole, so that a change in it does not change every task.
func (r *reader) isSecret(s *suite, name string) bool {
	base := path.Base(name)
	return partOf(base) == suitePart || partOf(base) == taskPart || slices.Contains([]string{".git", ".trialbox", ".DS_Store"}, base) ||
		slices.ContainsFunc(s.sheets, func(source sheetSource) bool { return source.File == name }) ||
		r.isHiddenFolder(name) || r.peek(name).has(taskPart)
}

// isHiddenFolder reports whether a name is the hidden/ of a task, or could be that of its twin.
func (r *reader) isHiddenFolder(name string) bool {
	parent := path.Dir(name)
	return partOf(path.Base(name)) == hiddenPart &&
		(r.peek(parent).has(taskPart) || validLanguage(path.Base(parent)) == nil && r.peek(path.Dir(parent)).has(taskPart))
}

func (r *reader) storeContexts(ctx context.Context, blobs blob.Store) error {
	for _, file := range r.images {
		if file.build == nil {
			continue
		}
		build, err := file.context.Read(ctx, blobs)
		if err != nil {
			return fmt.Errorf("%s: %w", file.node.Place(), err)
		}
		*file.build = *build
	}
	return nil
}
