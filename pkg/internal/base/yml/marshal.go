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
		out = append(out, Encode(builder{declaredOrder: true}.node(reflect.ValueOf(v)))...)
	}
	return out
}

// builder makes trees from Go values. With declaredOrder its maps are unsorted, fit only to be encoded.
type builder struct{ declaredOrder bool }

func (b builder) node(v reflect.Value) *Node {
	if !v.IsValid() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil() {
		return &Node{}
	}
	switch x := v.Interface().(type) {
	case *Node:
		return x
	case json.Number, zeroFloat:
		return &Node{Kind: Number, Text: fmt.Sprint(x)}
	case encoding.TextMarshaler:
		text, _ := x.MarshalText() // ours cannot fail
		return &Node{Kind: String, Text: string(text)}
	}
	switch {
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		return b.node(v.Elem())
	case v.Kind() == reflect.Bool:
		return &Node{Kind: Bool, Text: strconv.FormatBool(v.Bool())}
	case v.CanInt() || v.CanUint():
		return &Node{Kind: Number, Text: fmt.Sprintf("%d", v.Interface())}
	case v.CanFloat():
		return &Node{Kind: Number, Text: formatFloat(v.Float())}
	case v.Kind() == reflect.String:
		return &Node{Kind: String, Text: v.String()}
	}
	return b.collection(v)
}

func (b builder) collection(v reflect.Value) *Node {
	var fields []Field
	switch v.Kind() {
	case reflect.Slice, reflect.Array:
		items := make([]*Node, v.Len())
		for i := range items {
			items[i] = b.node(v.Index(i))
		}
		return NewList(diag.Pos{}, items...)
	case reflect.Map:
		for key, value := range v.Seq2() {
			fields = append(fields, Field{Key: fmt.Sprint(key.Interface()), Value: b.node(value)})
		}
	case reflect.Struct:
		fields = b.fields(nil, v)
		if b.declaredOrder {
			return &Node{Kind: Map, Fields: fields}
		}
	default:
		return &Node{}
	}
	return NewMap(diag.Pos{}, fields...)
}

func (b builder) fields(fields []Field, v reflect.Value) []Field {
	for i, t := 0, v.Type(); i < t.NumField(); i++ {
		field := t.Field(i)
		value := v.Field(i)
		key := FieldName(field)
		switch {
		case field.Anonymous && key == "":
			fields = b.fields(fields, value)
		case key == "", isZero(value) && strings.Contains(field.Tag.Get("json"), ",omit"):
		default:
			fields = append(fields, Field{Key: key, Value: b.node(value)})
		}
	}
	return fields
}

func isZero(v reflect.Value) bool {
	return v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}

// MarshalJSON returns a Go value as indented JSON, with struct fields in their declared order.
func MarshalJSON(v any) []byte {
	return EncodeJSON(builder{declaredOrder: true}.node(reflect.ValueOf(v)))
}
