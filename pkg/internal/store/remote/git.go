package remote

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/store/textfile"
)

const (
	gitTimeout  = 5 * time.Minute
	maxBaseSize = 512 << 20
)

// BaseRequest asks for one revision of a Git repository.
type BaseRequest struct {
	// Tag is a tag, a branch, a commit, or empty for the default branch. Commit, if set, overrules it.
	Source, Tag, Commit string
	Pos                 diag.Pos
}

// Base returns the files of a revision, and its commit.
func (c *Client) Base(ctx context.Context, r BaseRequest) (fs.FS, string, diag.List) {
	var d diag.List
	address, err := r.address()
	if err != nil {
		d.Errorf(r.Pos, "%v", err)
		return nil, "", d
	}
	if r.Commit == "" && isCommitID(r.Tag) {
		r.Commit = r.Tag
	}
	files, cacheErr := c.cachedBase(r.Commit)
	if cacheErr == nil {
		return files, r.Commit, d
	}
	what := r.Source + " at " + cmp.Or(r.Commit, r.Tag, "HEAD")
	if c.config.Offline {
		state := "is not in the cache"
		class := diag.Unavailable
		if !errors.Is(cacheErr, fs.ErrNotExist) {
			state = "is damaged in the cache"
			class = diag.Checksum
		}
		d.Errorf(r.Pos, "%s %s, and this run may not use the network", what, state).WithClass(class).
			WithHint("run `aicr lock` where the repository is in reach")
		return nil, "", d
	}
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	commit, objects, err := c.fetchObjects(ctx, address, r)
	if err == nil {
		files, err = readCommit(objects, commit)
	}
	if err != nil {
		// git's configuration can put a token into the address that it quotes.
		d.Errorf(r.Pos, "cannot fetch %s: %s", what, withoutSecrets(err.Error())).WithClass(gitClass(err)).Hint = gitHint(err)
		return nil, "", d
	}
	if c.config.CacheDir != "" {
		if err := textfile.Write(c.basePath(commit), objects); err != nil {
			d.Warnf(r.Pos, "cannot keep %s in the cache: %v", what, err).WithHint("set AICR_CACHE_DIR to a folder that you can write")
		}
	}
	return files, commit, d
}

func (c *Client) basePath(commit string) string {
	return filepath.Join(c.config.CacheDir, "git", commit)
}

func (c *Client) cachedBase(commit string) (fs.FS, error) {
	if commit == "" || c.config.CacheDir == "" {
		return nil, fs.ErrNotExist
	}
	info, err := os.Stat(c.basePath(commit))
	if err != nil {
		return nil, fs.ErrNotExist
	}
	if !info.Mode().IsRegular() || info.Size() > maxBaseSize {
		return nil, errDamagedObjects
	}
	objects, err := os.ReadFile(c.basePath(commit))
	if err != nil {
		return nil, err
	}
	return readCommit(objects, commit)
}

// address checks the request, and returns its source as git wants it.
func (r BaseRequest) address() (string, error) {
	scheme, rest, isURL := strings.Cut(r.Source, "://")
	first, _, hasPath := strings.Cut(cmp.Or(rest, r.Source), "/")
	user, _, hasUser := strings.Cut(first, "@")
	switch {
	case r.Source == "" || r.Source[0] == '-' || strings.ContainsFunc(r.Source, unicode.IsControl):
		return "", errors.New("the source is not the address of a Git repository")
	case strings.IndexAny(r.Tag, "-+") == 0 || strings.ContainsAny(r.Tag, ` :*?[\^~`) || strings.ContainsFunc(r.Tag, unicode.IsControl):
		return "", errors.New("the tag is not the name of a tag, a branch or a commit")
	case r.Commit != "" && !isCommitID(r.Commit):
		return "", errors.New("the pinned commit is not a whole commit ID")
	case isURL && !slices.Contains(strings.Split(gitProtocols, ":"), scheme), !isURL && strings.Contains(first, "::"):
		return "", errors.New("a Git source must use https, http, ssh, git or file")
	case isURL && hasUser && strings.Contains(user, ":"):
		return "", errors.New("the source holds a password, which would reach the lock; use a Git credential helper")
	case !isURL && hasPath && strings.Index(first, ".") > 0 && !strings.ContainsAny(first, ":@"):
		return "https://" + r.Source, nil
	}
	return r.Source, nil
}

func isCommitID(s string) bool {
	return (len(s) == 40 || len(s) == 64) && onlyHexDigits(s)
}

func onlyHexDigits(s string) bool { return strings.Trim(s, "0123456789abcdef") == "" }

func gitClass(err error) diag.Class {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return diag.Timeout
	case errors.Is(err, errNoRevision), strings.HasSuffix(err.Error(), "' not found"):
		return diag.NotFound
	case errors.Is(err, errDamagedObjects):
		return diag.Checksum
	case errors.Is(err, errBaseTooLarge):
		return diag.Invalid
	}
	return diag.Unavailable
}

func gitHint(err error) string {
	text := err.Error()
	switch {
	case strings.Contains(text, "terminal prompts disabled"), strings.Contains(text, "Authentication failed"):
		return "check the address, and store the login in a Git credential helper"
	case strings.Contains(text, "certificate"):
		return "name the server's CA in GIT_SSL_CAINFO, or add --insecure-tls"
	}
	return ""
}
