package argocd

import (
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

// checkPathIsText refuses a folder whose name Argo CD would expand in the path of a values file.
func checkPathIsText(options settings.Options, d *diag.List) {
	if strings.Contains(options.RepoPath, "$") {
		d.Errorf(options.Origins.At("repo-path", options.RepoPath), "Argo CD reads $ in this path as a variable").
			WithHint("choose a folder without $ in its name")
	}
}
