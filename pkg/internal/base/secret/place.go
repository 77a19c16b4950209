package secret

import "strings"

// Place says what the keys that lead to a value, from the top of its document, tell of it.
type Place uint8

const (
	// Ordinary is the top of a document, and any place that says nothing of its value.
	Ordinary Place = iota
	// inSchema lies in a CRD's schema, which names credentials and holds none.
	inSchema
	// header has a credential if its value is a text.
	header
	// named lies at or under the name of a credential.
	named
	// inSecret lies in a Secret's data, where every value is one.
	inSecret
)

// Siblings are the values of the keys "kind" and "name" in the map that holds a key.
type Siblings struct{ Kind, Name string }

// PlaceOf returns the place that keys lead to, as far as they alone tell.
func PlaceOf(keys ...string) Place {
	place := Ordinary
	for _, key := range keys {
		place = place.Key(key, Siblings{})
	}
	return place
}

// Key returns the place of a key in the map at p.
func (p Place) Key(key string, siblings Siblings) Place {
	isData := key == "data" || key == "stringData"
	switch {
	case p == inSchema, key == "openAPIV3Schema":
		return inSchema
	case p == inSecret, isData && siblings.Kind == "Secret", key == "stringData":
		return inSecret
	case IsName(key), key == "secrets", key == "value" && isSettingName(siblings.Name):
		return named
	case p == named && !isReference(key):
		return named
	case isHeaderName(key):
		return header
	}
	return Ordinary
}

// Item returns the place of an item in the list at p, from its text and that of the item before it.
func (p Place) Item(previous, item string) Place {
	// Before another flag, a flag is a switch.
	if p < named && isSecretFlag(previous) && !isLongFlag(item) {
		return named
	}
	return p
}

// IsSecret reports whether this is a place for a credential.
func (p Place) IsSecret() bool { return p >= header }

// Hides reports whether a scalar at this place is a credential.
func (p Place) Hides(value string) bool { return p.IsSecret() && isLiteral(value) }

func isReference(key string) bool {
	words := wordsOf(key)
	return len(words) > 0 && isOneOf(words[len(words)-1], references) || refersToExisting(words)
}

func isLongFlag(argument string) bool {
	name := argument[:until(argument, 0, "= ")]
	return len(name) > 2 && strings.HasPrefix(name, "--") && isLower(name[2]) &&
		nameEnd(name, 0) == len(name) && name == strings.ToLower(name)
}
