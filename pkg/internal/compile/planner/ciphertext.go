package planner

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/sops"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/catalog"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

const (
	encryptedValuesHint = "name an encrypted values file in valuesFrom, as `- sops: FILE`"
	encryptedSecretHint = "put Secrets alone into a file of manifestFiles, and encrypt it with " +
		"--encrypted-regex '^(data|stringData)$'"
)

func isSecretManifest(doc *yml.Node) bool {
	return doc.Get("kind").Str() == "Secret" && doc.Get("apiVersion").Str() == "v1"
}

// isDecryptedInCluster reports whether an object is for an operator that decrypts it, as a SopsSecret is.
func isDecryptedInCluster(doc *yml.Node) bool {
	return strings.HasPrefix(doc.Get("kind").Str(), "Sops")
}

// encryptedDocuments returns the documents of a manifest that the installer must decrypt, and nil for any other.
func encryptedDocuments(src *diag.Source) []*yml.Node {
	if !strings.Contains(src.Text, sops.Marker) {
		return nil
	}
	documents := yml.Parse(src, &diag.List{}) // it may be a template, whose output is looked at later
	needsKey := func(doc *yml.Node) bool { return sops.IsEncrypted(doc) && !isDecryptedInCluster(doc) }
	if !slices.ContainsFunc(documents, needsKey) {
		return nil
	}
	return documents
}

// withEncrypted returns a release of manifests with one more file of encrypted Secrets.
func (c *component) withEncrypted(r plan.Release, src *diag.Source, documents []*yml.Node) plan.Release {
	for _, doc := range documents {
		c.checkEncryptedSecret(doc)
	}
	manifests, _ := r.Manifests()
	manifests.Encrypted = append(slices.Clip(manifests.Encrypted), plan.EncryptedFile{
		Name:      fmt.Sprintf("secrets/manifest-%d.sops.yaml", len(manifests.Encrypted)+1),
		Text:      src.Text,
		Documents: documents,
	})
	r.Content = manifests
	return r
}

func (c *component) checkEncryptedSecret(doc *yml.Node) {
	outsideData := doc.With("data", nil).With("stringData", nil).With(sops.MetadataKey, nil)
	misplaced := sops.FindCiphertext(outsideData)
	switch {
	case doc.Get("kind") == nil:
		c.d.Errorf(doc.Pos, "this encrypted document is not a Kubernetes object").WithHint(encryptedValuesHint)
	case misplaced != nil:
		c.d.Errorf(misplaced.Pos, "only a Secret's data and stringData can be encrypted").WithHint(encryptedSecretHint)
	case !isSecretManifest(doc):
		c.d.Errorf(doc.At("kind"), "only Secrets can be decrypted, and this is a %s", doc.Get("kind").Str()).
			WithHint(encryptedSecretHint)
	case !sops.IsEncrypted(doc):
		c.d.Errorf(doc.Pos, "this document was added to the file after it was encrypted, so SOPS will refuse it").
			WithHint("add it with `sops edit`")
	default:
		kube.Objects([]*yml.Node{doc}, c.d)
		warnUnreplaced(doc, "an encrypted file", c.d)
		c.refuseTemplate(doc.Get("metadata"))
	}
}

// refuseTemplate reports a template in an encrypted file, which cannot be run: SOPS refuses a file that has changed.
func (c *component) refuseTemplate(metadata *yml.Node) {
	for _, key := range []string{"name", "namespace"} {
		if value := metadata.Get(key); strings.Contains(value.Str(), "{{") {
			c.d.Errorf(value.Pos, "an encrypted file is not run as a template").
				WithHint("write the value itself; without a namespace, the Secret goes into the component's")
		}
	}
}

// refuseCiphertext reports an encrypted value in a tree that nothing will decrypt.
func (c *component) refuseCiphertext(root *yml.Node, what, hint string) {
	if found := sops.FindCiphertext(root); found != nil {
		c.d.Errorf(found.Pos, "%s SOPS ciphertext, which would reach the cluster as it is", what).WithHint("%s", hint)
	}
}

func (c *component) refuseEncryptedObjects(objects []kube.Object) {
	for _, o := range objects {
		if !isDecryptedInCluster(o.Node) {
			c.refuseCiphertext(o.Node, o.Kind()+" "+o.Name()+" holds", encryptedSecretHint)
		}
	}
}

// remarkPlainCredentials points out the user's values that look like credentials.
func (c *component) remarkPlainCredentials() {
	isUsers := func(value *yml.Node) bool { return !catalog.IsBuiltin(value.Pos.File()) }
	c.values.WalkSecrets(isUsers, func(path yml.Path, value *yml.Node) {
		if sops.FindCiphertext(value) == nil && !isNameOrDate(path, value.Text) {
			c.d.Infof(value.Pos, "%s looks like a credential, and is written into the bundle as it is", path).
				WithHint("give it by reference with valuesFrom, or use a chart value that names an existing Secret")
		}
	})
}

// isNameOrDate finds what charts keep under a credential's name and is none, such as pullSecret: docker-hub.
func isNameOrDate(path yml.Path, text string) bool {
	if _, err := time.Parse(time.RFC3339, text); err == nil {
		return true
	}
	mayNameSecret := strings.Contains(strings.ToLower(path.String()), "secret") && strings.ContainsAny(text, "-/")
	return mayNameSecret && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz-./") == ""
}
