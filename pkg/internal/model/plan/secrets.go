package plan

import (
	"fmt"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// SourceKind is where a ValueSource lies. It is also the key in a recipe's valuesFrom.
type SourceKind string

// The kinds of ValueSource.
const (
	FromSOPS   SourceKind = "sops"
	FromSecret SourceKind = "secret"
	FromEnv    SourceKind = "env"
)

// ValueSource refers to values that only the installer reads.
type ValueSource struct {
	Kind SourceKind
	// Name is the file's path in the catalog, the Secret's name, or the variable's.
	Name string
	// Key is the Secret's key.
	Key string
	// Path has map keys only, and is the one value that is set, as text. Without it the source is a values file.
	Path yml.Path
	// File is the ciphertext of a SOPS source.
	File EncryptedFile
	// MadeBy is the earlier release whose manifests hold the Secret, if there is one.
	MadeBy string
	Pos    diag.Pos
}

// String names the source for people.
func (s ValueSource) String() string {
	switch s.Kind {
	case FromSecret:
		return fmt.Sprintf("key %s of Secret %s", s.Key, s.Name)
	case FromEnv:
		return "environment variable " + s.Name
	default:
		return "SOPS file " + s.Name
	}
}

// EncryptedFile is a file that SOPS has encrypted.
type EncryptedFile struct {
	// Name is its path within the release's folder.
	Name string
	// Text is the file as it is, since SOPS's checksum covers the order of its values.
	Text string
	// Documents are its YAML documents, with the ciphertext and SOPS's metadata.
	Documents []*yml.Node
}

// Secrets returns the documents of a manifest as objects, still encrypted.
func (f EncryptedFile) Secrets() []kube.Object {
	secrets := make([]kube.Object, len(f.Documents))
	for i, doc := range f.Documents {
		secrets[i].Node = doc
	}
	return secrets
}

// ValuesFrom returns the sources that are laid over the values of the release's chart, in order.
func (r Release) ValuesFrom() []ValueSource {
	chart, _ := r.Chart()
	return chart.ValuesFrom
}

// ReadsSecret reports whether one of the release's values comes from a Secret in the cluster.
func (r Release) ReadsSecret() bool {
	return slices.ContainsFunc(r.ValuesFrom(), func(source ValueSource) bool { return source.Kind == FromSecret })
}

// HasCiphertext reports whether the installer must decrypt anything.
func (p Plan) HasCiphertext() bool {
	isSOPS := func(source ValueSource) bool { return source.Kind == FromSOPS }
	return slices.ContainsFunc(p.Releases, func(r Release) bool {
		return len(r.EncryptedManifests()) > 0 || slices.ContainsFunc(r.ValuesFrom(), isSOPS)
	})
}

// EncryptedManifests returns the release's files of encrypted Secrets.
func (r Release) EncryptedManifests() []EncryptedFile {
	manifests, _ := r.Manifests()
	return manifests.Encrypted
}
