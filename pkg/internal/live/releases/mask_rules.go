package releases

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/secret"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const (
	maskedChange = "(masked, new)"
	// shortestPart is the length from which a line of a secret, or a value in a chart's own Secret, is
	// searched for in other places.
	shortestPart = 8
	// quotedRun is how many characters in a row a message must share with a secret to be quoting it.
	quotedRun = 5
)

// secrets are the texts that no output about a release may hold.
type secrets []string

// addReferenced adds the values that the installer reads.
func (s *secrets) addReferenced(referenced *yml.Node) {
	referenced.Walk(func(path yml.Path, n *yml.Node) bool {
		if !n.IsScalar() {
			return true
		}
		if path[0].Key == decryptedChart {
			var d diag.List // the names and labels of an encrypted Secret are no secret
			s.addSecrets(kube.Objects(yml.ParseHelmOutput(&diag.Source{Text: n.Text}, &d), &d))
			return true
		}
		s.add(n)
		return true
	})
}

// addOldValues adds those of a revision's values that may have come by reference. A record does not
// say which did, so that is all that the bundle does not set in the open.
func (s *secrets) addOldValues(config map[string]any, now values) {
	old := yml.From(config)
	s.addReferenced(yml.NewMap(diag.Pos{}).With(decryptedChart, old.Get(decryptedChart)))
	s.addUnlessOpen(old.With(decryptedChart, nil), now.plain, now.referenced, len(now.unread) > 0)
	*s = append(*s, old.With(decryptedChart, nil).Secrets(secret.Ordinary)...)
}

func (s *secrets) addUnlessOpen(old, plain, referenced *yml.Node, isUnread bool) {
	for _, field := range old.Entries() {
		s.addUnlessOpen(field.Value, plain.Get(field.Key), referenced.Get(field.Key), isUnread)
	}
	// A source that cannot be read may lie over any plain value, and a plain value may have replaced a source.
	isDoubtful := isUnread || slices.ContainsFunc(wordsOf(old.Str()), looksGenerated)
	isOpen := referenced == nil && !plain.IsEmpty() && (!isDoubtful || yml.Equal(old, plain))
	if old.Is(yml.Map) || isOpen {
		return
	}
	old.Walk(func(_ yml.Path, n *yml.Node) bool {
		isSwitch := n.Is(yml.Bool) || len(n.Text) < secret.Shortest
		if n.IsScalar() && (referenced != nil || !isSwitch) {
			s.add(n)
		}
		return true
	})
}

// addSecrets adds the values of Secrets, which a chart may repeat elsewhere.
func (s *secrets) addSecrets(objects []kube.Object) {
	for _, o := range objects {
		if !isSecret(o.ID()) {
			continue
		}
		for _, field := range slices.Concat(o.Node.Get("data").Entries(), o.Node.Get("stringData").Entries()) {
			decoded, _ := base64.StdEncoding.DecodeString(field.Value.Str()) // stringData is taken as it is
			for _, text := range []string{field.Value.Str(), string(decoded)} {
				if len(text) >= shortestPart {
					*s = append(*s, text)
				}
			}
		}
	}
}

// add adds a value, and its lines and words, which a chart may indent or take apart.
func (s *secrets) add(n *yml.Node) {
	if n.Text == "" {
		return
	}
	*s = append(*s, n.Text, strings.TrimSpace(n.Text))
	if n.Is(yml.Number) { // as Helm prints it
		*s = append(*s, strconv.FormatFloat(n.Float(), 'g', -1, 64), strconv.FormatFloat(n.Float(), 'f', -1, 64))
	}
	for _, part := range slices.Concat(strings.Split(n.Text, "\n"), wordsOf(n.Text)) {
		if trimmed := strings.TrimSpace(part); len(trimmed) >= shortestPart {
			*s = append(*s, trimmed)
		}
	}
}

func looksGenerated(word string) bool {
	has := func(class func(rune) bool) bool { return strings.ContainsFunc(word, class) }
	return len(word) >= shortestPart && has(unicode.IsUpper) && has(unicode.IsLower) && has(unicode.IsDigit)
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// finder finds secrets, in whatever form a chart has given them.
type finder struct {
	// lower are the secrets in lower case, and forms the same quoted or encoded.
	lower, forms secret.Known
	isEmpty      bool
}

func (s secrets) finder() finder {
	lower := make([]string, len(s))
	for i, text := range s {
		lower[i] = strings.ToLower(text)
	}
	return finder{lower: secret.NewKnown(lower), forms: secret.AsQuoted(s), isEmpty: len(s) == 0}
}

var base64Run = regexp.MustCompile("[A-Za-z0-9+/]{4,}")

func (f finder) finds(text string) bool {
	if f.isEmpty || text == "" {
		return false
	}
	if f.findsPlain(text) || slices.ContainsFunc(wordsOf(strings.ToLower(text)), f.lower.Has) {
		return true
	}
	return slices.ContainsFunc(base64Run.FindAllString(text, -1), func(run string) bool {
		decoded, _ := base64.RawStdEncoding.DecodeString(run) // as much as can be
		return f.findsPlain(string(decoded))
	})
}

func (f finder) findsPlain(text string) bool {
	return f.lower.AppearIn(strings.ToLower(text)) || f.forms.AppearIn(text)
}

// hides is finds for a field. A checksum of a secret would let a reader try guesses.
func (f finder) hides(n *yml.Node) bool {
	sum, err := hex.DecodeString(n.Str())
	return f.finds(n.Str()) || (!f.isEmpty && err == nil && len(sum) == sha256.Size)
}

// maskMessage hides each word that is a secret or part of one: charts and the server quote values cut short.
// It is no quotation that a word has one of the public names in common with a secret.
func (s secrets) maskMessage(message string, public ...string) string {
	if len(s) == 0 || message == "" {
		return message
	}
	f := s.finder()
	all := strings.ToLower(strings.Join(s, "\n"))
	isQuoted := func(word string) bool {
		for _, name := range public {
			word = strings.ReplaceAll(word, name, "\x00")
		}
		for i := 0; i+quotedRun <= len(word); i++ {
			if strings.Contains(all, word[i:i+quotedRun]) {
				return true
			}
		}
		return false
	}
	return nonSpace.ReplaceAllStringFunc(f.forms.Mask(message), func(word string) string {
		if f.finds(word) || isQuoted(strings.ToLower(word)) {
			return secret.Placeholder
		}
		return word
	})
}

var nonSpace = regexp.MustCompile(`\S+`)

// maskName hides a name or a path that holds a secret.
func (f finder) maskName(name string) string {
	if !f.isEmpty && f.findsPlain(name) {
		return secret.Placeholder
	}
	return name
}

// maskObjects returns two states of an object without secrets. They still differ where they did.
func (f finder) maskObjects(id kube.ID, before, after *yml.Node) (maskedBefore, maskedAfter *yml.Node) {
	maskedBefore = f.mask(before, after, false, secret.Placeholder)
	maskedAfter = f.mask(after, before, false, maskedChange)
	if isSecret(id) {
		maskedBefore = maskedBefore.With("data", f.mask(before.Get("data"), nil, true, secret.Placeholder))
		maskedAfter = maskedAfter.With("data", f.mask(after.Get("data"), before.Get("data"), true, maskedChange))
	}
	return maskedBefore, maskedAfter
}

// mask hides each value that is secret here or in the other tree, or with all every one. changed stands
// for one that differs from the other.
func (f finder) mask(n, other *yml.Node, all bool, changed string) *yml.Node {
	switch {
	case n.Is(yml.Map):
		masked := yml.NewMap(diag.Pos{})
		for _, field := range n.Fields {
			masked = masked.With(f.maskName(field.Key), f.mask(field.Value, other.Get(field.Key), all, changed))
		}
		return masked
	case n.Is(yml.List):
		masked := yml.NewList(diag.Pos{})
		for i, item := range n.Items {
			masked.Items = append(masked.Items, f.mask(item, counterpart(other.List(), item, i), all, changed))
		}
		return masked
	case !n.IsScalar() || (!all && !f.hides(n) && !f.hides(other)):
		return n
	case other == nil || yml.Equal(n, other):
		return yml.Text(secret.Placeholder, diag.Pos{})
	}
	return yml.Text(changed, diag.Pos{})
}

// counterpart returns the item of another list that has an item's name, or is equal to it, or has its place.
func counterpart(others []*yml.Node, item *yml.Node, index int) *yml.Node {
	name := item.Get("name")
	at := slices.IndexFunc(others, func(other *yml.Node) bool {
		return yml.Equal(other, item) || (name != nil && yml.Equal(other.Get("name"), name))
	})
	if at >= 0 {
		return others[at]
	}
	if index < len(others) {
		return others[index]
	}
	return nil
}
