package kube

import "k8s.io/apimachinery/pkg/api/validate/content"

// IsLabel reports whether s is an RFC 1123 label, as a namespace's name must be.
func IsLabel(s string) bool { return len(content.IsDNS1123Label(s)) == 0 }

// IsSubdomain reports whether s is an RFC 1123 subdomain, as most names must be.
func IsSubdomain(s string) bool { return len(content.IsDNS1123Subdomain(s)) == 0 }

// IsLabelValue reports whether s can be the value of a label or taint.
func IsLabelValue(s string) bool { return len(content.IsLabelValue(s)) == 0 }

// IsLabelKey reports whether s can be the key of a label or taint.
func IsLabelKey(s string) bool { return len(content.IsLabelKey(s)) == 0 }

// BuiltinNamespaces returns those that every cluster starts with.
func BuiltinNamespaces() []string {
	return []string{"default", "kube-system", "kube-public", "kube-node-lease"}
}
