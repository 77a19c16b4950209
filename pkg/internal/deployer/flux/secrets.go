package flux

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/deployer/layout"
	"github.com/aicr/aicr/pkg/internal/model/plan"
	"github.com/aicr/aicr/pkg/internal/model/settings"
)

// defaultKeySecret is the name under which Flux's manual keeps the age key.
const defaultKeySecret = "sops-age"

// decryption is the field of a Flux Kustomization that has it decrypt.
type decryption struct {
	Provider  string    `json:"provider"`
	SecretRef reference `json:"secretRef"`
}

func decryptionOf(options settings.Options) *decryption {
	name := cmp.Or(options.FluxSOPSSecret, defaultKeySecret)
	return &decryption{Provider: "sops", SecretRef: reference{Name: name}}
}

// valueSources returns a release's valuesFrom as Flux's, and adds a Secret for each SOPS file.
func (w *writer) valueSources(r plan.Release) []valuesReference {
	var refs []valuesReference
	for i, source := range r.ValuesFrom() {
		if source.Kind == plan.FromSOPS {
			refs = append(refs, w.addValuesSecret(r, source, fmt.Sprintf("%s.sops-values-%d", r.Name, i+1)))
			continue
		}
		ref := valuesReference{Kind: "Secret", Name: source.Name, ValuesKey: source.Key}
		if source.Path != nil {
			w.checkTargetPath(r, i)
			ref.TargetPath = source.Path.String()
			ref.Literal = true // or Flux would read the value as --set does
		}
		refs = append(refs, ref)
	}
	return refs
}

// checkTargetPath refuses a path that the HelmRelease's schema would, or that Helm's --set parser cannot follow.
func (w *writer) checkTargetPath(r plan.Release, index int) {
	const maxLength = 250
	source := r.ValuesFrom()[index]
	text := source.Path.String()
	if len(text) > maxLength || !regexp.MustCompile(`^[\w./\\-]+$`).MatchString(text) {
		const message = "Flux cannot set the path %s: it takes up to %d letters, digits and any of _ - . /"
		w.d.Errorf(source.Pos, message, text, maxLength).
			WithHint("put a values file into the Secret's key, and leave out the path")
		return
	}
	if obstacle, at := valueInTheWay(r, index); obstacle != nil {
		w.d.Errorf(source.Pos, "Flux cannot set %s, because %s is %s and not a map", text, at, obstacle.Kind).
			WithNote(obstacle.Pos, "it is set here").
			WithHint("remove that value, or put a values file into the Secret's key and leave out the path")
	}
}

// valueInTheWay returns a value above a source's path that is known not to be a map by that source's turn.
func valueInTheWay(r plan.Release, index int) (*yml.Node, yml.Path) {
	values := r.ChartValues()
	for _, earlier := range r.ValuesFrom()[:index] {
		switch {
		case earlier.Path != nil:
			values = values.Set(earlier.Path, yml.Text("", earlier.Pos))
		case len(earlier.File.Documents) > 0:
			values = yml.Merge(values, earlier.File.Documents[0])
		default:
			values = nil // a Secret's values file may replace anything
		}
	}
	target := r.ValuesFrom()[index].Path
	for end := 1; end < len(target); end++ {
		if value := values.Lookup(target[:end]); value != nil && !value.Is(yml.Map) {
			return value, target[:end]
		}
	}
	return nil, nil
}

// addValuesSecret has Kustomize make a Secret of a SOPS values file, which Flux decrypts beforehand.
func (w *writer) addValuesSecret(r plan.Release, source plan.ValueSource, name string) valuesReference {
	extension := extensionForFormat(source.File.Text)
	if extension == "" {
		const message = "Flux would not see that %s is encrypted, since it is not as SOPS wrote it"
		w.d.Errorf(source.Pos, message, source.Name).
			WithHint("have SOPS write it again with `sops rotate --in-place`, and keep formatters away from it")
	}
	if size := len(source.File.Text); size > layout.MaxConfigMapData {
		w.d.Errorf(source.Pos, "%s takes %d KiB, more than a Secret holds", source.Name, size>>10).
			WithHint("split it into several files")
	}
	key := valuesKey([]byte(source.File.Text), extension)
	metadata := w.valuesHeader(r, "Secret", name).Metadata
	w.kustomization.SecretGenerator = append(w.kustomization.SecretGenerator, secretGenerator{
		Name:      name,
		Namespace: metadata.Namespace,
		Files:     []string{key + "=" + r.Folder + "/" + source.File.Name},
		// Kustomize would not put a hashed name into a HelmRelease. The key changes instead.
		Options: generatorOptions{
			DisableNameSuffixHash: true,
			Labels:                metadata.Labels,
			Annotations:           metadata.Annotations,
		},
	})
	return valuesReference{Kind: "Secret", Name: name, ValuesKey: key}
}

// extensionForFormat returns how the Secret's key for a SOPS file ends, or "" if Flux would pass it on encrypted.
// Flux takes the format from the key, and decrypts only a file that has these very bytes.
func extensionForFormat(text string) string {
	switch {
	case strings.Contains(text, "mac: ENC["):
		return ".yaml"
	case strings.Contains(text, `"mac": "ENC[`):
		return ".json"
	}
	return ""
}

// namespaceTransformer fills in the namespace of the objects that name none, as Helm would.
const namespaceTransformer = `{apiVersion: builtin, kind: NamespaceTransformer, ` +
	`metadata: {name: release, namespace: %q}, unsetOnly: true}`

// addEncryptedSecrets gives a release's encrypted Secrets to the Kustomization, since only that decrypts.
// They are therefore in place before any release is installed.
func (w *writer) addEncryptedSecrets(r plan.Release) {
	files := r.EncryptedManifests()
	if len(files) == 0 {
		return
	}
	own := newKustomizeFile()
	own.Transformers = []string{fmt.Sprintf(namespaceTransformer, r.Namespace)}
	own.CommonAnnotations = map[string]string{substituteAnnotation: "disabled"}
	for _, file := range files {
		own.Resources = append(own.Resources, path.Base(file.Name))
		for _, secret := range file.Secrets() {
			w.checkSecretIsNew(r, secret)
		}
	}
	folder := path.Dir(files[0].Name)
	w.files.Add(r.Folder+"/"+folder+"/"+kustomizationFile, yml.Marshal(own))
	w.files.Add(r.Folder+"/.helmignore", []byte(folder+"/\n"))
	w.resources = append(w.resources, r.Folder+"/"+folder)
}

// checkSecretIsNew refuses a second copy, with which Kustomize would build nothing at all.
func (w *writer) checkSecretIsNew(r plan.Release, secret kube.Object) {
	id := secret.ID()
	id.Namespace = cmp.Or(id.Namespace, r.Namespace)
	pos := secret.Node.At("metadata", "name")
	if first, repeated := w.secrets[id]; repeated {
		w.d.Errorf(pos, "%s is in the bundle twice, in %s and in %s, which Flux refuses", id, first, r.Name).
			WithHint("keep it in one component, and have the other depend on that")
	}
	w.secrets[id] = r.Name
}

const decryptionInstructions = "\nThis bundle holds SOPS ciphertext. **The Kustomization must decrypt it**, " +
	"or charts are given the ciphertext as values.\nPut your age key into the Kustomization's namespace:\n\n" +
	"```sh\nkubectl create secret generic %s --namespace " + systemNamespace +
	" --from-file=age.agekey=KEY_FILE\n```\n\n" +
	"and add this to the Kustomization, unless `aicr fleet build` wrote it:\n\n```yaml\n%s```\n"

const movedInstructions = "\nThese releases read a Secret of their own namespace, " +
	"so their HelmReleases lie there too: %s.\n" +
	"Each has a suspended HelmRelease in %s, which keeps Flux from uninstalling it over the move. " +
	"Leave that suspended.\n"

// secretInstructions returns what the README says of secrets, and remarks on what the bundle cannot do itself.
func (w *writer) secretInstructions() string {
	var text string
	field := decryptionOf(w.Options)
	if name := field.SecretRef.Name; !kube.IsSubdomain(name) {
		w.d.Errorf(w.Options.Origins.At("flux-sops-secret", name), "%q cannot name a Secret", name)
	}
	if w.Plan.HasCiphertext() {
		spec := map[string]map[string]*decryption{"spec": {"decryption": field}}
		text += fmt.Sprintf(decryptionInstructions, field.SecretRef.Name, yml.Marshal(spec))
		w.remarkDecryption(field.SecretRef.Name)
	}
	var moved []string
	for _, r := range w.Plan.Releases {
		if w.isMoved(r) {
			moved = append(moved, layout.Code(r.Name))
		}
	}
	if moved != nil {
		text += fmt.Sprintf(movedInstructions, strings.Join(moved, ", "), layout.Code(w.namespace))
	}
	return text
}

// remarkDecryption is for values files alone. Flux itself refuses a Secret that it was not told to decrypt.
func (w *writer) remarkDecryption(keySecret string) {
	for _, r := range w.Plan.Releases {
		for _, source := range r.ValuesFrom() {
			if source.Kind != plan.FromSOPS {
				continue
			}
			w.d.Infof(source.Pos, "Flux decrypts this only if the bundle's Kustomization has `decryption`").
				WithHint("a fleet's has, with the key in Secret %s; for a single bundle, follow its README", keySecret)
			return
		}
	}
}
