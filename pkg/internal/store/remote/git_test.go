package remote

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/testkit/testcluster"
)

// twoCommits makes a repository in which d/f says "first" at the tag v1, and "second" on main.
func twoCommits(t *testing.T, format string) (source, first string) {
	testcluster.Tool(t, "git")
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `git init -q -b main --object-format=`+format+`
		git config user.name test; git config user.email test@example.invalid
		mkdir d; printf first >d/f; ln -s d in; ln -s ../d out; ln -s "$PWD/d" absolute; ln -s loop loop
		git add .; git commit -qm one; git tag -am one v1; git rev-parse HEAD
		printf second >d/f; git commit -qam two`)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return "file://" + cmd.Dir, strings.TrimSpace(string(out))
}

func TestBaseRevisionsAndLinks(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		source, first := twoCommits(t, format)
		for tag, want := range map[string]string{"": "second", "main": "second", "v1": "first", first: "first", first[:8]: "first"} {
			files, commit, d := New(Config{}).Base(t.Context(), BaseRequest{Source: source, Tag: tag})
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
			if _, _, d := New(Config{}).Base(t.Context(), BaseRequest{Source: source, Tag: tag}); len(d) != 1 || d[0].Class != diag.NotFound {
				t.Errorf("%s %s: got %q", format, tag, d)
			}
		}
	}
}

func TestEditedBaseInTheCacheIsNotUsed(t *testing.T) {
	source, first := twoCommits(t, "sha1")
	request := BaseRequest{Source: source, Tag: "main", Commit: first}
	cache := t.TempDir()
	online := New(Config{CacheDir: cache})
	offline := New(Config{CacheDir: cache, Offline: true})
	_, _, d := online.Base(t.Context(), request)
	kept, err := os.ReadFile(online.basePath(first))
	if err == nil {
		err = os.WriteFile(online.basePath(first), bytes.ReplaceAll(kept, []byte("first"), []byte("other")), 0o600)
	}
	if err != nil {
		t.Fatal(err, d)
	}
	if _, _, d := offline.Base(t.Context(), request); len(d) != 1 || d[0].Class != diag.Checksum {
		t.Errorf("got %q", d)
	}
	for _, client := range []*Client{online, offline} {
		files, _, d := client.Base(t.Context(), request)
		if d.HasErrors() {
			t.Fatal(d)
		}
		if got, err := fs.ReadFile(files, "d/f"); string(got) != "first" {
			t.Errorf("got %q: %v", got, err)
		}
	}
}

func TestBaseAddress(t *testing.T) {
	for r, want := range map[BaseRequest]string{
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
