// Package kube is Kubernetes objects as YAML trees, and the rules for their names.
package kube

import "strings"

func isLowerAlnum(c byte) bool { return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' }

func isAlnum(c byte) bool { return isLowerAlnum(c) || 'A' <= c && c <= 'Z' }

// word reports whether s is 1 to limit characters that are edge, with inner also allowed inside.
func word(s string, limit int, edge func(byte) bool, inner string) bool {
	for i := range len(s) {
		if !edge(s[i]) && (i == 0 || i == len(s)-1 || strings.IndexByte(inner, s[i]) < 0) {
			return false
		}
	}
	return s != "" && len(s) <= limit
}

// IsLabel reports whether s is an RFC 1123 label, as a namespace's name must be.
func IsLabel(s string) bool { return word(s, 63, isLowerAlnum, "-") }

// IsSubdomain reports whether s is an RFC 1123 subdomain, as most names must be.
func IsSubdomain(s string) bool {
	for part := range strings.SplitSeq(s, ".") {
		if !word(part, 253, isLowerAlnum, "-") {
			return false
		}
	}
	return len(s) <= 253
}

// IsLabelValue reports whether s can be the value of a label or taint.
func IsLabelValue(s string) bool { return s == "" || word(s, 63, isAlnum, "-_.") }

// IsLabelKey reports whether s can be the key of a label or taint.
func IsLabelKey(s string) bool {
	prefix, name, found := strings.Cut(s, "/")
	if !found {
		return s != "" && IsLabelValue(s)
	}
	return IsSubdomain(prefix) && name != "" && IsLabelValue(name)
}

// BuiltinNamespaces returns those that every cluster starts with.
func BuiltinNamespaces() []string {
	return []string{"default", "kube-system", "kube-public", "kube-node-lease"}
}
