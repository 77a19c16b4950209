package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// repository is a bare repository in a temporary folder. Nothing is checked out, so no filter or
// submodule comes into play.
type repository struct {
	dir string
	env []string
}

// fetchObjects returns a revision's commit, and its objects as `git cat-file --batch` prints them.
func fetchObjects(ctx context.Context, env []string, address string, r Request) (string, []byte, error) {
	temp, err := os.MkdirTemp("", "aicr-git-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(temp)

	// A repository can fetch only from one of its own object format, which is not known beforehand.
	repo := repository{dir: filepath.Join(temp, "sha1"), env: env}
	commit, err := repo.initAndFetch(ctx, "sha1", address, r.revision())
	if gitSaid(err, "mismatched algorithms") {
		repo.dir = filepath.Join(temp, "sha256")
		commit, err = repo.initAndFetch(ctx, "sha256", address, r.revision())
	}
	if err != nil {
		return "", nil, err
	}
	if r.Commit != "" && commit != r.Commit {
		return "", nil, errNoRevision
	}
	ids, err := repo.run(ctx, nil, "rev-list", "--objects", "--no-object-names", "--no-walk", commit, "--")
	if err != nil {
		return "", nil, err
	}
	objects, err := repo.run(ctx, ids, "cat-file", "--batch")
	return commit, objects, err
}

// initAndFetch creates the repository, gets a revision and returns its commit.
func (r repository) initAndFetch(ctx context.Context, format, address, revision string) (string, error) {
	if _, err := r.run(ctx, nil, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
		return "", err
	}
	fetched := "FETCH_HEAD"
	err := r.fetch(ctx, "--depth=1", "--", address, revision)
	if gitSaid(err, "support shallow") {
		err = r.fetch(ctx, "--", address, revision)
	}
	// A short commit ID cannot be asked for, and some servers refuse a whole one too.
	if err != nil && mayBeCommitID(revision) {
		fetched = revision
		err = r.fetch(ctx, "--", address, "+refs/heads/*:refs/remotes/source/*", "+refs/tags/*:refs/remotes/tags/*")
	}
	if gitSaid(err, "couldn't find remote ref") {
		return "", errNoRevision
	}
	if err != nil {
		return "", err
	}
	return r.commitOf(ctx, fetched)
}

func (r repository) fetch(ctx context.Context, args ...string) error {
	command := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	_, err := r.run(ctx, nil, append(command, args...)...)
	return err
}

func (r repository) commitOf(ctx context.Context, revision string) (string, error) {
	commit, err := r.run(ctx, nil, "rev-parse", "--verify", "--quiet", revision+"^{commit}")
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		return "", errNoRevision
	}
	return strings.TrimSpace(string(commit)), nil
}
