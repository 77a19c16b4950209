package settings

import (
	"fmt"
	"reflect"
)

// Convert copies a struct to its twin: one with the same fields, but for the types of the structs
// in it, which a Go conversion does not allow. The public packages' option structs are twins of this
// package's, since an exported type cannot move to another package.
func Convert[To any](from any) To {
	var to To
	copyFields(reflect.ValueOf(&to).Elem(), reflect.ValueOf(from))
	return to
}

func copyFields(to, from reflect.Value) {
	if from.CanConvert(to.Type()) {
		to.Set(from.Convert(to.Type()))
		return
	}
	for i := range max(to.NumField(), from.NumField()) {
		if to.Type().Field(i).Name != from.Type().Field(i).Name {
			panic(fmt.Sprintf("%s and %s have different fields", from.Type(), to.Type()))
		}
		copyFields(to.Field(i), from.Field(i))
	}
}

// declaringType returns the struct of this package that has the tags for t. Twins have one name, and
// their fields in one order.
func declaringType(t reflect.Type) reflect.Type {
	for _, declared := range []any{Options{}, Sources{}, CheckOptions{}, Query{}} {
		if own := reflect.TypeOf(declared); own.Name() == t.Name() {
			return own
		}
	}
	return t
}
