package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/diag"
)

type verifyResult struct {
	ChecksumsPassed bool             `json:"checksumsPassed"`
	TrustLevel      string           `json:"trustLevel"`
	Files           int              `json:"files"`
	Edited          []string         `json:"edited,omitempty"`
	Errors          []jsonDiagnostic `json:"errors,omitempty"`
}

func (a *app) verifyCommand() *cobra.Command {
	var from sourceFlags
	format := "text"
	trust := "max"
	cmd := &cobra.Command{
		Use:     "verify BUNDLE",
		Short:   "Check that a bundle (folder, .tar.gz or oci://) is what was built",
		Example: "  aicr verify ./bundle",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			verified, d := bundle.Verify(cmd.Context(), args[0], from.sources(a).Access)
			if trust == "verified" || trust == "attested" {
				d.Errorf(diag.At("--min-trust-level "+trust), "checksums alone reach the level unverified").WithHint("%s", noSigning)
			}
			result := verifyResult{TrustLevel: "unknown", Errors: jsonDiagnostics(d)}
			if verified != nil {
				result.ChecksumsPassed = true
				result.TrustLevel = "unverified"
				result.Files = verified.Files
				result.Edited = verified.Edited
			}
			if format == "json" {
				return cmp.Or(a.printJSON(result), a.check(d))
			}
			a.summarize("Verified %s: %s match checksums.txt.", args[0], count(result.Files-len(result.Edited), "file"))
			for _, edited := range result.Edited {
				a.summarize("Edited, as it may be: %s", edited)
			}
			return a.check(d)
		},
	}
	choiceFlag(cmd, &format, "format", "t", "output format", "text", "json")
	choiceFlag(cmd, &trust, "min-trust-level", "", "level to demand; the two that need a signature always fail", "max", "verified", "attested", "unverified", "unknown")
	from.addRegistryFlags(cmd)
	refuseFlags(cmd, noSigning, "require-creator", "cli-version-constraint", "certificate-identity-regexp", "key", "trust-root")
	return cmd
}
