package diff

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// shortestSecret keeps a Secret's "1" or "on" from masking every text that holds it.
const shortestSecret = 4

// secrets are the texts in the Secrets of both bundles, as stored, encoded and decoded.
type secrets []string

func secretsOf(releases []*render.Release) secrets {
	var found secrets
	for _, r := range releases {
		for _, data := range secretData(r) {
			for _, field := range data.Entries() {
				found = append(found, encodingsOf(field.Value.Str())...)
			}
		}
	}
	return slices.DeleteFunc(found, func(text string) bool { return text == "" })
}

// secretData returns the data and the stringData of each Secret of a release.
func secretData(r *render.Release) []*yml.Node {
	var data []*yml.Node
	for _, o := range r.Objects {
		if isSecret(o.Object) {
			data = append(data, o.Node.Get("data"), o.Node.Get("stringData"))
		}
	}
	return data
}

func isSecret(o kube.Object) bool { return o.Kind() == "Secret" && o.APIVersion() == "v1" }

func encodingsOf(text string) []string {
	encodings := []string{text, base64.StdEncoding.EncodeToString([]byte(text))}
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		encodings = append(encodings, string(decoded))
	}
	return encodings
}

// withSecretValues adds the values of releases that are secret by their names, since a chart may put
// them into any object. One that names an object, as existingSecret does, is no secret.
func (s secrets) withSecretValues(releases ...*render.Release) secrets {
	all := slices.Clip(s)
	for _, r := range releases {
		values := valuesOf(r)
		values.Walk(func(path yml.Path, n *yml.Node) bool {
			if !isFreeText(n) {
				return true
			}
			namedSecret := endsInSecretKey(path) || isSecretField(values, path)
			if namedSecret && !isObjectName(n.Text, r) {
				all = append(all, n.Text)
			}
			return true
		})
	}
	return all
}

// isFreeText reports whether a value is a string that is neither empty nor a quoted boolean.
func isFreeText(n *yml.Node) bool {
	if !n.Is(yml.String) || n.Text == "" {
		return false
	}
	_, err := strconv.ParseBool(n.Text)
	return err != nil
}

// isObjectName reports whether an object of the release has that name, or refers to it.
func isObjectName(name string, r *render.Release) bool {
	isNameField := func(path yml.Path, text string) bool {
		if text != name {
			return false
		}
		key := path[len(path)-1].Key
		return key == "name" || key == "secretName"
	}
	for _, o := range r.Objects {
		if !o.IsCRD() && anyScalar(o.Node, isNameField) {
			return true
		}
	}
	return false
}

// appearIn reports whether a tree has a secret in it, whether a known one or one by its looks.
func (s secrets) appearIn(root *yml.Node) bool {
	return anyScalar(root, func(path yml.Path, text string) bool {
		if hasSecretKey(path) || isSecretField(root, path) || embedsSecret(text) {
			return true
		}
		return slices.ContainsFunc(s, func(secret string) bool { return reveals(text, secret) })
	})
}

// containPartOf reports whether a text or number of a tree is part of a known secret.
func (s secrets) containPartOf(root *yml.Node) bool {
	return anyScalar(root, func(_ yml.Path, text string) bool {
		return slices.ContainsFunc(s, func(secret string) bool { return reveals(secret, text) })
	})
}

// reveals reports whether a text is the part, or contains a part that is too long to be there by chance.
func reveals(text, part string) bool {
	if len(part) < shortestSecret {
		return text == part
	}
	return strings.Contains(text, part)
}
