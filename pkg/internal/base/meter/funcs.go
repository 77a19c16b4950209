package meter

import (
	"fmt"
	"reflect"
	"text/template"
)

// Funcs returns the functions so that each pays for a call before it is made, and with them those
// that Instrument needs.
func (m *Meter) Funcs(funcs template.FuncMap) template.FuncMap {
	metered := make(template.FuncMap, len(funcs)+10)
	for _, source := range []template.FuncMap{printingBuiltins(), funcs} {
		for name, function := range source {
			metered[name] = m.wrap(function, priceOf(name))
		}
	}
	metered[enterName] = m.enter
	metered[leaveName] = m.leave
	metered[turnName] = m.turn
	metered[printName] = m.print
	return metered
}

// printingBuiltins are the functions of text/template itself that make text.
func printingBuiltins() template.FuncMap {
	return template.FuncMap{
		"print":    fmt.Sprint,
		"printf":   fmt.Sprintf,
		"println":  fmt.Sprintln,
		"html":     template.HTMLEscaper,
		"js":       template.JSEscaper,
		"urlquery": template.URLQueryEscaper,
	}
}

// wrap returns a function of the same type, so that templates convert its arguments as before.
func (m *Meter) wrap(function any, pay price) any {
	if pay == nil {
		return function
	}
	inner := reflect.ValueOf(function)
	call := inner.Call
	if inner.Type().IsVariadic() {
		call = inner.CallSlice
	}
	return reflect.MakeFunc(inner.Type(), func(args []reflect.Value) []reflect.Value {
		pay(m, args)
		results := call(args)
		if results[0].Kind() == reflect.String {
			m.spendOnText(results[0].Len())
		}
		return results
	}).Interface()
}
