package yamlfile

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// A Format decodes files into Go types and gives the schema of those files. It is not safe for concurrent use.
//
// A struct's fields go by their json tags, and are required unless tagged omitempty or omitzero.
// A struct that is embedded, or tagged `json:",inline"`, is flattened. A jsonschema tag describes its field.
// A field tagged `form:"text"`, `form:"list"` or `form:"text,list"` takes a scalar or a list written in place of its struct.
// One tagged `form:"optional"` is not required, and one tagged `form:"-"` is no part of the file.
type Format struct {
	Rules map[reflect.Type]Rules // by the struct that declares the fields

	fields map[reflect.Type][]field
}

// Rules maps the name of a field, or [AnyField], to its rule.
type Rules map[string]Rule

// AnyField stands for each field that has no rule of its own.
const AnyField = "*"

// A Rule narrows what a field takes. That of a list or a map holds for each of its values.
type Rule struct {
	OneOf    []string
	Positive bool    // a number must be above 0
	AtMost   float64 // unless 0, the greatest number
	Prose    bool    // text may well have a # in it, so a comment may be its lost end

	// These return the problem and its remedy. Schemas do not know of them.
	Text func(string) error
	Key  func(string) error
}

type field struct {
	name        string
	index       []int
	typ         reflect.Type
	required    bool
	form        string
	description string
	rule        Rule
}

func (f *Format) fieldsOf(t reflect.Type) []field {
	if fields, ok := f.fields[t]; ok {
		return fields
	}
	var fields []field
	for declared := range t.Fields() {
		name, rest, _ := strings.Cut(declared.Tag.Get("json"), ",")
		options := strings.Split(rest, ",")
		switch {
		case name == "" && declared.Type.Kind() == reflect.Struct && (declared.Anonymous || rest == "inline"):
			for _, inner := range f.fieldsOf(declared.Type) {
				inner.index = slices.Concat(declared.Index, inner.index)
				fields = append(fields, inner)
			}
		case name != "-" && declared.Tag.Get("form") != "-" && declared.IsExported():
			name = cmp.Or(name, declared.Name)
			rule, ok := f.Rules[t][name]
			if !ok {
				rule = f.Rules[t][AnyField]
			}
			fields = append(fields, field{
				name: name, index: declared.Index, typ: declared.Type, rule: rule,
				required:    !slices.Contains(options, "omitempty") && !slices.Contains(options, "omitzero") && declared.Tag.Get("form") != "optional",
				form:        declared.Tag.Get("form"),
				description: declared.Tag.Get("jsonschema"),
			})
		}
	}
	if f.fields == nil {
		f.fields = make(map[reflect.Type][]field)
	}
	f.fields[t] = fields
	return fields
}

func fieldNames(fields []field) []string {
	names := make([]string, len(fields))
	for i, each := range fields {
		names[i] = each.name
	}
	return names
}

// A class is a way to read a value. The decoder and the schema both switch on it, which keeps them in step.
type class int

const (
	undecoded class = iota
	freeForm
	selfParsing
	pointer
	record
	dictionary
	sequence
	text
	boolean
	integer
	number
)

func classOf(t reflect.Type) class {
	switch {
	case t == reflect.TypeFor[*Node]():
		return undecoded
	case t == reflect.TypeFor[json.RawMessage]():
		return freeForm
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return selfParsing
	}
	switch t.Kind() {
	case reflect.Pointer:
		return pointer
	case reflect.Struct:
		return record
	case reflect.Map:
		return dictionary
	case reflect.Slice:
		return sequence
	case reflect.String:
		return text
	case reflect.Bool:
		return boolean
	case reflect.Int, reflect.Int32, reflect.Int64:
		return integer
	case reflect.Float64:
		return number
	}
	panic("yamlfile: cannot decode into " + t.String())
}
