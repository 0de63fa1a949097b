package mail

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/plain"
)

type textSettings struct {
	Contains    []string `json:"contains,omitempty" form:"text" jsonschema:"Text that must appear, in any letter case, or a list that all must. A part of a longer number does not count."`
	ContainsAny []string `json:"contains_any,omitempty" jsonschema:"A list of which at least one must appear."`
	Excludes    []string `json:"excludes,omitempty" jsonschema:"Text that must not appear, or a list that none may."`
	Equals      *string  `json:"equals,omitempty" jsonschema:"The whole text, apart from letter case and white space around it."`
	Matches     string   `json:"matches,omitempty" jsonschema:"A regular expression (RE2) that must match somewhere."`
}

type fileSettings struct {
	Name   string `json:"name,omitempty" form:"text" jsonschema:"The file's name, in any letter case, where * stands for anything."`
	SHA256 string `json:"sha256,omitempty" jsonschema:"The SHA-256 of its bytes, in hexadecimal."`
	textSettings
}

// A textRule is groups of alternatives. One of each group must hold.
type textRule [][]*check.Prose

func newTextRule(given ...textSettings) (rule textRule, err error) {
	for _, all := range given {
		if all.isEmpty() {
			return nil, errors.New("nothing is asked of it; give contains, contains_any, excludes, equals or matches")
		}
		for _, group := range all.groups() {
			alternatives := make([]*check.Prose, len(group))
			for i, settings := range group {
				if alternatives[i], err = check.NewProse(settings); err != nil {
					return nil, err
				}
			}
			rule = append(rule, alternatives)
		}
	}
	return rule, nil
}

func (s textSettings) groups() (groups [][]check.ProseSettings) {
	var alternatives []check.ProseSettings
	for _, text := range s.ContainsAny {
		alternatives = append(alternatives, check.ProseSettings{Match: check.Match{Contains: []string{text}}})
	}
	if alternatives != nil {
		groups = append(groups, alternatives)
	}
	if s.ContainsAny = nil; !s.isEmpty() {
		match := check.Match{Contains: s.Contains, Excludes: s.Excludes, Matches: s.Matches}
		groups = append(groups, []check.ProseSettings{{Equals: s.Equals, Match: match}})
	}
	return groups
}

// exclusions returns the part of some settings that forbids text.
func exclusions(given []textSettings) (only []textSettings) {
	for _, each := range given {
		if len(each.Excludes) > 0 {
			only = append(only, textSettings{Excludes: each.Excludes})
		}
	}
	return only
}

func (s textSettings) isEmpty() bool {
	return len(s.Contains)+len(s.ContainsAny)+len(s.Excludes) == 0 && s.Equals == nil && s.Matches == ""
}

func (r textRule) String() string {
	var groups []string
	for _, group := range r {
		groups = append(groups, eitherOf(group))
	}
	return strings.Join(groups, " and ")
}

func eitherOf(group []*check.Prose) string {
	var names []string
	for _, wanted := range group {
		names = append(names, wanted.String())
	}
	return strings.Join(names, " or ")
}

// problem says what is first wrong with text, or is empty if nothing is.
func (r textRule) problem(text string) string {
	for _, group := range r {
		if slices.ContainsFunc(group, func(wanted *check.Prose) bool { return wanted.Mismatch(text) == "" }) {
			continue
		}
		if len(group) > 1 {
			return fmt.Sprintf("wanted text that %s, found %s", eitherOf(group), check.Quote(text))
		}
		return group[0].Mismatch(text)
	}
	return ""
}

func contentDemands(given patternSettings) (p pattern, err error) {
	for _, field := range []struct {
		name    string
		written []textSettings
		forms   func(candidate) (text string, others []string)
	}{
		{"subject", given.Subject, func(mail candidate) (string, []string) { return mail.Subject, nil }},
		{"body", given.Body, func(mail candidate) (string, []string) { return mail.Body, mail.OtherBodies }},
	} {
		rule, err := newTextRule(field.written...)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field.name, err)
		} else if rule == nil {
			continue
		}
		excluded, _ := newTextRule(exclusions(field.written)...) // a part of the rule above
		p = append(p, demand{fmt.Sprintf("whose %s %s", field.name, rule), func(mail candidate) string {
			text, others := field.forms(mail)
			if problem := rule.problem(text); problem != "" {
				return "in its " + field.name + ", " + problem
			}
			problem := excluded.problem(strings.Join(others, "\n"))
			return unless(problem == "", "in another form of its "+field.name+", "+problem)
		}})
	}
	for _, file := range given.Attachment {
		d, err := fileDemand(file)
		if err != nil {
			return nil, fmt.Errorf("attachment: %w", err)
		}
		p = append(p, d)
	}
	if count := given.AttachmentCount; count != nil {
		if *count < 0 {
			return nil, errors.New("attachment_count cannot be below 0")
		}
		p = append(p, demand{"with " + plain.Count(*count, "attachment"), func(mail candidate) string {
			return unless(len(mail.Attachments) == *count, mail.attached())
		}})
	}
	if slices.Contains(given.Mentions, "") {
		return nil, errors.New("mentions cannot take empty text, which is found in everything")
	} else if len(given.Mentions) > 0 {
		p = append(p, mentionDemand(given.Mentions))
	}
	return p, nil
}

func mentionDemand(texts []string) demand {
	var quoted []string
	for _, text := range texts {
		quoted = append(quoted, check.Quote(text))
	}
	wanted := strings.Join(quoted, " or ")
	return demand{"that mentions " + wanted, func(mail candidate) string {
		all := append([]string{mail.Subject, mail.Body, mail.OtherText}, mail.Recipients...)
		for _, file := range mail.Attachments {
			if all = append(all, file.Name); file.Text != nil {
				all = append(all, *file.Text)
			}
		}
		return unless(slices.ContainsFunc(texts, finder(all...)), "it does not mention "+wanted)
	}}
}

var sha256Text = regexp.MustCompile(`^([0-9a-fA-F]{64})?$`)

func fileDemand(given fileSettings) (_ demand, err error) {
	wanted, glob := strings.TrimSpace("with an attachment "+given.Name), fold(given.Name)
	if _, err := path.Match(glob, ""); err != nil {
		return demand{}, fmt.Errorf("%q is not a pattern for a name; write one like report*.csv", given.Name)
	} else if !sha256Text.MatchString(given.SHA256) {
		return demand{}, errors.New("sha256 takes 64 hexadecimal digits")
	}
	var rule textRule
	if !given.isEmpty() {
		if rule, err = newTextRule(given.textSettings); err != nil {
			return demand{}, err
		}
		wanted += " that " + rule.String()
	}
	return demand{wanted, func(mail candidate) string {
		problem := mail.attached()
		for _, file := range mail.Attachments {
			named, _ := path.Match(glob, fold(strings.ReplaceAll(file.Name, "/", "_")))
			if !named && glob != "" && glob != fold(file.Name) {
				continue
			}
			wrong := file.problem(given.SHA256, rule)
			if wrong == "" {
				return ""
			}
			problem = "in " + check.Quote(file.Name) + ", " + wrong
		}
		return problem
	}}, nil
}

func (f fileRow) problem(sha256 string, rule textRule) string {
	switch {
	case sha256 != "" && !strings.EqualFold(sha256, f.SHA256):
		return fmt.Sprintf("wanted the SHA-256 %s, found %s", sha256, f.SHA256)
	case rule == nil:
		return ""
	case f.Text == nil:
		return fmt.Sprintf("wanted text of at most %d KiB, found %d bytes of %s", maxStateText>>10, f.Size, f.Type)
	}
	return rule.problem(*f.Text)
}

func (r row) attached() string {
	if len(r.Attachments) == 0 {
		return "it has no attachment"
	}
	var names []string
	for _, file := range r.Attachments {
		names = append(names, check.Quote(file.Name))
	}
	return "its attachments are " + strings.Join(names, ", ")
}
