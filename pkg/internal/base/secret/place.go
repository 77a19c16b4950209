package secret

import "strings"

// Place says what the keys that lead to a value, from the top of its document, tell of it.
type Place uint8

const (
	// Ordinary is the top of a document, and any place that says nothing of its value.
	Ordinary Place = iota
	// inSchema lies in a CRD's schema, which names credentials and holds none.
	inSchema
	// inTLS is the map of a certificate, where "key" is the private one.
	inTLS
	// header has a credential if its value is a text.
	header
	// named lies at or under the name of a credential.
	named
	// atSecret is the key "secret", which is named, and may also hold the name and key of a Secret.
	atSecret
	// inSecret lies in a Secret's data, where every value is one.
	inSecret
)

// lastApplied is the annotation in which kubectl keeps a copy of an object, a Secret's data included.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// Siblings are the values of the key "kind", and of one of the nameKeys, in the map that holds a key.
type Siblings struct {
	Kind, Name string
	// isNamed is true if the map has the key "name".
	isNamed bool
}

// nameKeys name the value beside them, as in a variable, a parameter or a JSON patch.
const nameKeys = "name Name key Key path parameterKey ParameterKey"

// SiblingsOf returns the Siblings that a key depends on, given the text of each key in its map.
func SiblingsOf(key string, textOf func(key string) string) Siblings {
	siblings := Siblings{Kind: textOf("kind"), isNamed: key == "key" && textOf("name") != ""}
	if isValueKey(key) {
		for name := range strings.SplitSeq(nameKeys, " ") {
			siblings.add(name, textOf(name))
		}
	}
	return siblings
}

// add notes the text of a key. Of several names, that of a credential counts.
func (s *Siblings) add(key, text string) {
	if key == "kind" {
		s.Kind = text
	}
	if key == "name" {
		s.isNamed = true
	}
	if isOneOf(key, nameKeys) && !isSettingName(s.Name) {
		s.Name = text
	}
}

func isValueKey(key string) bool { return isOneOf(key, "value Value parameterValue ParameterValue") }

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
	case key == "secret":
		return atSecret
	case p == atSecret && key == "key" && siblings.isNamed:
		return Ordinary
	case key == "binaryData": // such as a key store, and no one could review its base64
		return named
	case IsName(key), key == "secrets", isValueKey(key) && isSettingName(siblings.Name):
		return named
	case p >= named && !isReference(key):
		return named
	case isHeaderName(key), p == inTLS && key == "key", key == lastApplied:
		return header
	case key == "tls", key == "ssl":
		return inTLS
	}
	return Ordinary
}

// Item returns the place of an item in the list at p, from its text and that of the item before it.
func (p Place) Item(previous, item string) Place {
	// Before another flag, a flag is a switch.
	if p < named && isSecretFlag(previous) && !isLongFlag(item) {
		return named
	}
	if p < named && isUserFlag(previous) && hasPassword(item) {
		return named
	}
	return p
}

// IsSecret reports whether this is a place for a credential.
func (p Place) IsSecret() bool { return p >= header }

// Hides reports whether a scalar at this place is a credential.
func (p Place) Hides(value string) bool {
	namesFile := p == header && (strings.HasSuffix(value, ".key") || strings.HasSuffix(value, ".pem"))
	return p.IsSecret() && isLiteral(value) && !namesFile
}

func isUserFlag(argument string) bool { return argument == "-u" || argument == "--user" }

// hasPassword tells USER:PASSWORD from a user and the number of a group, and from an address.
func hasPassword(argument string) bool {
	_, password, _ := strings.Cut(argument, ":")
	return strings.Trim(password, digits) != "" && !strings.HasPrefix(password, "//") && isLiteral(password)
}

func isReference(key string) bool {
	words := wordsOf(key)
	return len(words) > 0 && isOneOf(words[len(words)-1], references) || refersToExisting(words)
}

func isLongFlag(argument string) bool {
	name := argument[:until(argument, 0, "= ")]
	return len(name) > 2 && strings.HasPrefix(name, "--") && isLower(name[2]) &&
		nameEnd(name, 0) == len(name) && name == strings.ToLower(name)
}
