package diff

import (
	"encoding/base64"
	"index/suffixarray"
	"slices"
	"strings"
	"sync"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/secret"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// secrets are the credentials that a comparison knows. The zero value goes by looks alone.
type secrets struct {
	// stored are the texts in the Secrets of both bundles, as they are, encoded and decoded.
	stored      secret.Known
	storedParts *textIndex
	// given are among the values of the release at hand.
	given secret.Known
}

func secretsOf(releases []*render.Release) secrets {
	var found []string
	for _, r := range releases {
		for _, data := range secretData(r) {
			for _, field := range data.Entries() {
				found = append(found, encodingsOf(field.Value.Str())...)
			}
		}
	}
	return secrets{stored: secret.NewKnown(found), storedParts: newTextIndex(func() []string { return found })}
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

// withSecretValues adds the credentials among the values of releases, since a chart may put them into any object.
func (s secrets) withSecretValues(releases ...*render.Release) secrets {
	var found []string
	for _, r := range releases {
		for _, value := range r.SecretValues() {
			found = append(found, value, base64.StdEncoding.EncodeToString([]byte(value)))
		}
	}
	// A short number, such as a count under the key "token", is in many fields by chance.
	isShortNumber := func(text string) bool {
		return len(text) <= secret.Shortest && strings.Trim(text, "0123456789") == ""
	}
	s.given = secret.NewKnown(slices.DeleteFunc(found, isShortNumber))
	return s
}

// byRelease returns withSecretValues for the releases of each name. It searches when first asked.
func (s secrets) byRelease(releases []*render.Release) map[string]func() secrets {
	named := map[string][]*render.Release{}
	for _, r := range releases {
		named[r.Name] = append(named[r.Name], r)
	}
	finders := map[string]func() secrets{"": func() secrets { return s }}
	for name, sides := range named {
		finders[name] = sync.OnceValue(func() secrets { return s.withSecretValues(sides...) })
	}
	return finders
}

// withSecretLines adds the credentials of files that are compared line by line. One line alone does not
// show that it lies in a private key, or in a Secret's data.
func (s secrets) withSecretLines(files ...*yml.Node) secrets {
	var found []string
	for _, file := range files {
		var b strings.Builder
		for _, line := range file.Get("lines").List() {
			b.WriteString(line.Text + "\n")
		}
		text := b.String()
		for _, span := range secret.InFile(text) {
			for line := range strings.Lines(span.Of(text)) {
				found = append(found, strings.TrimSpace(line))
			}
		}
	}
	s.given = secret.NewKnown(found)
	return s
}

// appearIn reports whether a known credential is in a tree.
func (s secrets) appearIn(root *yml.Node) bool {
	return anyScalar(root, func(_ yml.Path, text string) bool {
		return s.stored.AppearIn(text) || s.given.AppearIn(text)
	})
}

// containPartOf reports whether a text or number of a tree is part of a Secret's data.
func (s secrets) containPartOf(root *yml.Node) bool {
	return anyScalar(root, func(_ yml.Path, text string) bool { return s.storedParts.reveals(text) })
}

// textIndex finds a part in many texts without reading them all again. It is built when first asked.
type textIndex struct{ index func() *suffixarray.Index }

const textSeparator = "\x00"

func newTextIndex(texts func() []string) *textIndex {
	return &textIndex{index: sync.OnceValue(func() *suffixarray.Index {
		return suffixarray.New([]byte(textSeparator + strings.Join(texts(), textSeparator) + textSeparator))
	})}
}

// reveals reports whether a text is the part, or contains a part that is too long to be there by chance.
func (t *textIndex) reveals(part string) bool {
	if t == nil {
		return false
	}
	if len(part) < secret.Shortest {
		part = textSeparator + part + textSeparator
	}
	return len(t.index().Lookup([]byte(part), 1)) > 0
}
