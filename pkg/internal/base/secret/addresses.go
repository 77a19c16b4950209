package secret

import (
	"net/url"
	"strings"
)

// parameters end the names that carry a credential in a URL's query, and only there.
const parameters = "key sig signature auth jwt hmac"

// InAddress reports whether an address has a login or a token. The user of an SSH address is neither.
func InAddress(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil { // a password may hold / or %
		return strings.Contains(address, "://") && strings.Contains(address, "@")
	}
	_, hasPassword := parsed.User.Password()
	hasLogin := hasPassword || parsed.User != nil && parsed.Scheme != "ssh"
	return hasLogin || len(inQuery(address, isSecretParameter)) > 0
}

// inAddresses finds the logins and tokens of addresses, with or without a scheme.
func inAddresses(text string, hides parameterTest) []Span {
	if !strings.ContainsAny(text, "@?") {
		return nil
	}
	var found []Span
	for field := range fields(text, spaces+`"`) {
		address := field.Of(text)
		spans := inQuery(address, hides)
		if strings.Contains(address, "://") {
			spans = append(spans, inURLs(address)...)
		} else {
			spans = append(spans, inBareAddress(address))
		}
		for _, span := range spans {
			if isLiteral(span.Of(address)) {
				found = append(found, Span{field.Start + span.Start, field.Start + span.End})
			}
		}
	}
	return found
}

// inURLs returns the login of each URL in a text without spaces.
func inURLs(text string) []Span {
	var found []Span
	parts := strings.Split(text, "://")
	start := 0
	for i, rest := range parts[1:] {
		start += len(parts[i]) + len("://")
		login := loginOf(rest, parts[i])
		found = append(found, Span{start + login.Start, start + login.End})
	}
	return found
}

// loginOf returns the secret part of the login that rest starts with. A password may hold any symbol.
func loginOf(rest, scheme string) Span {
	authority := rest[:until(rest, 0, "/?#")]
	at := strings.LastIndex(authority, "@")
	_, port, hasColon := strings.Cut(authority, ":")
	isPort := skip(port, 0, digits) == len(port) && port != "" || strings.HasPrefix(authority, "[")
	if at < 0 && hasColon && !isPort {
		at = lastLoginSign(rest)
	}
	if at < 0 {
		return Span{}
	}
	if strings.Contains(rest[:at], ":") {
		return passwordOf(rest[:at])
	}
	// On the web a user alone is a token. Elsewhere, as with SSH, it is only a name.
	if strings.HasSuffix(scheme, "http") || strings.HasSuffix(scheme, "https") || strings.HasSuffix(scheme, "oci") {
		return Span{0, at}
	}
	return Span{}
}

// passwordOf returns the secret part of USER:PASSWORD, which is all of it if the user may be a token.
func passwordOf(login string) Span {
	const longestUser = 15
	user, password, _ := strings.Cut(login, ":")
	userIsToken := password == "" || password == "x-oauth-basic" || len(user) > longestUser && looksRandom(user)
	if userIsToken {
		return Span{0, len(login)}
	}
	return Span{len(user) + 1, len(login)}
}

// lastLoginSign returns the index of the last @ that does not start a digest, or -1.
func lastLoginSign(address string) int {
	at := strings.LastIndex(address, "@")
	if at >= 0 && hasAnyPrefix(address[at+1:], "sha256:", "sha512:") {
		return strings.LastIndex(address[:at], "@")
	}
	return at
}

// inBareAddress returns the password of USER:PASSWORD@HOST, which may follow KEY=.
func inBareAddress(text string) Span {
	at := lastLoginSign(text)
	if at < 0 || at+1 == len(text) || !isAlphanumeric(text[at+1]) {
		return Span{}
	}
	colon := strings.LastIndex(text[:at], ":")
	if _, to, isMirror := strings.Cut(text[:at], "="); isMirror && colon < 0 && strings.Contains(text[at:], "/") {
		return Span{at - len(to), at} // a token alone, since no mail address has a path
	}
	if colon < 0 || isAt(text, nameEnd(text, colon+1), "=") && !isAt(text, at-1, "=") { // COMPONENT:PATH=
		return Span{}
	}
	user := text[strings.LastIndexAny(text[:colon], "=,:'[")+1 : colon]
	isSSH := strings.HasPrefix(user, "git@")
	if user == "" || isSSH || isOneOf(user, "mailto oidc system serviceAccount group") {
		return Span{}
	}
	return Span{colon + 1, at}
}

// parameterTest says whether a parameter of a query counts as a credential.
type parameterTest func(name, value string) bool

func isSecretParameter(name, _ string) bool {
	return hasEnding(strings.ToLower(name), parameters) || IsName(name)
}

// looksLikeToken is for files and values, where a change to ?sslmode=require must stay readable.
func looksLikeToken(name, value string) bool {
	return isSecretParameter(name, value) || mayBeToken(name, value) && looksRandom(value)
}

// mayBeToken is for messages and arguments, which lose little with a query.
func mayBeToken(name, _ string) bool { return !isOneOf(name, "ref rev tag version") }

// inQuery returns the values of the parameters that pass a test.
func inQuery(address string, hides parameterTest) []Span {
	start := strings.Index(address, "?")
	if start < 0 {
		return nil
	}
	var found []Span
	query := strings.TrimRight(address[start:], `:,'`)
	for field := range fields(query, "?&") {
		name, value, _ := strings.Cut(field.Of(query), "=")
		if hides(name, value) {
			found = append(found, Span{start + field.End - len(value), start + field.End})
		}
	}
	return found
}
