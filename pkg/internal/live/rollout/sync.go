package rollout

import (
	"context"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/live/conn"
	"github.com/aicr/aicr/pkg/internal/live/releases"
)

// Sync installs the releases that differ from the bundle.
func Sync(ctx context.Context, c *conn.Conn, b releases.Bundle, o Options) (Result, diag.List) {
	return Result{}, unsupported()
}

// History returns the recorded runs of a bundle, oldest first.
func History(ctx context.Context, c *conn.Conn, name, inventoryNamespace string) ([]Run, diag.List) {
	return nil, unsupported()
}

// Rollback undoes every run after run to, which may be 0 or Previous.
func Rollback(ctx context.Context, c *conn.Conn, tools releases.Bundle, to int, o Options) (Result, diag.List) {
	return Result{}, unsupported()
}

func unsupported() diag.List {
	var d diag.List
	d.Errorf(diag.Pos{}, "this build cannot yet change the releases of a helm bundle")
	return d
}
