package secret

import (
	"encoding/base64"
	"strings"
)

// shortestToken keeps a word that only starts like a token or a hash from being taken for one.
const shortestToken = 20

// inFormats finds private keys, hashes of passwords, and tokens that say who issued them.
func inFormats(text string) []Span {
	found := inPrivateKeys(text)
	for i := 0; i+shortestToken <= len(text); i++ {
		isInsideWord := i > 0 && isAlphanumeric(text[i-1])
		if isInsideWord || strings.ContainsAny(text[i:i+shortestToken], spaces) {
			continue
		}
		if length, isSecret := formatAt(text[i:]); length > 0 {
			if isSecret {
				found = append(found, Span{i, i + length})
			}
			i += length
		}
	}
	return found
}

// formatAt returns the length of the word that a text starts with, if it starts like a credential.
func formatAt(text string) (length int, isSecret bool) {
	switch {
	case hasAnyPrefix(text, "$2a$", "$2b$", "$2x$", "$2y$", "$1$", "$5$", "$6$", "$7$", "$y$", "$apr1$", "$argon2",
		"$scrypt$", "$pbkdf2", "pbkdf2_sha", "{SHA}", "{SSHA", "SCRAM-SHA-256$", "$$2a$$", "$$2y$$", "$$apr1$$",
		"hooks.slack.com/services/", "discord.com/api/webhooks/", "webhook.office.com/", "api.telegram.org/bot"):
		length = until(text, 0, spaces+quotes)
		return length, length >= shortestToken
	case hasAnyPrefix(text, "ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "glrt-", "xoxb-", "xoxp-",
		"xapp-", "AKIA", "ASIA", "AIza", "ya29.", "nvapi-", "hf_", "sk-", "sk_live_", "sk_test_", "rk_live_", "hvs.",
		"npm_", "dckr_pat_", "glsa_", "tskey-", "SG.", "AGE-SECRET-KEY-", "eyJ"):
		length = nameEnd(text, 0)
		return length, length >= shortestToken && isOpaque(text[:length])
	case strings.HasPrefix(text, "LS0tLS1CRUdJTi"): // "-----BEGIN " in base64
		length = until(text, 0, spaces+quotes)
		decoded, _ := base64.StdEncoding.DecodeString(text[:length]) // what comes before a fault will do
		return length, strings.Contains(string(decoded), "PRIVATE KEY")
	}
	return 0, false
}

// isOpaque tells a token from a name such as hf_hub_download_timeout or ASIA_SOUTHEAST_REGION.
func isOpaque(token string) bool {
	const longestWord = 15
	if strings.ContainsAny(token[3:], uppers) && token != strings.ToUpper(token) {
		return true
	}
	for word := range fields(token, "-_.") {
		if word.End-word.Start > longestWord {
			return true
		}
	}
	return false
}

// inPrivateKeys returns what lies between the first and the last line of each PEM key.
func inPrivateKeys(text string) []Span {
	const begin, end = "-----BEGIN ", "-----END "
	var found []Span
	for done := 0; ; {
		_, rest, hasBlock := strings.Cut(text[done:], begin)
		if !hasBlock {
			return found
		}
		label := rest[:until(rest, 0, "-\n")]
		done = skip(text, len(text)-len(rest)+len(label), "-")
		if strings.Contains(label, "PRIVATE KEY") {
			body, _, _ := strings.Cut(text[done:], end)
			found = append(found, Span{done, done + len(body)})
			done += len(body)
		}
	}
}
