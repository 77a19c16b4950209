package yml

import (
	"encoding"
	"reflect"
	"slices"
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

// decode fills out from n. name is what messages call the value.
func decode(n *Node, out reflect.Value, name string, d *diag.List) {
	if n == nil || n.Kind == Null {
		return
	}
	switch target := out.Addr().Interface().(type) {
	case **Node:
		*target = n
	case encoding.TextUnmarshaler:
		decodeText(n, target, name, d)
	default:
		decodeByKind(n, out, name, d)
	}
}

func decodeByKind(n *Node, out reflect.Value, name string, d *diag.List) {
	switch out.Kind() {
	case reflect.Pointer:
		out.Set(reflect.New(out.Type().Elem()))
		decode(n, out.Elem(), name, d)
	case reflect.String:
		if expectKind(n, String, name, d) {
			out.SetString(n.Text)
		}
	case reflect.Bool:
		if expectKind(n, Bool, name, d) {
			out.SetBool(n.IsTrue())
		}
	case reflect.Int:
		decodeInt(n, out, name, d)
	case reflect.Slice:
		decodeList(n, out, name, d)
	case reflect.Map:
		decodeMap(n, out, name, d)
	default:
		decodeStruct(n, out, name, d)
	}
}

// expectKind reports a node of another kind. Any scalar can be text, so `version: 1.10` stays 1.10.
func expectKind(n *Node, want Kind, name string, d *diag.List) bool {
	if n.Kind == want || (want == String && n.IsScalar()) {
		return true
	}
	d.Errorf(n.Pos, "%s must be %s, not %s", name, want, n.Kind).WithHint("%s", howToWrite(want))
	return false
}

func howToWrite(kind Kind) string {
	switch kind {
	case List:
		return "put `- ` before each item, or write [a, b]"
	case Map:
		return "write `key: value`, with a space after the colon"
	case Bool:
		return "write true or false, without quotes"
	}
	return "write one value, in quotes if it holds `: ` or starts with a bracket"
}

func decodeText(n *Node, out encoding.TextUnmarshaler, name string, d *diag.List) {
	if !expectKind(n, String, name, d) {
		return
	}
	if err := out.UnmarshalText([]byte(n.Text)); err != nil {
		d.Errorf(n.Pos, "%v", err)
	}
}

func decodeInt(n *Node, out reflect.Value, name string, d *diag.List) {
	i, err := strconv.Atoi(n.Str())
	if err != nil || i < 0 {
		d.Errorf(n.Pos, "%s must be a whole number, 0 or more, not %s", name, n)
		return
	}
	out.SetInt(int64(i))
}

func decodeList(n *Node, out reflect.Value, name string, d *diag.List) {
	if !expectKind(n, List, name, d) {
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
	if !expectKind(n, Map, name, d) {
		return
	}
	out.Set(reflect.MakeMapWithSize(out.Type(), len(n.Fields)))
	for _, field := range n.Fields {
		value := reflect.New(out.Type().Elem()).Elem()
		decode(field.Value, value, field.Key, d)
		out.SetMapIndex(reflect.ValueOf(field.Key), value)
	}
}

func decodeStruct(n *Node, out reflect.Value, name string, d *diag.List) {
	if !expectKind(n, Map, name, d) {
		return
	}
	decoded, missing := decodeFields(n, out, d)
	if decoded < len(n.Fields) {
		reportUnknownKeys(n, out.Type(), name, d)
		return // a missing field is most likely the misspelt one
	}
	for _, key := range missing {
		d.Errorf(n.At(key), "%s needs a value for %q", name, key)
	}
}

// decodeFields fills a struct and those that it embeds. It returns how many of n's keys they have,
// and the required keys that have no value.
func decodeFields(n *Node, out reflect.Value, d *diag.List) (decoded int, missing []string) {
	structType := out.Type()
	for i := range structType.NumField() {
		field := structType.Field(i)
		if field.Type == reflect.TypeFor[Origin]() {
			out.Field(i).Set(reflect.ValueOf(Origin{Node: n}))
			continue
		}
		if field.Anonymous {
			innerDecoded, innerMissing := decodeFields(n, out.Field(i), d)
			decoded += innerDecoded
			missing = append(missing, innerMissing...)
			continue
		}
		key := FieldName(field)
		if key == "" {
			continue
		}
		value := n.Get(key)
		if value != nil {
			decoded++
			decode(value, out.Field(i), key, d)
		}
		if value.IsEmpty() && isRequired(field) {
			missing = append(missing, key)
		}
	}
	return decoded, missing
}

func isRequired(field reflect.StructField) bool {
	return strings.Contains(string(field.Tag), `required:"true"`)
}

// FieldName returns the key of a struct field, or "" if it has none.
func FieldName(field reflect.StructField) string {
	// Tag.Get would parse the whole tag, for every field of every document.
	_, rest, _ := strings.Cut(string(field.Tag), `json:"`)
	options, _, _ := strings.Cut(rest, `"`)
	key, _, _ := strings.Cut(options, ",")
	if key == "-" {
		return ""
	}
	return key
}

func reportUnknownKeys(n *Node, structType reflect.Type, name string, d *diag.List) {
	var known []string
	for _, field := range reflect.VisibleFields(structType) {
		if key := FieldName(field); key != "" {
			known = append(known, key)
		}
	}
	for _, field := range n.Fields {
		if !slices.Contains(known, field.Key) {
			d.Errorf(field.Pos, "unknown field %q in %s", field.Key, name).WithChoices(field.Key, known)
		}
	}
}
