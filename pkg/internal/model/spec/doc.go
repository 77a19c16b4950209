// Package spec declares the documents that users write or keep: a catalog's registry (registry.go),
// its overlays and mixins (overlay.go), the recipe file (recipe.go) and the snapshot (snapshot.go).
//
// A field is declared once. Its json tag is its key, `required:"true"` makes it mandatory, and the
// comment above it is, word for word, its description in `aicr schema`. Decoding, the report of an
// unknown key, the recipe file and the schema all follow from that.
//
// # Adding a field
//
//  1. Declare it, with omitempty and a comment. A field that overlays set on a component goes in [Ref].
//     One that is true of the component in every recipe goes in [Component]. One for the recipe as a
//     whole goes in [Content], [OverlaySpec] and [MixinSpec]. A new file of structs is also named in
//     gofiles.go, or the schema cannot read its comments.
//  2. A field of Ref needs no merge code: maps merge, and anything else is replaced by the later
//     overlay. For a list that should grow instead, add a line to contentRule in compile/resolve. A
//     field of Content is also named in merger.apply, in the same file.
//  3. If its type allows values that make no sense, refuse them in check.go.
//  4. Give it an effect in compile/planner, which turns a recipe into releases. What a deployer needs
//     goes in plan.Policy or plan.Facts, and what a command needs from a stored bundle in model/record too.
//  5. Describe it in docs/reference/files.md.
package spec
