package diff

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
)

// shortestSecret keeps a Secret's "1" or "on" from masking every text that holds it.
const shortestSecret = 4

// secretWords end the name of a secret.
const secretWords = `(?i)(pass[-_]?(word|wd|phrase)|secret|token|credentials?|(api|private|access|secret)[-_]?key)`

var (
	secretName = regexp.MustCompile(secretWords + `$`)
	// secretSetting finds NAME=VALUE and NAME: VALUE in a text, unless VALUE refers to something else.
	secretSetting = regexp.MustCompile(secretWords + `["']?[ \t]*[:=][ \t]*["']?(?P<value>[^\s"'${,]+)`)
	secretShape   = regexp.MustCompile(`://[^/\s:@]*:[^/\s@${][^/\s@]*@|-----BEGIN [A-Z ]*PRIVATE KEY`)
	// imageShape is NAME:TAG, which reads as a setting when the name ends like a secret's.
	imageShape = regexp.MustCompile(`^[a-z0-9._-]+(:\d+)?(/[a-z0-9._-]+)+:[\w.-]+(@sha256:[0-9a-f]+)?$`)
	longFlag   = regexp.MustCompile(`^--[a-z][a-z0-9._-]*(=|$)`)
)

// secrets are the texts in the Secrets of both bundles, as stored, encoded and decoded.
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
				found = append(found, f.Value.Str(), base64.StdEncoding.EncodeToString([]byte(f.Value.Str())))
				if decoded, err := base64.StdEncoding.DecodeString(f.Value.Str()); err == nil {
					found = append(found, string(decoded))
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(text string) bool { return text == "" })
}

// withNamed adds the values of releases that are secret by their names, since a chart may put them
// into any object. One that names something, as existingSecret does, is no secret, nor is a switch.
func (s secrets) withNamed(releases ...*render.Release) secrets {
	s = slices.Clip(s)
	for _, r := range releases {
		root := valuesOf(r)
		root.Walk(func(path yml.Path, n *yml.Node) bool {
			if _, err := strconv.ParseBool(n.Str()); err == nil {
				return true
			}
			if n.Is(yml.String) && n.Text != "" && (soundsSecret(path[len(path)-1:]) || declaredSecret(root, path)) && !isName(n.Text, r) {
				s = append(s, n.Text)
			}
			return true
		})
	}
	return s
}

func isName(name string, r *render.Release) bool {
	return slices.ContainsFunc(r.Objects, func(o render.Object) bool {
		return !o.IsCRD() && anyScalar(o.Node, func(path yml.Path, text string) bool {
			return text == name && slices.Contains([]string{"name", "secretName"}, path[len(path)-1].Key)
		})
	})
}

// soundsSecret covers the values whose chart is not at hand.
func soundsSecret(path yml.Path) bool {
	return slices.ContainsFunc(path, func(step yml.Step) bool { return secretName.MatchString(step.Key) })
}

// spellsSecret reports whether a text, such as an argument, a URL or a whole file, has a secret inside it.
func spellsSecret(text string) bool {
	if imageShape.MatchString(text) {
		return false
	}
	return secretShape.MatchString(text) || slices.ContainsFunc(secretSetting.FindAllStringSubmatch(text, -1), func(match []string) bool {
		return !slices.Contains([]string{"true", "false", "null"}, match[secretSetting.SubexpIndex("value")])
	})
}

// anyScalar reports whether a text or number of a tree passes a test.
func anyScalar(root *yml.Node, test func(path yml.Path, text string) bool) bool {
	found := false
	root.Walk(func(path yml.Path, n *yml.Node) bool {
		found = found || n.Str() != "" && n.Kind != yml.Bool && test(path, n.Text)
		return !found
	})
	return found
}

// holds reports whether a tree has a secret in it. With inSecret, a text that is part of one counts too.
func (s secrets) holds(root *yml.Node, inSecret bool) bool {
	return anyScalar(root, func(path yml.Path, text string) bool {
		return soundsSecret(path) || declaredSecret(root, path) || spellsSecret(text) || slices.ContainsFunc(s, func(secret string) bool {
			return secret == text || len(secret) >= shortestSecret && strings.Contains(text, secret) ||
				inSecret && len(text) >= shortestSecret && strings.Contains(secret, text)
		})
	})
}

// declaredSecret reports whether a path of a tree leads into a Secret's data, or to the value of an
// environment variable or a flag with a secret's name.
func declaredSecret(root *yml.Node, path yml.Path) bool {
	for i, step := range path {
		parent := root.Lookup(path[:i])
		if (step.Key == "data" || step.Key == "stringData") && parent.Get("kind").Str() == "Secret" ||
			step.Key == "value" && soundsSecret(yml.Keys(parent.Get("name").Str())) {
			return true
		}
		if step.Index > 0 && !longFlag.MatchString(itemAt(parent.List(), step.Index).Str()) { // a switch has no value
			if flag := itemAt(parent.List(), step.Index-1).Str(); strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && secretName.MatchString(flag) {
				return true
			}
		}
	}
	return false
}

func secretData(r *render.Release) []*yml.Node {
	var data []*yml.Node
	for _, o := range r.Objects {
		if isSecret(o.Object) {
			data = append(data, o.Node.Get("data"), o.Node.Get("stringData"))
		}
	}
	return data
}

// hidden reports whether a tree has a text or number that none of a release's other objects shows.
func hidden(root *yml.Node, r *render.Release) bool {
	return anyScalar(root, func(_ yml.Path, text string) bool {
		return !slices.ContainsFunc(r.Objects, func(o render.Object) bool {
			return !isSecret(o.Object) && anyScalar(o.Node, func(_ yml.Path, shown string) bool {
				return shown == text || len(text) >= shortestSecret && strings.Contains(shown, text)
			})
		})
	})
}

// maskValues returns the changes to a release's values. A chart can escape or encode a value on its
// way into a Secret, so when one changes, a value that shows nowhere else is taken to be in it.
func (s secrets) maskValues(before, after *render.Release) []Change {
	old := valuesOf(before)
	current := valuesOf(after)
	secretChanged := !slices.EqualFunc(secretData(before), secretData(after), yml.Equal)
	return mask(changes(nil, old, current), func(c Change) bool {
		return soundsSecret(c.path) && !isSwitch(c) || declaredSecret(old, c.path) || declaredSecret(current, c.path) ||
			s.holds(c.Old, true) || s.holds(c.New, true) || secretChanged && (hidden(c.Old, before) || hidden(c.New, after))
	})
}

func isSwitch(c Change) bool {
	return (c.Old == nil || c.Old.Is(yml.Bool)) && (c.New == nil || c.New.Is(yml.Bool))
}

func (s secrets) maskFields(before, after kube.Object, changes []Change) []Change {
	return mask(changes, func(c Change) bool {
		return !after.IsCRD() && (soundsSecret(c.path[len(c.path)-1:]) && !isSwitch(c) ||
			declaredSecret(before.Node, c.path) || declaredSecret(after.Node, c.path) || s.holds(c.Old, false) || s.holds(c.New, false))
	})
}

func mask(changes []Change, secret func(Change) bool) []Change {
	for i, c := range changes {
		if !secret(c) {
			continue
		}
		if c.Old != nil {
			changes[i].Old = yml.Text("(masked)", c.Old.Pos)
		}
		if c.New != nil {
			changes[i].New = yml.Text("(masked, new)", c.New.Pos)
		}
	}
	return changes
}
