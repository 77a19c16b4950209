package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/internal/testkit/testcatalog"
)

func TestCheckRemembersOnlyWhatHasNotChanged(t *testing.T) {
	testcatalog.Write(t, readFile(t, "testdata/catalogs/check.txtar"))
	write := func(name, text string) {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const check = "AICR_CACHE_DIR=cache check bundle"
	says(t, "bundle CATALOG --service lost", "exit 0")
	first := says(t, check, "exit 2")
	testcatalog.Equal(t, says(t, check), first)
	kept, _ := filepath.Glob("cache/checks/*")
	if len(kept) != 1 {
		t.Fatalf("the cache holds %q", kept)
	}
	write(kept[0], "[]")
	says(t, check, "exit 0") // so the file is what answers
	write(kept[0], "[{")
	testcatalog.Equal(t, says(t, check), first)

	says(t, check+" --existing there", "exit 0")
	says(t, check+" --existing there --pod-security baseline", "exit 2")
	write("there/deep/namespace.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: other}}")
	says(t, check+" --existing there", "exit 2")
	write("bundle/001-web/cluster-values.yaml", "target: third\n")
	says(t, check, "exit 2", "bundle/001-web/cluster-values.yaml:1:9", "namespace third")
}

func TestTheManualListsEveryCode(t *testing.T) {
	page := readFile(t, "../../docs/reference/diagnostics.md")
	for _, name := range []string{"../internal/inspect/check/codes.go", "../internal/inspect/admit/admit.go"} {
		codes := regexp.MustCompile(`(?m)^\t[A-Z]\w+ += "([a-z-]+)"`).FindAllStringSubmatch(readFile(t, name), -1)
		if codes == nil {
			t.Errorf("%s declares no code", name)
		}
		for _, code := range codes {
			if !strings.Contains(page, "\n| `"+code[1]+"` |") {
				t.Errorf("docs/reference/diagnostics.md has no row for %s", code[1])
			}
		}
	}
}
