package fileset

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
)

const digestLen = 2 * sha256.Size

// checksums maps a path to its SHA-256 in lower-case hexadecimal.
type checksums map[string]string

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (s Set) checksums() checksums {
	sums := make(checksums, len(s))
	for p, file := range s {
		if p != ChecksumsFile {
			sums[p] = digest(file.Data)
		}
	}
	return sums
}

func (c checksums) paths() []string {
	return slices.Sorted(maps.Keys(c))
}

func (c checksums) format() []byte {
	text := make([]byte, 0, len(c)*2*digestLen)
	for _, p := range c.paths() {
		text = fmt.Appendf(text, "%s  %s\n", c[p], p)
	}
	return text
}

// parseChecksums returns the good lines of the file called name, and an error for each bad one.
func parseChecksums(data []byte, name string) (checksums, diag.List) {
	var diags diag.List
	sums := checksums{}
	pos := diag.Pos{Source: &diag.Source{Name: name, Text: string(data)}}
	for line := range strings.Lines(pos.Source.Text) {
		pos.Line++
		sum, p, ok := splitChecksum(strings.TrimSuffix(line, "\n"))
		switch {
		case ok && strings.HasSuffix(p, "\r"):
			diags.Errorf(pos, "the line ends have been changed to CRLF").WithClass(diag.Checksum).
				WithHint("if Git did it, put `* -text` in a .gitattributes above the bundle, and check the bundle out again")
			return sums, diags
		case !ok:
			diags.Errorf(pos, "expected a SHA-256, two spaces and a path").WithClass(diag.Checksum)
		case !validPath(p) || p == ChecksumsFile:
			diags.Errorf(pos, "%q is not a path that a bundle can list", p).WithClass(diag.Checksum)
		case sums[p] != "":
			diags.Errorf(pos, "%q is listed twice", p).WithClass(diag.Checksum)
		default:
			sums[p] = sum
		}
	}
	return sums, diags
}

func splitChecksum(line string) (sum, path string, ok bool) {
	if len(line) < digestLen+2 {
		return "", "", false
	}
	sum = line[:digestLen]
	gap := line[digestLen : digestLen+2]
	path = line[digestLen+2:]
	return sum, path, strings.Trim(sum, "0123456789abcdef") == "" && (gap == "  " || gap == " *")
}
