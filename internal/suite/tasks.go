package suite

import (
	"cmp"
	"context"
	"path"

	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/yamlfile"
)

type suite struct {
	name     string
	folder   string
	defaults draft
	inline   []*yamlfile.Node
	broken   bool // what its defaults were meant to supply is unknown
}

// A draft is a task as written, or a suite's defaults, with the nodes to place mistakes at.
type draft struct {
	inlineTask
	checks        []writtenCheck
	folder        string // of its own file
	own, defaults *yamlfile.Node
}

// find returns the node that sets a field, or nil.
func (d *draft) find(path ...string) *yamlfile.Node {
	return cmp.Or(d.own.Find(path...), d.defaults.Find(path...))
}

// draft returns a task that says nothing yet.
func (s *suite) draft(own *yamlfile.Node) *draft {
	d := s.defaults
	d.own, d.defaults, d.folder = own, s.defaults.own, s.folder
	return &d
}

func (r *reader) readYAML(name string) *yamlfile.Node {
	return yamlfile.Read(r.fsys, name, r.show(name), &r.mistakes)
}

func (r *reader) readSuite(f folder) *suite {
	name, _ := r.only(f, suitePart)
	fields := suiteFields{Name: path.Base(f.name)}
	root := r.readYAML(name)
	ok := root != nil && r.format.Decode(root, "a suite", &fields)
	s := &suite{name: fields.Name, folder: f.name, inline: fields.Tasks, broken: !ok}
	if fields.Defaults != nil {
		s.defaults.own = fields.Defaults
		s.broken = !r.format.Decode(fields.Defaults, "defaults", &s.defaults.taskFields) || s.broken
		r.readOwnParts(&s.defaults)
	}
	return s
}

func (r *reader) readInlineTasks(ctx context.Context, s *suite) {
	for _, node := range s.inline {
		if ctx.Err() != nil {
			return
		}
		d := s.draft(node)
		r.format.Decode(node, "a task", &d.inlineTask)
		r.add(s, d, nil, nil)
	}
}

func (r *reader) readTaskFolder(f folder, s *suite) {
	name, ok := r.only(f, taskPart)
	if !ok {
		return
	}
	files, hidden := r.listFiles(f, filesPart), r.listFiles(f, hiddenPart)
	d := s.draft(r.readYAML(name))
	d.ID, d.folder = path.Base(f.name), f.name
	if err := validName(d.ID); err != nil {
		r.mistakes.Refuse(r.show(f.name), "a task's id is its folder's name, and %v", err)
	}
	if d.own != nil {
		r.format.Decode(d.own, "a task", &d.taskFields)
		r.add(s, d, files, hidden)
	}
}

// readOwnParts does what follows decoding for the fields that the draft itself sets,
// so that the defaults are read once however many tasks take them.
func (r *reader) readOwnParts(d *draft) {
	if node := d.own.Find("solution"); node != nil {
		vetSolution(node)
	}
	if d.own.Find("checks") != nil {
		d.checks = make([]writtenCheck, len(d.Checks))
		for i, node := range d.Checks {
			d.checks[i] = r.checks.read(node)
		}
	}
}

func (r *reader) add(s *suite, d *draft, files, hidden task.Files) {
	r.readOwnParts(d)
	t := task.Task{
		Key:         task.Key{Suite: s.name, ID: d.ID},
		Instruction: d.Instruction,
		Tags:        d.Tags,
		Environment: d.Environment,
		Files:       files,
		Limits:      d.Limits,
		Solution:    d.Solution,
		Artifacts:   d.Artifacts,
		Counterpart: d.Counterpart,
		Host:        d.Host,
		Hidden:      hidden,
		Scoring:     d.Scoring,
		Grading:     d.Grading,
	}
	if d.own.Find("host") != nil {
		t.Dir = d.folder
	} else if t.Host != nil {
		t.Dir = s.folder
	}
	for _, c := range d.checks {
		t.Checks = append(t.Checks, c.Check)
	}
	if !s.broken && d.own.IsMapping() {
		r.vetCompleteness(d)
	}
	r.vetEnvironment(d, files)
	r.vetScripts(d, hidden)

	at := cmp.Or(d.own.Find("id"), d.own)
	if first, taken := r.ids[t.Key]; !taken {
		r.ids[t.Key] = at.Place()
	} else if t.ID != "" {
		at.Refuse("the id %q is already taken by the task at %s; rename one of the two", t.ID, first)
	}
	r.tasks = append(r.tasks, t.WithDefaults())
}
