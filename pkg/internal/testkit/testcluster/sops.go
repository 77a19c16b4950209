package testcluster

import (
	"path/filepath"
	"strings"

	"github.com/aicr/aicr/pkg/internal/testkit/need"
)

// AgeKey is a new key for SOPS. It and the plain texts lie outside the shell's folders.
type AgeKey struct {
	// File is the value for SOPS_AGE_KEY_FILE.
	File string

	shell     Shell
	recipient string
}

// AgeKey makes a key. The shell is not given it.
func (s Shell) AgeKey() AgeKey {
	s.t.Helper()
	keygen := need.Tool(s.t, "age-keygen")
	file := filepath.Join(s.t.TempDir(), "key.txt")
	s.Run(keygen, "-o", file)
	return AgeKey{File: file, shell: s, recipient: strings.TrimSpace(s.Run(keygen, "-y", file).Stdout)}
}

// Encrypt returns what sops makes of a file. The name's extension says its format.
func (k AgeKey) Encrypt(name, plain string, flags ...string) string {
	t := k.shell.t
	t.Helper()
	dir := t.TempDir()
	Files{name: plain}.Write(t, dir)
	args := append([]string{"encrypt", "--age", k.recipient}, flags...)
	return k.shell.Run(need.Tool(t, "sops"), append(args, filepath.Join(dir, name))...).Stdout
}
