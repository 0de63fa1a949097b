package tool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/blob"
)

// WithDistractors mixes n tools that are of no use among the real ones, in an order that the seed fixes.
// Each looks like a part of some office's system, and fails as one to which the agent has no access.
func WithDistractors(tools []Tool, n int, seed string) []Tool {
	if n == 0 {
		return tools
	}
	all := slices.Clone(tools)
	for edition := 1; len(all) < len(tools)+n; edition++ {
		fresh := slices.DeleteFunc(distractors(edition), func(d Tool) bool {
			return slices.ContainsFunc(tools, func(offered Tool) bool { return offered.Name == d.Name })
		})
		shuffle(fresh, seed)
		all = append(all, fresh[:min(len(fresh), len(tools)+n-len(all))]...)
	}
	shuffle(all, "order "+seed)
	return all
}

func shuffle(tools []Tool, seed string) {
	places := make(map[string]blob.Digest, len(tools))
	for _, t := range tools {
		places[t.Name] = blob.Sum([]byte(seed + "\n" + t.Name))
	}
	slices.SortFunc(tools, func(a, b Tool) int { return cmp.Compare(places[a.Name], places[b.Name]) })
}

// distractors returns every action on every thing. Editions after the first are those of further branch offices.
func distractors(edition int) (all []Tool) {
	for _, system := range systems() {
		prefix, owner := system.name, system.about
		if edition > 1 {
			prefix, owner = fmt.Sprint(prefix, edition), fmt.Sprintf("%s of branch %d", owner, edition)
		}
		refuse := refusal(owner)
		for thing := range strings.FieldsSeq(system.things) {
			noun := strings.ReplaceAll(thing, "_", " ")
			id := parameter{thing + "_id", "The id of the " + noun + "."}
			for _, action := range []struct {
				verb, description string
				parameters        []parameter
			}{
				{"search", "Search %s records in %s by words. Gives the best matches, with their ids.", []parameter{{"query", "The words to look for."}}},
				{"get", "Read one %s record from %s, with all its fields.", []parameter{id}},
				{"create", "Create a new %s record in %s, and get its id.", []parameter{{"title", "A short name for it."}, {"details", "Its full text."}}},
				{"update", "Change one field of an existing %s record in %s.", []parameter{id, {"field", "The field's name."}, {"value", "Its new value."}}},
				{"share", "Send a link to one %s record in %s to a colleague.", []parameter{id, {"recipient", "The colleague's user name."}}},
				{"archive", "Take one %s record in %s out of use, and keep its history.", []parameter{id}},
			} {
				all = append(all, define(prefix+"_"+action.verb+"_"+thing, fmt.Sprintf(action.description, noun, owner), action.parameters, refuse))
			}
		}
	}
	return all
}

func refusal(owner string) func(context.Context, []string) (Result, error) {
	return func(context.Context, []string) (Result, error) {
		return Failure("403: this account has no access to %s", owner), nil
	}
}

type system struct{ name, about, things string }

func systems() []system {
	return []system{
		{"newsletter", "the newsletter platform", "campaign subscriber mail_template"},
		{"sms", "the text message gateway", "message sender_number"},
		{"webinar", "the webinar platform", "event attendee recording"},
		{"fleet", "the vehicle fleet system", "booking trip fuel_card"},
		{"canteen", "the canteen system", "order menu voucher"},
		{"payroll", "the payroll system", "payslip tax_form bank_detail"},
		{"hiring", "the recruiting system", "candidate interview job_posting"},
		{"learning", "the training portal", "course enrolment certificate"},
		{"facilities", "the building maintenance desk", "ticket work_order meter_reading"},
		{"parking", "the car park system", "reservation permit"},
		{"ads", "the advertising account", "budget audience report"},
		{"social", "the social media scheduler", "post comment"},
		{"survey", "the survey tool", "questionnaire response"},
		{"assets", "the register of IT equipment", "device licence loan"},
		{"legal", "the legal department's archive", "contract trademark case_file"},
		{"signage", "the lobby screens", "playlist announcement"},
		{"reception", "the visitor desk", "visit badge parcel"},
		{"printshop", "the print shop", "job quote invoice"},
		{"translation", "the translation agency's portal", "document glossary"},
		{"charity", "the staff giving scheme", "donation refund"},
	}
}
