package template

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/secret"
)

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
	if errors.Is(err, errUnset) {
		d.Errorf(pos, "%v", errUnset).WithHint("set it, or add `| default …`; "+hint, context.Component)
		return
	}
	message = secret.AsQuoted(context.Values.Secrets(secret.Ordinary)).Mask(message)
	d.Errorf(pos, "template error: %s", message).WithHint(hint, context.Component)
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
