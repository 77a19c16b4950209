package git

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/testkit/need"
	kit "github.com/aicr/aicr/pkg/internal/testkit/teststore"
)

// twoCommits makes a repository in which d/f says "first" at the tag v1, and "second" on main.
func twoCommits(t *testing.T, format string) (source, first string) {
	need.Tool(t, "git")
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `git init -q -b main --object-format=`+format+`
		git config user.name test
		git config user.email test@example.invalid
		mkdir d
		printf first >d/f
		ln -s d in
		ln -s ../d out
		ln -s "$PWD/d" absolute
		ln -s loop loop
		git add .
		git commit -qm one
		git tag -am one v1
		git rev-parse HEAD
		printf second >d/f
		git commit -qam two`)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return "file://" + cmd.Dir, strings.TrimSpace(string(out))
}

func expectBase(t *testing.T, access settings.Access, r Request, want string) {
	t.Helper()
	files, _, d := Fetch(t.Context(), access, r)
	if d != nil {
		t.Fatal(d)
	}
	if got, err := fs.ReadFile(files, "d/f"); string(got) != want {
		t.Errorf("%+v: got %q, want %q: %v", r, got, want, err)
	}
}

func expectNoBase(t *testing.T, access settings.Access, r Request, class diag.Class, words ...string) {
	t.Helper()
	_, _, d := Fetch(t.Context(), access, r)
	kit.ExpectNoSecret(t, kit.ExpectFailure(t, d, class, words...))
}

func TestBaseRevisionsAndLinks(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		source, first := twoCommits(t, format)
		tags := map[string]string{"": "second", "main": "second", "v1": "first", first: "first", first[:8]: "first"}
		for tag, want := range tags {
			files, commit, d := Fetch(t.Context(), settings.Access{}, Request{Source: source, Tag: tag})
			if d.HasErrors() {
				t.Fatalf("%s %q: %s", format, tag, d)
			}
			if got, err := fs.ReadFile(files, "in/f"); string(got) != want || (commit == first) != (want == "first") {
				t.Errorf("%s %q: got %q at %s: %v", format, tag, got, commit, err)
			}
			for _, name := range []string{"out/f", "absolute/f", "loop", "../f"} {
				if _, err := fs.Stat(files, name); err == nil {
					t.Errorf("%s can be opened", name)
				}
			}
		}
		for _, tag := range []string{"v2", strings.Repeat("a", len(first))} {
			_, _, d := Fetch(t.Context(), settings.Access{}, Request{Source: source, Tag: tag})
			if len(d) != 1 || d[0].Class != diag.NotFound {
				t.Errorf("%s %s: got %q", format, tag, d)
			}
		}
	}
}

func TestEditedBaseInTheCacheIsNotUsed(t *testing.T) {
	source, first := twoCommits(t, "sha1")
	request := Request{Source: source, Tag: "main", Commit: first}
	online := settings.Access{CacheDir: t.TempDir()}
	offline := settings.Access{CacheDir: online.CacheDir, Offline: true}
	expectBase(t, online, request, "first")

	cached := filepath.Join(online.CacheDir, "git", first)
	kept, err := os.ReadFile(cached)
	if err != nil {
		t.Fatal(err)
	}
	kit.PutFile(t, cached, bytes.ReplaceAll(kept, []byte("first"), []byte("other")))
	expectNoBase(t, offline, request, diag.Checksum, "damaged in the cache")
	expectBase(t, online, request, "first")

	t.Setenv("PATH", t.TempDir()) // the cache needs no git
	expectBase(t, offline, request, "first")
}

func TestBaseAddress(t *testing.T) {
	for r, want := range map[Request]string{
		{Source: "example.invalid/org/repo"}:     "https://example.invalid/org/repo",
		{Source: "git@example.invalid:org/repo"}: "git@example.invalid:org/repo",
		{Source: "ssh://git@[::1]:22/repo"}:      "ssh://git@[::1]:22/repo",
		{Source: "../repo"}:                      "../repo",
		{Source: "--help"}:                       "",
		{Source: "ext::true"}:                    "",
		{Source: "ftp://example.invalid/r"}:      "",
		{Source: "https://u:p@example.invalid"}:  "",
		{Source: "/r", Tag: "--all"}:             "",
		{Source: "/r", Tag: "a:b"}:               "",
		{Source: "/r", Commit: "../a"}:           "",
	} {
		if got, err := r.address(); got != want || (err != nil) != (want == "") {
			t.Errorf("%+v: got %q, %v; want %q", r, got, err, want)
		}
	}
}
