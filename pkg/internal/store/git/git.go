// Package git gets remote Kustomize bases.
package git

import (
	"context"
	"io/fs"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/store/remote"
)

// Request asks for one revision of a Git repository.
type Request = remote.BaseRequest

// Fetch returns the files of a revision, and its commit.
func Fetch(ctx context.Context, access settings.Access, r Request) (fs.FS, string, diag.List) {
	return remote.New(remote.Config(access)).Base(ctx, r)
}
