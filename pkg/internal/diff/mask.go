package diff

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/kube"
	"github.com/aicr/aicr/pkg/internal/render"
	"github.com/aicr/aicr/pkg/internal/values"
)

// shortestSecret keeps a Secret's "1" or "on" from masking every text that holds it.
const shortestSecret = 4

// secrets are the texts in the Secrets of both bundles, as stored and decoded.
type secrets []string

func isSecret(o kube.Object) bool { return o.Kind() == "Secret" && o.APIVersion() == "v1" }

func secretsOf(releases []*render.Release) secrets {
	var found secrets
	for _, r := range releases {
		for _, o := range r.Objects {
			if !isSecret(o.Object) {
				continue
			}
			for _, f := range slices.Concat(o.Node.Get("data").Entries(), o.Node.Get("stringData").Entries()) {
				found = append(found, f.Value.Str())
				if decoded, err := base64.StdEncoding.DecodeString(f.Value.Str()); err == nil {
					found = append(found, string(decoded))
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(text string) bool { return text == "" })
}

// soundsSecret covers the values whose chart is not at hand.
func soundsSecret(path values.Path) bool {
	return slices.ContainsFunc(path, func(step values.Step) bool {
		key := strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(step.Key))
		return slices.ContainsFunc([]string{"password", "passwd", "secret", "token", "credential", "credentials", "apikey", "privatekey", "accesskey", "secretkey"},
			func(word string) bool { return strings.HasSuffix(key, word) })
	})
}

// holds reports whether a tree has a secret in it. With inSecret, a text that is part of one counts too.
func (s secrets) holds(root *values.Node, inSecret bool) bool {
	found := false
	root.Walk(func(path values.Path, n *values.Node) bool {
		text := n.Str()
		found = found || text != "" && n.Kind != values.Bool && (soundsSecret(path) || slices.ContainsFunc(s, func(secret string) bool {
			return secret == text || len(secret) >= shortestSecret && strings.Contains(text, secret) || inSecret && len(text) >= shortestSecret && strings.Contains(secret, text)
		}))
		return !found
	})
	return found
}

func (s secrets) maskValues(changes []Change) []Change {
	return mask(changes, func(c Change) bool {
		return soundsSecret(c.path) && !c.Old.Is(values.Bool) && !c.New.Is(values.Bool) || s.holds(c.Old, true) || s.holds(c.New, true)
	})
}

func (s secrets) maskFields(o kube.Object, changes []Change) []Change {
	return mask(changes, func(c Change) bool {
		envName := o.Node.Lookup(c.path[:len(c.path)-1]).Get("name").Str()
		return isSecret(o) && (c.path[0].Key == "data" || c.path[0].Key == "stringData") ||
			!o.IsCRD() && (soundsSecret(c.path[len(c.path)-1:]) || c.path[len(c.path)-1].Key == "value" && soundsSecret(values.Keys(envName)) ||
				s.holds(c.Old, false) || s.holds(c.New, false))
	})
}

func mask(changes []Change, secret func(Change) bool) []Change {
	for i, c := range changes {
		if !secret(c) {
			continue
		}
		if c.Old != nil {
			changes[i].Old = values.Text("(masked)", c.Old.Pos)
		}
		if c.New != nil {
			changes[i].New = values.Text("(masked, new)", c.New.Pos)
		}
	}
	return changes
}
