package yml

import (
	"encoding"
	"reflect"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
)

// Origin is embedded in a struct to keep the node that it was decoded from.
type Origin struct {
	Node *Node `json:"-"`
}

// At returns the position of a field or, if it is absent, of the struct.
func (o Origin) At(keys ...string) diag.Pos { return o.Node.At(keys...) }

// Decode fills the struct that out points to, by its json tags. Unknown fields, wrong types and
// absent fields tagged `required:"true"` are all reported. A null leaves a field unset.
func Decode(n *Node, out any, d *diag.List) {
	decode(n, reflect.ValueOf(out).Elem(), "the document", d)
}

func decode(n *Node, out reflect.Value, name string, d *diag.List) {
	if n == nil || n.Kind == Null {
		return
	}
	switch target := out.Addr().Interface().(type) {
	case **Node:
		*target = n
		return
	case encoding.TextUnmarshaler:
		if expect(n, String, name, d) {
			if err := target.UnmarshalText([]byte(n.Text)); err != nil {
				d.Errorf(n.Pos, "%v", err)
			}
		}
		return
	}
	switch out.Kind() {
	case reflect.Pointer:
		out.Set(reflect.New(out.Type().Elem()))
		decode(n, out.Elem(), name, d)
	case reflect.String:
		if expect(n, String, name, d) {
			out.SetString(n.Text)
		}
	case reflect.Bool:
		if expect(n, Bool, name, d) {
			out.SetBool(n.IsTrue())
		}
	case reflect.Int:
		if i, err := strconv.Atoi(n.Str()); err == nil && i >= 0 {
			out.SetInt(int64(i))
		} else {
			d.Errorf(n.Pos, "%s must be a whole number, 0 or more, not %s", name, n)
		}
	case reflect.Slice:
		decodeList(n, out, name, d)
	case reflect.Map:
		decodeMap(n, out, name, d)
	default:
		decodeStruct(n, out, name, d)
	}
}

// expect reports a node of another kind. Any scalar can be text, so `version: 1.10` stays 1.10.
func expect(n *Node, kind Kind, name string, d *diag.List) bool {
	if n.Kind == kind || kind == String && n.IsScalar() {
		return true
	}
	e := d.Errorf(n.Pos, "%s must be %s, not %s", name, kind, n.Kind)
	switch kind {
	case List:
		e.WithHint("put `- ` before each item, or write [a, b]")
	case Map:
		e.WithHint("write `key: value`, with a space after the colon")
	case Bool:
		e.WithHint("write true or false, without quotes")
	default:
		e.WithHint("write one value, in quotes if it holds `: ` or starts with a bracket")
	}
	return false
}

func decodeList(n *Node, out reflect.Value, name string, d *diag.List) {
	if !expect(n, List, name, d) {
		return
	}
	out.Set(reflect.MakeSlice(out.Type(), len(n.Items), len(n.Items)))
	itemName := "an item of " + name
	for i, item := range n.Items {
		if item.Kind == Null {
			d.Errorf(item.Pos, "%s is empty", itemName).WithHint("remove it")
		}
		decode(item, out.Index(i), itemName, d)
	}
}

func decodeMap(n *Node, out reflect.Value, name string, d *diag.List) {
	if !expect(n, Map, name, d) {
		return
	}
	out.Set(reflect.MakeMapWithSize(out.Type(), len(n.Fields)))
	for _, f := range n.Fields {
		value := reflect.New(out.Type().Elem()).Elem()
		decode(f.Value, value, f.Key, d)
		out.SetMapIndex(reflect.ValueOf(f.Key), value)
	}
}

func decodeStruct(n *Node, out reflect.Value, name string, d *diag.List) {
	if !expect(n, Map, name, d) {
		return
	}
	var missing []string
	if used := decodeFields(n, out, &missing, d); used < len(n.Fields) {
		reportUnknown(n, out.Type(), name, d)
		return // a missing field is most likely the misspelt one
	}
	for _, key := range missing {
		d.Errorf(n.At(key), "%s needs a value for %q", name, key)
	}
}

// decodeFields returns how many of n's keys the struct has, those of embedded structs included.
func decodeFields(n *Node, out reflect.Value, missing *[]string, d *diag.List) int {
	used := 0
	for i, t := 0, out.Type(); i < t.NumField(); i++ {
		field := t.Field(i)
		key := FieldName(field)
		switch {
		case field.Type == reflect.TypeFor[Origin]():
			out.Field(i).Set(reflect.ValueOf(Origin{n}))
		case field.Anonymous:
			used += decodeFields(n, out.Field(i), missing, d)
		case key != "":
			value := n.Get(key)
			if value != nil {
				used++
				decode(value, out.Field(i), key, d)
			}
			if value.IsEmpty() && strings.Contains(string(field.Tag), `required:"true"`) {
				*missing = append(*missing, key)
			}
		}
	}
	return used
}

// FieldName returns the key of a struct field, or "" if it has none.
func FieldName(field reflect.StructField) string {
	// Tag.Get would parse the whole tag, for every field of every document.
	_, key, tagged := strings.Cut(string(field.Tag), `json:"`)
	if !tagged || key[0] == '-' {
		return ""
	}
	return key[:strings.IndexAny(key, `,"`)]
}

func reportUnknown(n *Node, t reflect.Type, name string, d *diag.List) {
	var keys []string
	known := map[string]bool{}
	for _, field := range reflect.VisibleFields(t) {
		if key := FieldName(field); key != "" {
			keys = append(keys, key)
			known[key] = true
		}
	}
	for _, f := range n.Fields {
		if !known[f.Key] {
			d.Errorf(f.Pos, "unknown field %q in %s", f.Key, name).WithChoices(f.Key, keys)
		}
	}
}
