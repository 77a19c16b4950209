package template

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// functions returns Sprig's functions, less those whose result depends on the time, the machine or chance.
func functions() template.FuncMap {
	f := sprig.HermeticTxtFuncMap()
	for name := range strings.FieldsSeq(`ago durationRound toDate mustToDate must_date_modify mustDateModify unixEpoch randInt shuffle
		bcrypt htpasswd encryptAES genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey
		genSignedCert genSignedCertWithKey`) {
		delete(f, name)
	}
	maps.Copy(f, template.FuncMap{
		"default":  defaultTo,
		"required": required,
		"quote":    needingValues(f["quote"]),
		"squote":   needingValues(f["squote"]),
		"nindent":  nindent,
		"keys":     sortedKeys,
		"values":   sortedValues,
		"toYaml":   func(v any) string { return strings.TrimSuffix(string(yml.Encode(yml.From(v))), "\n") },
	})
	// Sprig's plain forms hide a failure as "", and all of them fail on digits such as 0644.
	for _, name := range []string{"Json", "PrettyJson", "RawJson"} {
		encode := f["mustTo"+name].(func(any) (string, error))
		f["to"+name] = func(v any) (string, error) { return encode(yml.From(v)) }
		f["mustTo"+name] = f["to"+name]
	}
	return f
}

// guard returns the function that refuses to print an unset value, also once printf or toString has
// made text of it. Those may not refuse it themselves, since conditions compare their results.
func guard(src *diag.Source, context Context) template.FuncMap {
	const unset = "<nil>"
	meant := func() bool {
		return bytes.Contains(context.Values.AppendJSON(nil), []byte(unset)) || strings.Contains(src.Text, unset)
	}
	return template.FuncMap{guardName: func(v any) (any, error) {
		if text, _ := v.(string); v == nil || text == unset || strings.Contains(text, unset) && !meant() {
			return nil, errMissing
		}
		return v, nil
	}}
}

// needingValues wraps a Sprig function that would silently skip a value that is not set.
func needingValues(function any) func(...any) (string, error) {
	return func(arguments ...any) (string, error) {
		if slices.Contains(arguments, nil) {
			return "", errMissing
		}
		return function.(func(...any) string)(arguments...), nil
	}
}

// defaultTo keeps 0 and false, unlike Sprig's default.
func defaultTo(fallback, v any) any {
	if v == nil || v == "" {
		return fallback
	}
	return v
}

func required(message string, v any) (any, error) {
	if v == nil || v == "" {
		return nil, errors.New(message)
	}
	return v, nil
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
