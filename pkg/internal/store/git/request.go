package git

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/aicr/aicr/pkg/diag"
)

// protocols is in the format of GIT_ALLOW_PROTOCOL.
const protocols = "https:http:ssh:git:file"

// Request asks for one revision of a Git repository.
type Request struct {
	// Tag is a tag, a branch, a commit, or empty for the default branch. Commit, if set, overrules it.
	Source, Tag, Commit string
	Pos                 diag.Pos
}

func (r Request) revision() string {
	return cmp.Or(r.Commit, r.Tag, "HEAD")
}

func (r Request) describe() string {
	return r.Source + " at " + r.revision()
}

// address checks the request, and returns its source as git wants it.
func (r Request) address() (string, error) {
	if r.Source == "" || strings.HasPrefix(r.Source, "-") || strings.ContainsFunc(r.Source, unicode.IsControl) {
		return "", errors.New("the source is not the address of a Git repository")
	}
	if !isRefName(r.Tag) {
		return "", errors.New("the tag is not the name of a tag, a branch or a commit")
	}
	if r.Commit != "" && !isCommitID(r.Commit) {
		return "", errors.New("the pinned commit is not a whole commit ID")
	}
	if strings.Contains(r.Source, "://") {
		return urlAddress(r.Source)
	}
	return shortAddress(r.Source)
}

var errProtocol = errors.New("a Git source must use https, http, ssh, git or file")

func urlAddress(source string) (string, error) {
	scheme, rest, _ := strings.Cut(source, "://")
	if !slices.Contains(strings.Split(protocols, ":"), scheme) {
		return "", errProtocol
	}
	server, _, _ := strings.Cut(rest, "/")
	login, _, hasLogin := strings.Cut(server, "@")
	if hasLogin && strings.Contains(login, ":") {
		return "", errors.New("the source holds a password, which would reach the lock; use a Git credential helper")
	}
	return source, nil
}

// shortAddress takes a folder, USER@HOST:PATH, or HOST/PATH, which means https.
func shortAddress(source string) (string, error) {
	first, _, hasPath := strings.Cut(source, "/")
	// HELPER::ADDRESS would make git run a program.
	if strings.Contains(first, "::") {
		return "", errProtocol
	}
	isHost := strings.Index(first, ".") > 0 && !strings.ContainsAny(first, ":@")
	if isHost && hasPath {
		return "https://" + source, nil
	}
	return source, nil
}

// isRefName reports whether git would take a tag for a name, and not for an option or a refspec.
func isRefName(tag string) bool {
	if strings.HasPrefix(tag, "-") || strings.HasPrefix(tag, "+") {
		return false
	}
	return !strings.ContainsAny(tag, ` :*?[\^~`) && !strings.ContainsFunc(tag, unicode.IsControl)
}

// The lengths of an object's ID in Git's two formats.
const (
	sha1IDLen   = 40
	sha256IDLen = 64
)

func isCommitID(text string) bool {
	return isHex(text) && (len(text) == sha1IDLen || len(text) == sha256IDLen)
}

// mayBeCommitID also accepts an abbreviated one.
func mayBeCommitID(text string) bool {
	return isHex(text) && len(text) >= 4
}

func isHex(text string) bool {
	return strings.Trim(text, "0123456789abcdef") == ""
}
