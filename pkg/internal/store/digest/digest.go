// Package digest spells a SHA-256 as registries and the lock do: sha256:HEX.
package digest

import (
	"crypto/sha256"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/fileset"
)

// Prefix starts every digest.
const Prefix = "sha256:"

// Of returns the digest of data.
func Of(data []byte) string {
	return Prefix + fileset.Digest(data)
}

// Valid reports whether text is a digest.
func Valid(text string) bool {
	sum, ok := strings.CutPrefix(text, Prefix)
	return ok && len(sum) == 2*sha256.Size && strings.Trim(sum, "0123456789abcdef") == ""
}
