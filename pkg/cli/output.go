package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
)

// print writes a command's result to standard output.
func (a *app) print(result []byte) error {
	_, err := a.Stdout.Write(result)
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	a.diagnostics.Errorf(diag.Pos{}, "cannot write the result: %v", err)
	return errReported
}

func (a *app) printJSON(result any) error {
	return a.print(bundle.EncodeJSON(result))
}

// writeFile writes a command's result to a file, whole or not at all.
func (a *app) writeFile(name string, data []byte) error {
	return a.check(bundle.WriteFile(name, data))
}

// shellWord quotes a word for a command that the user is to paste.
func shellWord(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=@+"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// count returns a number with its noun, as in "2 steps".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// oneLine makes a text fit for a cell of a table.
func oneLine(text string) string {
	return strings.Join(strings.Fields(printable(text)), " ")
}

// printable drops the control characters by which a Pod's log could command the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, text)
}
