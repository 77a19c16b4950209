package admit

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
)

// format is a syntax for text. Its description stands in for the library's message, which quotes a
// regular expression.
type format struct {
	accepts     func(string) bool
	description string
}

// libraryFormat takes one of apimachinery's validators, which return what is wrong with a text.
func libraryFormat(validate func(string) []string, description string) format {
	accepts := func(s string) bool { return len(validate(s)) == 0 }
	return format{accepts: accepts, description: description}
}

func dnsLabel() format {
	return libraryFormat(content.IsDNS1123Label,
		"an RFC 1123 label: up to 63 lower-case letters, digits and inner dashes")
}

func dnsSubdomain() format {
	return libraryFormat(content.IsDNS1123Subdomain,
		"an RFC 1123 subdomain: up to 253 lower-case letters, digits, inner dashes and dots")
}

func dns1035Label() format {
	return libraryFormat(validation.IsDNS1035Label,
		"a DNS-1035 label: up to 63 lower-case letters, digits and inner dashes, starting with a letter")
}

func pathSegment() format {
	return libraryFormat(content.IsPathSegmentName, "a path segment: no / or %, and neither . nor ..")
}

func labelKey() format {
	return libraryFormat(content.IsLabelKey, "up to 63 letters, digits and inner -_. after an optional domain and /")
}

func labelValue() format {
	return libraryFormat(content.IsLabelValue, "up to 63 letters, digits and inner -_.")
}

func webhookName() format {
	accepts := func(s string) bool { return dnsSubdomain().accepts(s) && strings.Count(s, ".") >= 2 }
	return format{accepts: accepts, description: "a domain of at least three parts"}
}

func webhookPath() format {
	isNoName := func(segment string) bool { return !dnsSubdomain().accepts(segment) }
	accepts := func(s string) bool {
		rest, isAbsolute := strings.CutPrefix(s, "/")
		segments := strings.Split(strings.TrimSuffix(rest, "/"), "/")
		return s == "/" || isAbsolute && !slices.ContainsFunc(segments, isNoName)
	}
	return format{accepts: accepts, description: "a path that starts with /, with DNS names as its parts"}
}

func celIdentifier() format {
	return libraryFormat(content.IsCIdentifier, "letters, digits and _, and not start with a digit")
}
