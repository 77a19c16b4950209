package releases

import (
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// Masker hides a release's values by reference in what the cluster says of its objects: messages,
// events and logs. The zero value knows of no open value, and so hides all those that it learns.
// A nil one hides nothing. It is not safe for concurrent use.
type Masker struct {
	open    *yml.Node
	secrets secrets
}

// Masker returns nil if the release has no value by reference.
func (s State) Masker() *Masker {
	if len(sourcesOf(s.Release)) == 0 {
		return nil
	}
	return &Masker{open: s.Release.ChartValues(), secrets: slices.Clone(s.secrets)}
}

// Learn adds the values of a revision, which may have read what did not exist at the comparison.
func (m *Masker) Learn(r *Revision) {
	if m == nil || r == nil {
		return
	}
	stored, err := unpack(r.packed)
	if err != nil {
		return // only for a Revision that no Store has made
	}
	m.learn(stored.Config)
}

func (m *Masker) learn(config map[string]any) {
	// As with a source that cannot be read, any value that differs from the open one may be secret.
	m.secrets.addOldValues(config, values{plain: m.open, unread: []Unread{{}}})
}

// Mask returns a message without the secret values, whole or in part.
func (m *Masker) Mask(message string) string {
	if m == nil {
		return message
	}
	return m.secrets.maskMessage(message)
}
