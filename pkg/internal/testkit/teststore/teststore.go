// Package teststore has the local servers and the checks that the tests of the store packages share.
package teststore

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

// WithEnv returns an Access with only these environment variables, given as names and values in turn.
func WithEnv(pairs ...string) settings.Access {
	env := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		env[pair[0]] = pair[1]
	}
	return settings.Access{Getenv: func(name string) string { return env[name] }}
}

// Insecure adds --insecure-tls.
func Insecure(access settings.Access) settings.Access {
	access.InsecureTLS = true
	return access
}

// PutFile writes a file with its folder, and returns its path.
func PutFile(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := textfile.Write(path, data); err != nil {
		t.Fatal(err)
	}
	return path
}

// TempFile writes a file in a folder of its own, and returns its path.
func TempFile(t *testing.T, name, text string) string {
	t.Helper()
	return PutFile(t, filepath.Join(t.TempDir(), name), []byte(text))
}

// ExpectFailure checks for one error of a class that holds the words, and returns its text.
func ExpectFailure(t *testing.T, d diag.List, class diag.Class, words ...string) string {
	t.Helper()
	if len(d) != 1 || d[0].Class != class {
		t.Fatalf("want one error of class %d, got:\n%s", class, d)
	}
	for _, word := range words {
		if !strings.Contains(d.String(), word) {
			t.Errorf("%q is not in:\n%s", word, d)
		}
	}
	return d.String()
}

// ExpectNoSecret fails the test if a text holds the word that is in every password and token.
func ExpectNoSecret(t *testing.T, text string) {
	t.Helper()
	if strings.Contains(text, "secret") {
		t.Errorf("a secret is in:\n%s", text)
	}
}
