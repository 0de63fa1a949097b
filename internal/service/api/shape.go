package api

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/trialbox/trialbox/internal/schema"
	"github.com/trialbox/trialbox/internal/sheet"
)

// A shape is a JSON Schema that refers to nothing, in the keywords that model APIs take.
type shape struct {
	Type                 any               `json:"type,omitempty"` // a string, or a list of them with "null" last
	Description          string            `json:"description,omitempty"`
	Format               string            `json:"format,omitempty"`
	Pattern              string            `json:"pattern,omitempty"`
	Enum                 []any             `json:"enum,omitempty"`
	Default              json.RawMessage   `json:"default,omitempty"`
	Minimum              *float64          `json:"minimum,omitempty"`
	Maximum              *float64          `json:"maximum,omitempty"`
	ExclusiveMinimum     *float64          `json:"exclusiveMinimum,omitempty"`
	ExclusiveMaximum     *float64          `json:"exclusiveMaximum,omitempty"`
	MultipleOf           *float64          `json:"multipleOf,omitempty"`
	MinLength            uint64            `json:"minLength,omitempty"`
	MaxLength            *uint64           `json:"maxLength,omitempty"`
	MinItems             uint64            `json:"minItems,omitempty"`
	MaxItems             *uint64           `json:"maxItems,omitempty"`
	UniqueItems          bool              `json:"uniqueItems,omitempty"`
	Items                *shape            `json:"items,omitempty"`
	Properties           map[string]*shape `json:"properties,omitzero"`
	Required             []string          `json:"required,omitempty"`
	AdditionalProperties any               `json:"additionalProperties,omitempty"` // a bool or a schema
	AnyOf                []*shape          `json:"anyOf,omitempty"`
}

// A purpose is what a shape is for.
type purpose int

const (
	forRequests purpose = iota // it has no read-only properties
	forRows                    // it requires nothing, and has no descriptions
)

// Bounds on a shape. One with more nodes is made shallower until it fits.
const (
	maxDepth = 8
	maxNodes = 1500
)

// shapeOf inlines a schema. Where a schema recurs or lies too deep, only its type is kept.
func shapeOf(ref *openapi3.SchemaRef, use purpose) *shape {
	for depth := maxDepth; ; depth-- {
		in := inliner{use: use, depth: depth}
		if s := in.inline(ref, 0); in.nodes <= maxNodes || depth == 1 {
			return s
		}
	}
}

type inliner struct {
	use   purpose
	depth int
	nodes int
	open  []*openapi3.Schema
}

func (in *inliner) inline(ref *openapi3.SchemaRef, level int) *shape {
	if ref == nil || ref.Value == nil {
		return &shape{}
	}
	from := ref.Value
	s := constraints(from)
	if in.use == forRows {
		s.Description = ""
	}
	if in.nodes++; level >= in.depth || slices.Contains(in.open, from) || in.nodes > maxNodes && in.depth > 1 {
		return s.withItems()
	}
	in.open = append(in.open, from)
	defer func() { in.open = in.open[:len(in.open)-1] }()

	if from.Items != nil {
		s.Items = in.inline(from.Items, level+1)
	}
	in.inlineProperties(s, from, level)
	for _, part := range from.AllOf {
		s.absorb(in.inline(part, level))
	}
	// Alternatives that were cut short may overlap, so oneOf cannot be held to.
	for _, alternative := range slices.Concat(from.OneOf, from.AnyOf) {
		s.AnyOf = append(s.AnyOf, in.inline(alternative, level))
	}
	if from.Nullable && s.AnyOf != nil {
		s.AnyOf = append(s.AnyOf, &shape{Type: "null"})
	}
	if from.Nullable && s.kind() != "" && len(from.Type.Slice()) == 0 {
		s.Type = []any{s.kind(), "null"}
	}
	return s.withItems()
}

func (in *inliner) inlineProperties(s *shape, from *openapi3.Schema, level int) {
	if in.use == forRequests {
		s.Required = slices.Compact(slices.Sorted(slices.Values(from.Required)))
	}
	for name, property := range from.Properties {
		if in.use == forRequests && property != nil && property.Value != nil && property.Value.ReadOnly {
			s.Required = slices.DeleteFunc(s.Required, func(required string) bool { return required == name })
			continue
		}
		s.add(name, in.inline(property, level+1))
	}
	if more := from.AdditionalProperties; more.Schema != nil {
		s.AdditionalProperties = in.inline(more.Schema, level+1)
	} else if more.Has != nil {
		s.AdditionalProperties = *more.Has
	}
}

// constraints returns what a schema says that involves no other.
func constraints(from *openapi3.Schema) *shape {
	s := &shape{
		Description: brief(from.Description, 300), Format: from.Format, Enum: from.Enum,
		Minimum: from.Min, Maximum: from.Max, MultipleOf: from.MultipleOf,
		ExclusiveMinimum: from.ExclusiveMin.Value, ExclusiveMaximum: from.ExclusiveMax.Value,
		MinLength: from.MinLength, MaxLength: from.MaxLength, MinItems: from.MinItems, MaxItems: from.MaxItems, UniqueItems: from.UniqueItems,
	}
	if from.ExclusiveMin.IsTrue() {
		s.ExclusiveMinimum, s.Minimum = s.Minimum, nil
	}
	if from.ExclusiveMax.IsTrue() {
		s.ExclusiveMaximum, s.Maximum = s.Maximum, nil
	}
	if _, err := regexp.Compile(from.Pattern); err == nil {
		s.Pattern = from.Pattern
	}
	if from.Const != nil {
		s.Enum = []any{from.Const}
	}
	if from.Default != nil {
		s.Default, _ = json.Marshal(from.Default) // what JSON cannot hold is no default
	}
	var types []any
	for _, name := range from.Type.Slice() {
		if name != "null" {
			types = append(types, name)
		}
	}
	if from.Type.Includes("null") || from.Nullable && types != nil {
		types = append(types, "null")
	}
	if from.Nullable && s.Enum != nil && !slices.Contains(s.Enum, nil) {
		s.Enum = append(slices.Clone(s.Enum), nil)
	}
	if len(types) == 1 {
		s.Type = types[0]
	} else if types != nil {
		s.Type = types
	}
	return s
}

// withItems gives a list its items, without which some model APIs refuse it.
func (s *shape) withItems() *shape {
	if s.kind() == "array" && s.Items == nil {
		s.Items = &shape{}
	}
	return s
}

func (s *shape) add(name string, property *shape) {
	if s.Properties == nil {
		s.Properties = map[string]*shape{}
	}
	if own := s.Properties[name]; own != nil {
		property.absorb(own)
	}
	s.Properties[name] = property
}

// absorb adds a part of allOf. Where both have a keyword, s keeps its own.
func (s *shape) absorb(part *shape) {
	if s.Type == nil {
		s.Type = part.Type
	}
	if s.Enum == nil {
		s.Enum = part.Enum
	}
	if s.Default == nil {
		s.Default = part.Default
	}
	s.Description, s.Format, s.Pattern = cmp.Or(s.Description, part.Description), cmp.Or(s.Format, part.Format), cmp.Or(s.Pattern, part.Pattern)
	s.Minimum, s.ExclusiveMinimum = cmp.Or(s.Minimum, part.Minimum), cmp.Or(s.ExclusiveMinimum, part.ExclusiveMinimum)
	s.Maximum, s.ExclusiveMaximum = cmp.Or(s.Maximum, part.Maximum), cmp.Or(s.ExclusiveMaximum, part.ExclusiveMaximum)
	s.MinLength, s.MaxLength = max(s.MinLength, part.MinLength), cmp.Or(s.MaxLength, part.MaxLength)
	s.MinItems, s.MaxItems = max(s.MinItems, part.MinItems), cmp.Or(s.MaxItems, part.MaxItems)
	s.MultipleOf, s.UniqueItems, s.Items = cmp.Or(s.MultipleOf, part.MultipleOf), s.UniqueItems || part.UniqueItems, cmp.Or(s.Items, part.Items)
	s.Required = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Required, part.Required))))
	s.AnyOf = append(s.AnyOf, part.AnyOf...)
	for name, property := range part.Properties {
		s.add(name, property)
	}
}

// kind returns the first type, or "". The shape may be nil.
func (s *shape) kind() string {
	if s == nil {
		return ""
	}
	switch t := s.Type.(type) {
	case string:
		return t
	case []any:
		return t[0].(string)
	}
	if s.Properties != nil {
		return "object"
	}
	if len(s.AnyOf) > 0 {
		return s.AnyOf[0].kind()
	}
	return ""
}

func (s *shape) isScalar() bool { return s.kind() != "object" && s.kind() != "array" }

// fields returns the properties of the shape, which may be nil, and of its alternatives. The caller does not change them.
func (s *shape) fields() map[string]*shape {
	if s == nil {
		return nil
	}
	if s.AnyOf == nil {
		return s.Properties
	}
	fields := map[string]*shape{}
	for _, alternative := range slices.Backward(s.AnyOf) {
		maps.Copy(fields, alternative.fields())
	}
	maps.Copy(fields, s.Properties)
	return fields
}

// field returns the property that the first possible name spells, in any case and with any mark between words, or "".
func (s *shape) field(names ...string) string {
	fields := sortedKeys(s.fields())
	for _, name := range names {
		if slices.Contains(fields, name) {
			return name
		}
		folded := sheet.Fold(name)
		if i := slices.IndexFunc(fields, func(field string) bool { return sheet.Fold(field) == folded }); i >= 0 {
			return fields[i]
		}
	}
	return ""
}

func (s *shape) encode() json.RawMessage {
	data, _ := json.Marshal(s) // what cannot be encoded does not compile either
	return data
}

func (s *shape) compile() (*schema.Schema, error) { return schema.Compile(s.encode()) }

// brief returns text on one line, cut to a number of characters.
func brief(text string, limit int) string {
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > limit {
		return string(letters[:limit]) + "…"
	}
	return string(letters)
}
