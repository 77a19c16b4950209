package layout

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode"

	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// Shorten returns a name that fits a label value, and that differs wherever the given names do.
func Shorten(name string) string {
	const limit, digits = 63, 8
	if len(name) <= limit {
		return name
	}
	return strings.TrimRight(name[:limit-digits-1], "-.") + "-" + Hash(name, digits)
}

// Hash returns hexadecimal digits that stand for a text.
func Hash(text string, digits int) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:digits]
}

// RepositoryName names a chart repository in a list that it shares with the user's own, and must replace none of.
func RepositoryName(chart plan.ChartRef) string { return "aicr-" + Hash(chart.Address(), 10) }

// FileNames returns a name for each manifest that Helm will not skip, and that is distinct even on
// a file system that ignores case.
func FileNames(manifests []plan.Manifest) []string {
	names := make([]string, len(manifests))
	taken := map[string]bool{}
	for i, m := range manifests {
		stem := safeStem(m.Name)
		name := stem + ".yaml"
		for n := 2; taken[strings.ToLower(name)]; n++ {
			name = stem + "-" + strconv.Itoa(n) + ".yaml"
		}
		taken[strings.ToLower(name)] = true
		names[i] = name
	}
	return names
}

func safeStem(file string) string {
	stem := strings.Map(func(r rune) rune {
		isAlphanumeric := r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if isAlphanumeric || r == '.' || r == '_' {
			return r
		}
		return '-'
	}, strings.TrimSuffix(file, path.Ext(file)))
	return cmp.Or(strings.TrimLeft(stem, "._-"), "manifest")
}
