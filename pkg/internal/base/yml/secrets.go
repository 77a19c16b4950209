package yml

import "github.com/aicr/aicr/pkg/internal/base/secret"

// PlaceOf returns what the way from n along a path says of the value there, which may be absent.
func (n *Node) PlaceOf(path Path) secret.Place {
	place := secret.Ordinary
	for i, step := range path {
		place = n.placeBelow(place, step)
		n = n.Lookup(path[i : i+1])
	}
	return place
}

// NamesSecret reports whether the keys of a path alone say that its value is a credential.
func (p Path) NamesSecret() bool { return (*Node)(nil).PlaceOf(p).IsSecret() }

func (n *Node) placeBelow(place secret.Place, step Step) secret.Place {
	if step.isKey() {
		textOf := func(key string) string { return n.Get(key).Str() }
		return place.Key(step.Key, secret.SiblingsOf(step.Key, textOf))
	}
	items := n.List()
	if step.Index == 0 || step.Index >= len(items) {
		return place
	}
	return place.Item(items[step.Index-1].Str(), items[step.Index].Str())
}

// WalkSecrets calls visit for each text of a document that is a credential or holds one, among those that
// include accepts. The path is reused between calls.
func (n *Node) WalkSecrets(include func(*Node) bool, visit func(Path, *Node)) {
	n.Walk(func(path Path, value *Node) bool {
		if value.Is(String) && include(value) && len(value.Secrets(n.PlaceOf(path))) > 0 {
			visit(path, value)
		}
		return true
	})
}

// Secrets returns the credentials in a tree that lies at a place: whole values, and parts of texts.
func (n *Node) Secrets(place secret.Place) []string {
	var found []string
	for _, field := range n.Entries() {
		found = append(found, field.Value.Secrets(n.placeBelow(place, Key(field.Key)))...)
	}
	for i, item := range n.List() {
		found = append(found, item.Secrets(n.placeBelow(place, Index(i)))...)
	}
	if !n.Is(String) && !n.Is(Number) {
		return found
	}
	if place.Hides(n.Text) {
		found = append(found, n.Text)
	}
	for _, span := range secret.InFile(n.Text) {
		found = append(found, span.Of(n.Text))
	}
	return found
}
