package admit

import (
	"strings"
	"time"
	_ "time/tzdata" // a CI image may have no zone files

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

func configMapKey() format {
	return libraryFormat(validation.IsConfigMapKey, "up to 253 letters, digits and -_. and not start with two dots")
}

func envVarName() format {
	return libraryFormat(validation.IsRelaxedEnvVarName, "printable ASCII without =")
}

func portName() format {
	return libraryFormat(validation.IsValidPortName,
		"a port name: up to 15 lower-case letters, digits and single inner dashes, with at least one letter")
}

func ipAddress() format {
	accepts := func(s string) bool { return len(validation.IsValidIPForLegacyField(nil, s, false, nil)) == 0 }
	return format{accepts: accepts, description: "an IP address"}
}

func clusterIP() format {
	accepts := func(s string) bool { return s == "None" || ipAddress().accepts(s) }
	return format{accepts: accepts, description: "None or " + ipAddress().description}
}

func cidr() format {
	accepts := func(s string) bool { return len(validation.IsValidCIDRForLegacyField(nil, s, false, nil)) == 0 }
	return format{accepts: accepts, description: "an address range such as 10.0.0.0/8"}
}

// sourceRange is a CIDR that may have white space around it.
func sourceRange() format {
	accepts := func(s string) bool { return cidr().accepts(strings.TrimSpace(s)) }
	return format{accepts: accepts, description: cidr().description}
}

// externalName is a subdomain that may end in a dot.
func externalName() format {
	accepts := func(s string) bool { return dnsSubdomain().accepts(strings.TrimSuffix(s, ".")) }
	return format{accepts: accepts, description: dnsSubdomain().description}
}

func ingressHost() format {
	accepts := func(s string) bool { return dnsSubdomain().accepts(strings.TrimPrefix(s, "*.")) }
	return format{
		accepts:     accepts,
		description: "a host name in lower case, without scheme or port, which may start with *.",
	}
}

func webhookName() format {
	accepts := func(s string) bool { return dnsSubdomain().accepts(s) && strings.Count(s, ".") >= 2 }
	return format{accepts: accepts, description: "a domain of at least three parts"}
}

func domainPath() format {
	accepts := func(s string) bool { return len(validation.IsDomainPrefixedPath(nil, s)) == 0 }
	return format{accepts: accepts, description: "a domain and a path, such as example.com/ingress"}
}

func timeZone() format {
	accepts := func(s string) bool {
		_, err := time.LoadLocation(s)
		return err == nil && !strings.EqualFold(s, "Local")
	}
	return format{accepts: accepts, description: "a time zone, such as Europe/Berlin"}
}

func httpsURL() format {
	accepts := func(s string) bool { return strings.HasPrefix(strings.ToLower(s), "https://") }
	return format{accepts: accepts, description: "an https URL"}
}

func absolutePath() format {
	accepts := func(s string) bool { return strings.HasPrefix(s, "/") }
	return format{accepts: accepts, description: "a path that starts with /"}
}
