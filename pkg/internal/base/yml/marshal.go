package yml

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
)

// From returns a Go value as a tree, by its json tags. Nodes within it keep their origins.
func From(v any) *Node {
	return builder{}.node(reflect.ValueOf(v))
}

// Marshal returns Go values as a YAML stream, with struct fields in their declared order.
func Marshal(documents ...any) []byte {
	var out []byte
	for i, v := range documents {
		if i > 0 {
			out = append(out, "---\n"...)
		}
		out = append(out, Encode(inDeclaredOrder(v))...)
	}
	return out
}

// MarshalJSON returns a Go value as indented JSON, with struct fields in their declared order.
func MarshalJSON(v any) []byte {
	return EncodeJSON(inDeclaredOrder(v))
}

// inDeclaredOrder returns a tree whose maps are unsorted, and so fit only to be encoded.
func inDeclaredOrder(v any) *Node {
	return builder{declaredOrder: true}.node(reflect.ValueOf(v))
}

// builder makes trees from Go values.
type builder struct{ declaredOrder bool }

func (b builder) node(v reflect.Value) *Node {
	isReference := v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface
	if !v.IsValid() || (isReference && v.IsNil()) {
		return &Node{}
	}
	switch value := v.Interface().(type) {
	case *Node:
		return value
	case json.Number, zeroFloat:
		return &Node{Kind: Number, Text: fmt.Sprint(value)}
	case encoding.TextMarshaler:
		text, _ := value.MarshalText() // ours cannot fail
		return &Node{Kind: String, Text: string(text)}
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return b.node(v.Elem())
	case reflect.Slice, reflect.Array:
		return b.fromSlice(v)
	case reflect.Map:
		return b.fromMap(v)
	case reflect.Struct:
		return b.fromStruct(v)
	}
	return fromScalar(v)
}

func fromScalar(v reflect.Value) *Node {
	switch {
	case v.Kind() == reflect.String:
		return &Node{Kind: String, Text: v.String()}
	case v.Kind() == reflect.Bool:
		return &Node{Kind: Bool, Text: strconv.FormatBool(v.Bool())}
	case v.CanInt():
		return &Node{Kind: Number, Text: strconv.FormatInt(v.Int(), 10)}
	case v.CanUint():
		return &Node{Kind: Number, Text: strconv.FormatUint(v.Uint(), 10)}
	case v.CanFloat():
		return &Node{Kind: Number, Text: formatFloat(v.Float())}
	}
	return &Node{}
}

func (b builder) fromSlice(v reflect.Value) *Node {
	items := make([]*Node, v.Len())
	for i := range items {
		items[i] = b.node(v.Index(i))
	}
	return NewList(diag.Pos{}, items...)
}

func (b builder) fromMap(v reflect.Value) *Node {
	var fields []Field
	for key, value := range v.Seq2() {
		fields = append(fields, Field{Key: fmt.Sprint(key.Interface()), Value: b.node(value)})
	}
	return NewMap(diag.Pos{}, fields...)
}

func (b builder) fromStruct(v reflect.Value) *Node {
	fields := b.appendStructFields(nil, v)
	if b.declaredOrder {
		return &Node{Kind: Map, Fields: fields}
	}
	return NewMap(diag.Pos{}, fields...)
}

// appendStructFields appends the fields of a struct and of the structs that it embeds.
func (b builder) appendStructFields(fields []Field, v reflect.Value) []Field {
	for i := range v.NumField() {
		field := v.Type().Field(i)
		value := v.Field(i)
		key := FieldName(field)
		if field.Anonymous && key == "" {
			fields = b.appendStructFields(fields, value)
		} else if key != "" && !isOmitted(field, value) {
			fields = append(fields, Field{Key: key, Value: b.node(value)})
		}
	}
	return fields
}

// isOmitted treats omitempty and omitzero alike.
func isOmitted(field reflect.StructField, value reflect.Value) bool {
	hasLength := value.Kind() == reflect.Slice || value.Kind() == reflect.Map
	isEmpty := value.IsZero() || (hasLength && value.Len() == 0)
	return isEmpty && strings.Contains(field.Tag.Get("json"), ",omit")
}
