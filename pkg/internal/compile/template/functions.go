package template

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// impureFunctions depend on the time, the machine or chance, though Sprig counts them as hermetic.
const impureFunctions = `
	ago durationRound toDate mustToDate must_date_modify mustDateModify unixEpoch randInt shuffle
	bcrypt htpasswd encryptAES genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey
	genSignedCert genSignedCertWithKey`

// functions returns those of Sprig's functions that give the same result everywhere, and our own.
func functions() template.FuncMap {
	funcs := sprig.HermeticTxtFuncMap()
	for name := range strings.FieldsSeq(impureFunctions) {
		delete(funcs, name)
	}
	maps.Copy(funcs, template.FuncMap{
		"default":  defaultTo,
		"required": required,
		"quote":    refusingUnset(funcs["quote"].(func(...any) string)),
		"squote":   refusingUnset(funcs["squote"].(func(...any) string)),
		"nindent":  nindent,
		"keys":     sortedKeys,
		"values":   sortedValues,
		"toYaml":   toYAML,
	})
	// Sprig's plain forms hide a failure as "", so both forms are the one that reports it.
	for _, format := range []string{"Json", "PrettyJson", "RawJson"} {
		encode := throughTree(funcs["mustTo"+format].(func(any) (string, error)))
		funcs["to"+format] = encode
		funcs["mustTo"+format] = encode
	}
	return funcs
}

// refusingUnset wraps a Sprig function that would silently skip a value that is not set.
func refusingUnset(function func(...any) string) func(...any) (string, error) {
	return func(arguments ...any) (string, error) {
		if slices.Contains(arguments, nil) {
			return "", errUnset
		}
		return function(arguments...), nil
	}
}

// throughTree wraps a JSON encoder of Sprig's, which would fail on digits such as 0644.
func throughTree(encode func(any) (string, error)) func(any) (string, error) {
	return func(value any) (string, error) { return encode(yml.From(value)) }
}

func toYAML(value any) string {
	text := string(yml.Encode(yml.From(value)))
	return strings.TrimSuffix(text, "\n")
}

// defaultTo keeps 0 and false, unlike Sprig's default.
func defaultTo(fallback, value any) any {
	if value == nil || value == "" {
		return fallback
	}
	return value
}

func required(message string, value any) (any, error) {
	if value == nil || value == "" {
		return nil, errors.New(message)
	}
	return value, nil
}

// nindent leaves blank lines unpadded, unlike Sprig's.
func nindent(width int, text string) string {
	var b strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		b.WriteByte('\n')
		if line != "" {
			b.WriteString(strings.Repeat(" ", max(width, 0)) + line)
		}
	}
	return b.String()
}

func sortedKeys(dicts ...map[string]any) []string {
	var keys []string
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	var list []any
	for _, key := range sortedKeys(dict) {
		list = append(list, dict[key])
	}
	return list
}
