package fileset

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func FuzzParseChecksums(f *testing.F) {
	files := Set{RecordFile: {}, "deploy.sh": {}, "001-app/templates/app.yaml": {}}
	f.Add(files.Checksums().Format())
	for _, rest := range []string{"", "  ", " *a", "  /a\n", "  a/../b\n", "  a\r\n", "  .\n\n"} {
		f.Add([]byte(Digest(nil) + rest))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		sums, diags := ParseChecksums(data, ChecksumsFile)
		lines := len(slices.Collect(strings.Lines(string(data))))
		if len(sums)+len(diags) != lines {
			t.Fatalf("%d lines gave %d entries and %d errors", lines, len(sums), len(diags))
		}
		for p := range sums {
			if !filepath.IsLocal(p) || filepath.Clean(p) != p {
				t.Fatalf("accepted %q", p)
			}
		}
		again, diags := ParseChecksums(sums.Format(), ChecksumsFile)
		if diff := cmp.Diff(sums, again); diff != "" || len(diags) > 0 {
			t.Fatalf("round trip: %s%s", diff, diags)
		}
	})
}
