package mail

import (
	"context"
	"encoding/json"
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

// A textRule holds text to answer checks, so that the same words match in the same way. One of each group must pass.
type textRule [][]check.Checker

func newTextRule(answers check.Kind, given ...textSettings) (rule textRule, err error) {
	for _, all := range given {
		var alternatives []textSettings
		for _, text := range all.ContainsAny {
			alternatives = append(alternatives, textSettings{Contains: []string{text}})
		}
		groups := [][]textSettings{alternatives}
		if all.ContainsAny = nil; !all.isEmpty() {
			groups = append(groups, []textSettings{all})
		} else if alternatives == nil {
			return nil, errors.New("nothing is asked of it; give contains, contains_any, excludes, equals or matches")
		}
		for _, group := range groups {
			var checkers []check.Checker
			for _, each := range group {
				encoded, _ := json.Marshal(each) // text always encodes
				checker, err := answers.New(encoded)
				if err != nil {
					return nil, err
				}
				checkers = append(checkers, checker)
			}
			if checkers != nil {
				rule = append(rule, checkers)
			}
		}
	}
	return rule, nil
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

func eitherOf(group []check.Checker) string {
	var names []string
	for _, checker := range group {
		names = append(names, strings.TrimPrefix(checker.Describe(), "answer "))
	}
	return strings.Join(names, " or ")
}

// problem says what is first wrong with text, or is empty if nothing is.
func (r textRule) problem(ctx context.Context, text string) string {
	for _, group := range r {
		var verdict check.Verdict
		if slices.ContainsFunc(group, func(checker check.Checker) bool {
			verdict, _ = checker.Check(ctx, &check.Evidence{Answer: text}) // it needs nothing that could be missing
			return verdict.Score == 1
		}) {
			continue
		}
		if len(group) > 1 {
			return fmt.Sprintf("wanted text that %s, found %s", eitherOf(group), check.Quote(text))
		}
		return verdict.Message
	}
	return ""
}

func contentDemands(given patternSettings, answers check.Kind) (p pattern, err error) {
	for _, field := range []struct {
		name    string
		written []textSettings
		text    func(candidate) string
	}{
		{"subject", given.Subject, func(mail candidate) string { return mail.Subject }},
		{"body", given.Body, func(mail candidate) string { return mail.Body }},
	} {
		rule, err := newTextRule(answers, field.written...)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field.name, err)
		} else if rule == nil {
			continue
		}
		p = append(p, demand{fmt.Sprintf("whose %s %s", field.name, rule), func(ctx context.Context, mail candidate) string {
			problem := rule.problem(ctx, field.text(mail))
			return unless(problem == "", "in its "+field.name+", "+problem)
		}})
	}
	for _, file := range given.Attachment {
		d, err := fileDemand(file, answers)
		if err != nil {
			return nil, fmt.Errorf("attachment: %w", err)
		}
		p = append(p, d)
	}
	if count := given.AttachmentCount; count != nil {
		if *count < 0 {
			return nil, errors.New("attachment_count cannot be below 0")
		}
		p = append(p, demand{"with " + plain.Count(*count, "attachment"), func(_ context.Context, mail candidate) string {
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
	return demand{"that mentions " + wanted, func(_ context.Context, mail candidate) string {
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

func fileDemand(given fileSettings, answers check.Kind) (_ demand, err error) {
	wanted, glob := strings.TrimSpace("with an attachment "+given.Name), fold(given.Name)
	if _, err := path.Match(glob, ""); err != nil {
		return demand{}, fmt.Errorf("%q is not a pattern for a name; write one like report*.csv", given.Name)
	} else if !sha256Text.MatchString(given.SHA256) {
		return demand{}, errors.New("sha256 takes 64 hexadecimal digits")
	}
	var rule textRule
	if !given.isEmpty() {
		if rule, err = newTextRule(answers, given.textSettings); err != nil {
			return demand{}, err
		}
		wanted += " that " + rule.String()
	}
	return demand{wanted, func(ctx context.Context, mail candidate) string {
		problem := mail.attached()
		for _, file := range mail.Attachments {
			named, _ := path.Match(glob, fold(strings.ReplaceAll(file.Name, "/", "_")))
			if !named && glob != "" && glob != fold(file.Name) {
				continue
			}
			wrong := file.problem(ctx, given.SHA256, rule)
			if wrong == "" {
				return ""
			}
			problem = "in " + check.Quote(file.Name) + ", " + wrong
		}
		return problem
	}}, nil
}

func (f fileRow) problem(ctx context.Context, sha256 string, rule textRule) string {
	switch {
	case sha256 != "" && !strings.EqualFold(sha256, f.SHA256):
		return fmt.Sprintf("wanted the SHA-256 %s, found %s", sha256, f.SHA256)
	case rule == nil:
		return ""
	case f.Text == nil:
		return fmt.Sprintf("wanted text of at most %d KiB, found %d bytes of %s", maxStateText>>10, f.Size, f.Type)
	}
	return rule.problem(ctx, *f.Text)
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
