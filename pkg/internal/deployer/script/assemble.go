package script

import (
	"embed"
	"strings"
)

//go:embed sh/*.sh
var sources embed.FS

// assemble expands the directives of a file in sh/. They are comments, so the
// file stays plain Bash:
//
//	#: data          the quoted data
//	#: include FILE  another file from sh/
//	#: if FEATURE    the lines up to "#: end", only with that feature; no nesting
func assemble(name, data string, features map[string]bool) []byte {
	source, err := sources.ReadFile("sh/" + name)
	if err != nil {
		panic(err) // The names are constants and the files are embedded.
	}
	out := make([]byte, 0, len(source)+len(data))
	keep := true
	for line := range strings.Lines(string(source)) {
		directive, found := strings.CutPrefix(strings.TrimLeft(line, " "), "#: ")
		if !found {
			if keep {
				out = append(out, line...)
			}
			continue
		}
		verb, argument, _ := strings.Cut(strings.TrimSpace(directive), " ")
		switch verb {
		case "data":
			out = append(out, data...)
		case "include":
			if keep {
				out = append(out, assemble(argument, data, features)...)
			}
		case "if":
			keep = features[argument]
		case "end":
			keep = true
		default:
			panic("script: unknown directive in " + name + ": " + directive)
		}
	}
	return out
}

// quote makes any text one literal shell word.
func quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func assign(name, value string) string {
	return name + "=" + quote(value) + "\n"
}

// declare assigns pairs of name and value on one line.
func declare(pairs ...string) string {
	var words []string
	for i := 0; i < len(pairs); i += 2 {
		words = append(words, pairs[i]+"="+quote(pairs[i+1]))
	}
	return strings.Join(words, " ") + "\n"
}

func call(function string, arguments ...string) string {
	words := []string{function}
	for _, argument := range arguments {
		words = append(words, quote(argument))
	}
	return strings.Join(words, " ") + "\n"
}
