// Package sops recognises what SOPS has encrypted. It decrypts nothing, so compiling needs no key.
package sops

import (
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

const (
	// Marker starts each encrypted value, which ends in its type: ENC[AES256_GCM,data:…,type:str].
	Marker = "ENC[AES256_GCM,"
	// MetadataKey holds an encrypted document's recipients and its checksum.
	MetadataKey = "sops"
	// StandInText takes the place of an encrypted text. It is also valid base64, for a Secret's data.
	StandInText = "standinforsecret"
)

// IsEncrypted reports whether SOPS has encrypted a document.
func IsEncrypted(doc *yml.Node) bool { return isCiphertext(doc.Get(MetadataKey, "mac")) }

// FindCiphertext returns the first text of a tree that holds an encrypted value, or nil.
func FindCiphertext(root *yml.Node) *yml.Node {
	if root.Is(yml.String) && strings.Contains(root.Text, Marker+"data:") {
		return root
	}
	for _, field := range root.Entries() {
		if found := FindCiphertext(field.Value); found != nil {
			return found
		}
	}
	for _, item := range root.List() {
		if found := FindCiphertext(item); found != nil {
			return found
		}
	}
	return nil
}

// StandIn returns the shape of what a document decrypts to: its keys, with some value of the right type for
// each encrypted one.
func StandIn(doc *yml.Node) *yml.Node { return standIn(doc.With(MetadataKey, nil)) }

func standIn(n *yml.Node) *yml.Node {
	if n == nil {
		return nil
	}
	out := &yml.Node{Kind: n.Kind, Text: n.Text, Pos: n.Pos}
	for _, field := range n.Fields {
		field.Value = standIn(field.Value)
		out.Fields = append(out.Fields, field)
	}
	for _, item := range n.Items {
		if typeOf(item) != "comment" { // SOPS turns a comment in a list into an item
			out.Items = append(out.Items, standIn(item))
		}
	}
	switch typeOf(n) {
	case "":
	case "int", "float":
		out.Kind = yml.Number
		out.Text = "1"
	case "bool":
		out.Kind = yml.Bool
		out.Text = "true"
	default:
		out.Text = StandInText
	}
	return out
}

func isCiphertext(n *yml.Node) bool { return n.Is(yml.String) && strings.HasPrefix(n.Text, Marker) }

// typeOf returns the type that an encrypted value names, or "" for any other value.
func typeOf(n *yml.Node) string {
	if !isCiphertext(n) {
		return ""
	}
	_, name, _ := strings.Cut(n.Text, ",type:")
	return strings.TrimSuffix(name, "]")
}
