package resolve

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// gitPrefix may start one of Kustomize's addresses, and means nothing.
const gitPrefix = "git::"

// refuseKustomizeURL reports a source that holds a folder or a revision as Kustomize's own addresses
// do, which Git would take for part of the repository's name.
func refuseKustomizeURL(ref *spec.Ref, d *diag.List) (refused bool) {
	_, isLocal := ref.LocalSource()
	mayBeBase := ref.Type == spec.TypeKustomize && !isLocal || isUntypedURL(ref)
	if !mayBeBase {
		return false
	}
	address, query, _ := strings.Cut(strings.TrimPrefix(ref.Source, gitPrefix), "?")
	repository, folder := cutFolder(address)
	if repository == ref.Source {
		return false
	}
	parameters, _ := url.ParseQuery(query) // what does parse is enough for the hint
	fields := fmt.Sprintf("source: %s, path: %s", repository, path.Join(".", folder, ref.Path))
	if tag := cmp.Or(parameters.Get("ref"), parameters.Get("version"), ref.Tag); tag != "" {
		fields += ", tag: " + tag
	}
	d.Errorf(ref.At("source"), "the source of %s is a Kustomize URL, and must name only the repository", ref.Name).
		WithHint("write %s", fields)
	return true
}

// isUntypedURL reports whether a component counts as a chart only because its path is within its source.
func isUntypedURL(ref *spec.Ref) bool {
	_, isLocal := ref.LocalSource()
	isInCatalog := isLocal && !strings.HasPrefix(ref.Source, "file:///")
	return !isInCatalog && ref.Node.Get("type") == nil && ref.Version == "" && ref.Chart == ""
}

// cutFolder splits an address where its repository is sure to end. Other hosts than GitHub have
// groups within groups, so the number of parts says nothing there.
func cutFolder(address string) (repository, folder string) {
	start := 0
	if scheme, _, found := strings.Cut(address, "://"); found {
		start = len(scheme + "://")
	}
	end := repositoryLength(address[start:])
	if end < 0 || strings.Trim(address[start+end:], "/") == "" {
		return address, ""
	}
	return address[:start+end], strings.Trim(address[start+end:], "/")
}

// repositoryLength takes an address without its scheme, and returns -1 if all of it is the repository.
func repositoryLength(address string) int {
	if i := strings.Index(address, "//"); i > 0 {
		return i
	}
	host, _, _ := strings.Cut(address, "/")
	if i := strings.Index(address[len(host):], ".git/"); i >= 0 {
		return len(host) + i + len(".git")
	}
	if before, after, found := strings.Cut(address, "/_git/"); found {
		name, _, _ := strings.Cut(after, "/")
		return len(before + "/_git/" + name)
	}
	for _, github := range []string{"github.com/", "git@github.com/", "git@github.com:"} {
		rest, found := strings.CutPrefix(address, github)
		if parts := strings.SplitN(rest, "/", 3); found && len(parts) == 3 {
			return len(github + parts[0] + "/" + parts[1])
		}
	}
	return -1
}
