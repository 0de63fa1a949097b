package yamlfile

import "slices"

// A Scalar is a single value, and the way to it.
type Scalar struct {
	*Node

	Text string
	Path []string // the keys that lead to it, in lower case and with _ for -; a list adds none
	Key  bool     // it is the key of a mapping, not a value
}

// Scalars returns the keys and single values at and below a node, which may be nil.
func (n *Node) Scalars() []Scalar { return n.appendScalars(nil, nil) }

func (n *Node) appendScalars(all []Scalar, path []string) []Scalar {
	if n == nil {
		return all
	}
	if n.shape == scalar {
		return append(all, Scalar{Node: n, Text: n.text, Path: path})
	}
	for _, item := range n.items {
		all = item.appendScalars(all, path)
	}
	for _, e := range n.entries {
		all = append(all, Scalar{Node: e.key, Text: e.key.text, Path: path, Key: true})
		all = e.value.appendScalars(all, append(slices.Clip(path), fold(e.key.text)))
	}
	return all
}

// A Filling takes the place of a single value. It is never read as YAML.
type Filling struct {
	Text string
	JSON bool // Text is valid JSON, and in a free-form value stands for that rather than for a string
}

// Fill returns a copy of the node with other values in it, by their index in [Node.Scalars], so that
// each use of an anchor can have its own. A mistake at or around one of them names the source.
func (n *Node) Fill(source string, fillings map[int]Filling) *Node {
	f := filler{source: source, fillings: fillings}
	return f.fill(n)
}

type filler struct {
	source   string
	fillings map[int]Filling
	next     int // the index of the next scalar
	filled   int
}

func (f *filler) fill(n *Node) *Node {
	out, before := *n, f.filled
	if n.shape == scalar {
		if filling, ok := f.fillings[f.next]; ok {
			out.text, out.json, out.bare = filling.Text, filling.JSON, false
			f.filled++
		}
		f.next++
	}
	out.items, out.entries = slices.Clone(n.items), slices.Clone(n.entries)
	for i, item := range n.items {
		out.items[i] = f.fill(item)
	}
	for i, e := range n.entries {
		f.next++
		out.entries[i].value = f.fill(e.value)
	}
	if f.filled == before {
		return n
	}
	out.source = f.source
	return &out
}
