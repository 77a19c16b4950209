package template

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/secret"
)

// Failed marks the error of a template that does not run with the values that it was given.
const Failed diag.ID = "template-failed"

func reportParseError(src *diag.Source, context Context, err error, d *diag.List) {
	pos, message := splitError(src, err)
	d.Errorf(pos, "template error: %s", message).WithHint("%s", parseHint(message, context))
}

// parseHint goes by the words of text/template, whose parse errors have no types.
func parseHint(message string, context Context) string {
	const dash = "U+002D"
	if strings.Contains(message, dash) {
		return fmt.Sprintf("a key with a dash needs index, as in (index .Values %q).key", context.Component)
	}
	for _, function := range []string{"include", "tpl", "lookup"} {
		if strings.Contains(message, strconv.Quote(function)) {
			return "that function exists only in a Helm chart; make this one, with a file:// source"
		}
	}
	return `if the braces are meant for the cluster, name the file *.raw.yaml, or write {{ "{{" }}`
}

func reportExecError(src *diag.Source, context Context, err error, d *diag.List) {
	const hint = "the values are under (index .Values %q); braces meant for the cluster need a file named *.raw.yaml"
	pos, message := splitError(src, err)
	isUnset := errors.Is(err, errUnset)
	var e *diag.Diagnostic
	if isUnset {
		e = d.Errorf(pos, "%v", errUnset).WithHint("set it, or add `| default …`; "+hint, context.Component)
	} else {
		credentials := append(context.Values.Secrets(secret.Ordinary), context.Vars.Secrets(secret.Ordinary)...)
		e = d.Errorf(pos, "template error: %s", secret.AsQuoted(credentials).Mask(message)).
			WithHint(hint, context.Component)
	}
	e.WithID(Failed)
	if missing := missingVars(pos, context, isUnset); len(missing) > 0 {
		e.WithID(diag.UnknownVariable).
			WithHint("no value is given for the variable %s; use --var, or add `| default …`",
				strings.Join(missing, " or "))
	}
}

func reportLimit(pos diag.Pos, err error, d *diag.List) {
	d.Errorf(pos, "template error: %v", err).WithHint("look for a loop or a recursion without end, or split the file")
}

// splitError takes "template: NAME:LINE[:COL]: message" apart.
func splitError(src *diag.Source, err error) (diag.Pos, string) {
	pos := diag.Pos{Source: src}
	rest, hasPlace := strings.CutPrefix(err.Error(), "template: "+templateName+":")
	if !hasPlace {
		return pos, err.Error()
	}
	place, message, _ := strings.Cut(rest, ": ")
	lineText, colText, _ := strings.Cut(place, ":")
	if line, err := strconv.ParseInt(lineText, 10, 32); err == nil {
		pos.Line = int32(line)
	}
	if col, err := strconv.ParseInt(colText, 10, 32); err == nil {
		pos.Col = int32(col) + 1 // text/template counts from 0
	}
	return pos, strings.TrimPrefix(message, `executing "`+templateName+`" `)
}
