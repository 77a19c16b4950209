package script

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// WrapFile is the script of a folder that stands in front of Helm, to add secret values and patches.
const WrapFile = "wrap.sh"

// Source is where a step's secret values are read from.
type Source struct {
	// Kind is sops, secret or env.
	Kind string
	// Name is a file in the folder, a Secret or a variable. Key is the Secret's key.
	Name, Key string
	// Path has the keys of the one value that is set. Empty means that the source is a values file.
	Path []string
}

// IsWrapped reports whether the step's folder has a WrapFile.
func (s Step) IsWrapped() bool { return len(s.Sources) > 0 || s.Patched }

// HasSecrets reports whether any step reads secret values.
func (b Bundle) HasSecrets() bool {
	return slices.ContainsFunc(b.Steps, func(s Step) bool { return len(s.Sources) > 0 })
}

const wrapHeader = heading + "Runs `helm ...` with this release's secret values and patches.\n" +
	`source "$(dirname -- "${BASH_SOURCE[0]}")/../lib/wrap.sh" || exit` + "\n"

// throughWrapper goes before a Helm command in a folder's script. A dry run prints it, so it names the context.
const throughWrapper = `env "HELM_KUBECONTEXT=$HELM_KUBECONTEXT" bash ./` + WrapFile

// Wrap returns the WrapFile of a step that IsWrapped.
func Wrap(s Step) []byte {
	text := wrapHeader
	var layers []string
	if len(s.Sources) > 0 {
		text += "load secrets mask\n" + "namespace=" + literal(s.Namespace) + "\n"
		layers = append(layers, "with_secrets")
	}
	for _, source := range s.Sources {
		parts := []string{"from_" + source.Kind, literal(source.Name)}
		if source.Key != "" {
			parts = append(parts, literal(source.Key))
		}
		for _, key := range source.Path {
			parts = append(parts, literal(key))
		}
		text += command(parts...)
	}
	if s.Patched {
		text += "load patch newlines\n"
		layers = append(layers, "with_patches")
	}
	return []byte(text + strings.Join(layers, " ") + ` run "$@"` + "\n")
}

const checkSecretsHeader = heading + "A helmfile hook that stops a run which lacks a secret. Written by aicr.\n" +
	"# Its arguments are helmfile's command, and the index of the step that it is run for.\n" +
	loadCommon + "load cluster releases chart objects render makers\n\n"

// CheckSecrets returns the helmfile hook of a bundle that HasSecrets.
func CheckSecrets(b Bundle) []byte {
	return append([]byte(checkSecretsHeader+stepLines(b)), source("check-secrets.sh")...)
}

// UsesVariable reports whether the scripts have a variable of that name, which would hide the user's.
func UsesVariable(name string) bool {
	name = regexp.QuoteMeta(name)
	use := regexp.MustCompile(`\$\{?` + name + `\b|(?m)(^|\s)` + name + `\+?=`)
	outer, _ := fs.Glob(sources, "sh/*.sh") // Only a malformed pattern is an error.
	library, _ := fs.Glob(sources, "sh/lib/*.sh")
	return slices.ContainsFunc(slices.Concat(outer, library), func(path string) bool {
		return use.Match(source(strings.TrimPrefix(path, "sh/")))
	})
}
