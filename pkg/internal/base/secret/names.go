package secret

import (
	"slices"
	"strings"
)

// Lists of the words in names.
const (
	// endings end the name of a credential, also where no separator comes before them, as in PGPASSWORD.
	endings = "password passwords passwd passphrase passcode secret token credential credentials apikey apikeys " +
		"privatekey accesskey secretkey licensekey authkey dockerconfigjson dockercfg requirepass masterauth " +
		"dbpass connectionstring storepass keypass bindpw rootpw authtok keytab"
	// lastWords do so only as whole words: bypass and compass are none.
	lastWords = "pass pwd pw psk pat creds salt pepper dsn bearer hmac"
	// keyKinds come before "key" where it is a credential, and not the key of a map or a label.
	keyKinds = "api private access secret encryption encrypt signing license licence master client account auth app " +
		"application session shared preshared ssh tls ssl hmac jwt storage admin routing service integration " +
		"gossip cookie crypto root deploy write subscription unseal fernet consumer server ca munge"
	// plainKeyKinds come before KEY in the name of a variable that holds no credential.
	plainKeyKinds = "public pub label topology taint toleration annotation selector partition sort primary cache " +
		"config configmap map index hash group id name"
	// plainTokenKinds come before "token" where it is one of a language model.
	plainTokenKinds = "bos eos pad unk sep cls"
	// qualifiers may follow the name of a credential, as in SECRET_KEY_BASE.
	qualifiers = "base b hash hashed value data string str plain plaintext text raw encoded pem json hex content " +
		"contents old new previous current primary secondary prod production staging dev test ro rw"
	// references end a name that refers to a credential, or says how it is kept.
	references = "name names namespace ref refs enabled create type items mode path seconds audience optional " +
		"annotations labels selector algorithm size policy encoding interval region backend"
	// properties follow "password" in a name that describes one, beside the references.
	properties = "file files key keys secret length len url uri env var command cmd dir field min max age " +
		"expiry timeout method encryption auth authentication reset required job update complexity " +
		"from source provider login hint placeholder"
)

// switches are the values that hide nothing, whatever their names.
const switches = "true false yes no on off null ~ {} []"

// IsName reports whether a key, a variable or a flag is named like a credential.
func IsName(name string) bool {
	words := wordsOf(name)
	if len(words) == 0 || refersToExisting(words) {
		return false
	}
	if holdsPassword(words) {
		return true
	}
	for len(words) > 1 && isOneOf(words[len(words)-1], qualifiers) {
		words = words[:len(words)-1]
	}
	last := words[len(words)-1]
	if last == "key" && len(words) > 1 {
		kind := words[len(words)-2]
		isVariable := name == strings.ToUpper(name)
		return isOneOf(kind, keyKinds) || isVariable && !isOneOf(kind, plainKeyKinds)
	}
	if last == "token" && len(words) > 1 && isOneOf(words[len(words)-2], plainTokenKinds) {
		return false
	}
	return isOneOf(last, lastWords) || hasEnding(strings.Join(words, ""), endings)
}

// wordsOf splits a name at symbols, digits and changes of case, and returns the words in lower case.
func wordsOf(name string) []string {
	var words []string
	start := 0
	for i := 0; i <= len(name); i++ {
		inWord := i < len(name) && isLetter(name[i])
		if inWord && !startsWord(name, i) {
			continue
		}
		if start < i {
			words = append(words, strings.ToLower(name[start:i]))
		}
		start = i
		if !inWord {
			start++
		}
	}
	return words
}

// startsWord finds the capitals that start the words of myAPIKey.
func startsWord(name string, i int) bool {
	return i > 0 && isUpper(name[i]) && (isLower(name[i-1]) || i+1 < len(name) && isLower(name[i+1]))
}

func hasEnding(name, list string) bool {
	for ending := range strings.SplitSeq(list, " ") {
		if strings.HasSuffix(name, ending) {
			return true
		}
	}
	return false
}

// refersToExisting finds existingSecret, existingSecretKey and fromSecret, which name an object or its key.
func refersToExisting(words []string) bool {
	return slices.Contains(words, "secret") && (slices.Contains(words, "existing") || slices.Contains(words, "from"))
}

// holdsPassword accepts PASSWORD_ADMIN, but not passwordFile.
func holdsPassword(words []string) bool {
	i := slices.IndexFunc(words, isPassword)
	describes := func(word string) bool { return isOneOf(word, references) || isOneOf(word, properties) }
	return i >= 0 && !slices.ContainsFunc(words[i+1:], describes)
}

// isPassword accepts misspellings, since those are the lines that diagnostics quote.
func isPassword(word string) bool {
	const longest = len("passsword")
	return strings.HasPrefix(word, "pas") && len(word) <= longest &&
		strings.Contains(word, "w") && strings.Contains(word, "d")
}

// isHeaderName finds the names whose own value is a credential, while a map under them is ordinary.
func isHeaderName(name string) bool {
	words := wordsOf(name)
	return len(words) > 0 && isOneOf(words[len(words)-1], "auth authorization cookie")
}

// isSettingName reports whether a text under that name is a credential.
func isSettingName(name string) bool { return IsName(name) || isHeaderName(name) }

// isSecretFlag finds a flag whose next argument is a credential.
func isSecretFlag(argument string) bool {
	return strings.HasPrefix(argument, "-") && nameEnd(argument, 0) == len(argument) && IsName(argument)
}

// isLiteral reports whether a value could be a credential itself: it is no switch, and does not
// refer to something else.
func isLiteral(value string) bool {
	switch {
	case value == "", len(value) <= len("false") && isOneOf(strings.ToLower(value), switches):
		return false
	case isOneOf(value, "VALUE -FALLBACK omit"): // as in a hint, or a variable's reference
		return false
	case strings.HasPrefix(value, "(masked"), strings.HasPrefix(value, "*** "), value == "***":
		return false
	case strings.HasPrefix(value, "{{") && strings.HasSuffix(value, "}}"):
		return containsAny(value, `{{ "`, `{{"`, `{{- "`, `default "`, `b64enc "`, `quote "`)
	case strings.HasPrefix(value, "${") && strings.HasSuffix(value, "}"):
		return containsAny(value, ":-", ":=")
	case strings.HasPrefix(value, "$(") && strings.HasSuffix(value, ")"):
		return false
	}
	isVariable := value[0] == '$' && isAt(value, 1, uppers+"_") && skip(value, 1, uppers+digits+"_") == len(value)
	return !isVariable
}
