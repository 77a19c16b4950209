package diff

import (
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/secret"
	"github.com/aicr/aicr/pkg/internal/base/sops"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// EncryptedFile is a SOPS file of valuesFrom that differs.
type EncryptedFile struct {
	Name string   `json:"name"`
	Keys []Change `json:"keys"`
}

// What is shown in place of ciphertext and of stand-ins.
const (
	encryptedText    = "(encrypted)"
	newEncryptedText = "(encrypted, new)"
	standInText      = "(set at install)"
	// wholeFile is the path of a change that lies in none of an encrypted document's values.
	wholeFile = "(its encryption)"
)

// reference is an entry of valuesFrom, as a recipe writes it.
type reference struct {
	SOPS   string     `json:"sops,omitempty"`
	Secret *secretKey `json:"secret,omitempty"`
	Env    string     `json:"env,omitempty"`
	Path   string     `json:"path,omitempty"`
}

type secretKey struct {
	Name string `json:"name"`
	Key  string `json:"key"`
}

func referencesOf(r *render.Release) *yml.Node {
	references := []reference{}
	for _, source := range r.ValuesFrom() {
		entry := reference{Path: source.Path.String()}
		switch source.Kind {
		case plan.FromSecret:
			entry.Secret = &secretKey{Name: source.Name, Key: source.Key}
		case plan.FromEnv:
			entry.Env = source.Name
		default:
			entry.SOPS = source.Name
		}
		references = append(references, entry)
	}
	return yml.From(references)
}

// encryptedValuesOf returns the documents of a release's SOPS files by their names in the catalog.
func encryptedValuesOf(r *render.Release) *yml.Node {
	var files *yml.Node
	for _, source := range r.ValuesFrom() {
		if len(source.File.Documents) > 0 {
			files = files.With(source.Name, source.File.Documents[0])
		}
	}
	return files
}

// encryptedChanges returns the keys that differ in each SOPS file. SOPS keeps the ciphertext of a value that an
// edit leaves alone.
func (s secrets) encryptedChanges(before, after *render.Release) []EncryptedFile {
	old := encryptedValuesOf(before)
	current := encryptedValuesOf(after)
	var files []EncryptedFile
	for _, name := range yml.Merge(old, current).Keys() {
		keys := s.maskTree(old.Get(name), current.Get(name), changes(nil, old.Get(name), current.Get(name)))
		if len(keys) > 0 {
			files = append(files, EncryptedFile{Name: name, Keys: keys})
		}
	}
	return files
}

// withoutCiphertext returns the changes between two documents without SOPS's metadata, and with a word for each
// encrypted value. If only the metadata differs, as with a new recipient, that is one change.
func withoutCiphertext(before, after *yml.Node, found []Change) []Change {
	if !sops.IsEncrypted(before) && !sops.IsEncrypted(after) || len(found) == 0 {
		return found
	}
	found = slices.DeleteFunc(found, func(c Change) bool { return c.path.HasPrefix(yml.Keys(sops.MetadataKey)) })
	for i, c := range found {
		if sops.FindCiphertext(c.Old) != nil {
			found[i].Old = yml.Text(encryptedText, diag.Pos{})
		}
		if sops.FindCiphertext(c.New) != nil {
			found[i].New = yml.Text(newEncryptedText, diag.Pos{})
		}
	}
	if len(found) > 0 {
		return found
	}
	return []Change{{
		Path: wholeFile, Old: yml.Text(encryptedText, diag.Pos{}), New: yml.Text(newEncryptedText, diag.Pos{}),
	}}
}

// isPlaceholder reports whether a value is already a word in place of the real one, and needs no mask.
func isPlaceholder(n *yml.Node) bool {
	return slices.Contains([]string{encryptedText, newEncryptedText, standInText}, n.Str())
}

// withoutStandIns says in each changed field which part only the installer knows. The plain text that
// such a field had before, or has now, is likely the same secret.
func withoutStandIns(fields []Change) []Change {
	replace := func(n *yml.Node) *yml.Node {
		if !n.Is(yml.String) || !render.HasStandIn(n.Text) {
			return n
		}
		return yml.Text(strings.ReplaceAll(n.Text, sops.StandInText, standInText), n.Pos)
	}
	for i, c := range fields {
		fields[i].Old = c.Old.ReplaceScalars(replace)
		fields[i].New = c.New.ReplaceScalars(replace)
		wasUnknown := render.HasStandIn(c.Old.Str())
		isUnknown := render.HasStandIn(c.New.Str())
		if isUnknown && !wasUnknown && c.Old != nil {
			fields[i].Old = yml.Text(secret.Placeholder, c.Old.Pos)
		}
		if wasUnknown && !isUnknown && c.New != nil {
			fields[i].New = yml.Text(newMaskedText, c.New.Pos)
		}
	}
	return fields
}
