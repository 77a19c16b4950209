// Package git gets remote Kustomize bases: the files of one commit of a Git repository.
//
// The user's git program fetches a commit (fetch.go), and its objects are cached as one file. Every
// use reads the files from those objects, and so checks them against the commit's ID (objects.go).
package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/cache"
	"github.com/aicr/aicr/pkg/internal/store/transport"
)

const (
	fetchTimeout = 5 * time.Minute
	maxSize      = 512 << 20
	maxFiles     = 500_000
)

var (
	errNoRevision = errors.New("the repository has no such tag, branch or commit")
	errDamaged    = errors.New("the files do not match the commit")
	errTooLarge   = fmt.Errorf("a base is limited to %d MiB and %d files", maxSize>>20, maxFiles)
)

// Fetch returns the files of a revision, and its commit. A commit in the cache needs neither git
// nor the network.
func Fetch(ctx context.Context, access settings.Access, r Request) (fs.FS, string, diag.List) {
	var d diag.List
	address, err := r.address()
	if err != nil {
		d.Errorf(r.Pos, "%v", err)
		return nil, "", d
	}
	if r.Commit == "" && isCommitID(r.Tag) {
		r.Commit = r.Tag
	}
	files, err := fromCache(cache.Dir(access.CacheDir), r.Commit)
	if err == nil {
		return files, r.Commit, nil
	}
	if access.Offline {
		return nil, "", reportOffline(r, err)
	}
	return fromRepository(ctx, access, address, r)
}

func fromCache(dir cache.Dir, commit string) (fs.FS, error) {
	objects, err := dir.Commit(commit, maxSize)
	if err != nil {
		return nil, err
	}
	return readCommit(objects, commit)
}

func fromRepository(ctx context.Context, access settings.Access, address string, r Request) (fs.FS, string, diag.List) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	commit, objects, err := fetchObjects(ctx, environment(access), address, r)
	if err != nil {
		return nil, "", reportFetch(r, err)
	}
	files, err := readCommit(objects, commit)
	if err != nil {
		return nil, "", reportFetch(r, err)
	}
	var d diag.List
	if err := cache.Dir(access.CacheDir).PutCommit(commit, objects); err != nil {
		d.Warnf(r.Pos, "cannot keep %s in the cache: %v", r.describe(), err).
			WithHint("set AICR_CACHE_DIR to a folder that you can write")
	}
	return files, commit, d
}

func reportOffline(r Request, cacheErr error) diag.List {
	state := "is damaged in the cache"
	class := diag.Checksum
	if errors.Is(cacheErr, fs.ErrNotExist) {
		state = "is not in the cache"
		class = diag.Unavailable
	}
	var d diag.List
	d.Errorf(r.Pos, "%s %s, and this run may not use the network", r.describe(), state).WithClass(class).
		WithHint("run `aicr lock` where the repository is in reach")
	return d
}

func reportFetch(r Request, err error) diag.List {
	var d diag.List
	// git's configuration can put a token into the address that it quotes.
	failed := d.Errorf(r.Pos, "cannot fetch %s: %s", r.describe(), transport.Redact(err.Error()))
	failed.Class = classOf(err)
	failed.Hint = hintFor(err)
	return d
}

func classOf(err error) diag.Class {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return diag.Timeout
	case errors.Is(err, errNoRevision), strings.HasSuffix(err.Error(), "' not found"):
		return diag.NotFound
	case errors.Is(err, errDamaged):
		return diag.Checksum
	case errors.Is(err, errTooLarge):
		return diag.Invalid
	}
	return diag.Unavailable
}

func hintFor(err error) string {
	switch {
	case gitSaid(err, "terminal prompts disabled"), gitSaid(err, "Authentication failed"):
		return "check the address, and store the login in a Git credential helper"
	case gitSaid(err, "certificate"):
		return "name the server's CA in GIT_SSL_CAINFO, or add --insecure-tls"
	}
	return ""
}
