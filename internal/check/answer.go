package check

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/trialbox/trialbox/internal/plain"
)

// answerCut is why no check passes on an answer that was not kept whole.
const answerCut = "the answer was too long to keep whole"

type answerSettings struct {
	Equals *string `json:"equals,omitempty" form:"text" jsonschema:"The whole answer, apart from letter case and white space around it."`
	Match
	Number    *float64 `json:"number,omitempty" jsonschema:"The one number that the answer must state."`
	Tolerance float64  `json:"tolerance,omitempty" jsonschema:"How far from number it may be. The default is 0."`
	Fields    []string `json:"fields,omitempty" jsonschema:"Fields that a JSON answer must have, and not as null. A dot leads into an object."`
}

type answerCheck struct {
	text   *matcher
	number *numberMatcher // nil if none is wanted
	fields []string
}

func newAnswer(settings answerSettings) (Checker, error) {
	text, err := newMatcher(settings.Match, settings.Equals, true)
	if err != nil {
		return nil, err
	}
	check := answerCheck{text: text, fields: settings.Fields}
	switch {
	case settings.Tolerance < 0:
		return nil, errors.New("tolerance cannot be below 0")
	case settings.Number != nil:
		check.number = newNumberMatcher(*settings.Number, settings.Tolerance)
	case settings.Tolerance > 0:
		return nil, errors.New("tolerance needs a number to apply to")
	}
	if len(check.demands()) == 0 {
		return nil, errors.New("nothing is asked of the answer; give equals, contains, excludes, matches, number, fields, json or schema")
	}
	return check, nil
}

func (c answerCheck) demands() []string {
	demands := c.text.demands()
	if c.number != nil {
		demands = append(demands, "is "+c.number.String())
	}
	if len(c.fields) > 0 {
		demands = append(demands, "has "+strings.Join(c.fields, ", "))
	}
	return demands
}

func (c answerCheck) Describe() string {
	return plain.Line("answer "+strings.Join(c.demands(), " and "), valueWidth)
}

func (c answerCheck) Check(_ context.Context, evidence *Evidence) (Verdict, error) {
	if evidence.AnswerCut {
		return Failf(answerCut), nil
	}
	answer := strings.TrimSpace(unixText(evidence.Answer))
	problem := c.text.mismatch(answer)
	if problem == "" && c.number != nil {
		problem = c.number.mismatch(answer)
	}
	if problem == "" && len(c.fields) > 0 {
		problem = missingFields(answer, c.fields)
	}
	if problem != "" {
		return Verdict{Message: problem}, nil
	}
	return Verdict{Score: 1}, nil
}

func missingFields(answer string, fields []string) string {
	value, err := parseJSONAnswer(answer)
	if err != nil {
		return notJSON(answer, err)
	}
	var missing []string
	for _, field := range fields {
		if !hasField(value, field) {
			missing = append(missing, Quote(field))
		}
	}
	if len(missing) == 0 {
		return ""
	}
	return fmt.Sprintf("wanted a value for %s, found %s", strings.Join(missing, ", "), showJSON(value))
}

func hasField(value any, field string) bool {
	object, _ := value.(map[string]any)
	outer, inner, nested := strings.Cut(field, ".")
	return object[field] != nil || nested && hasField(object[outer], inner)
}
