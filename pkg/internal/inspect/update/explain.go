package update

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// explain leads the faults of a result into the new manifest, and gives each its way through.
func (c Change) explain(r Result) []admit.Fault {
	// Each search for a repair plays the change again.
	const maxSearches = 5
	var faults []admit.Fault
	for i, f := range r.Faults {
		if f.Code == MergeConflict {
			faults = append(faults, f)
			continue
		}
		path := c.asWritten(follow(f.Path, r.After.Node, c.New.Node))
		list, isAmbiguous := c.ambiguousListAt(path)
		switch {
		case isImmutable(f):
			f.Hint = c.immutableHint(f)
		case isAmbiguous:
			f.Code = MergeConflict
			f.Message += " (after the upgrade, since " + list.why() + ")"
			f.Hint = list.hint()
		default:
			repair := ""
			if i < maxSearches {
				repair = c.repairHint(r, f.Path)
			}
			if repair == "" && slices.ContainsFunc(r.Faults, isImmutable) {
				continue // it would have the same way through
			}
			f.Code = MergeConflict
			f.Message += c.Method.whyInvalid()
			f.Hint = cmp.Or(repair, c.wayThrough(f.Path))
		}
		faults = append(faults, movedTo(path, f))
	}
	return faults
}

// movedTo returns a fault at another path, as a user is to read it.
func movedTo(path yml.Path, f admit.Fault) admit.Fault {
	message := withoutStandIns(f.Message)
	isSameField := len(path) >= len(f.Path) || path.String() == "spec.clusterIP"
	if rest, found := strings.CutPrefix(message, f.Path.String()+" "); found && isSameField {
		return newFault(f.Code, path, rest, f.Hint)
	}
	return admit.Fault{Code: f.Code, Path: path, Message: message, Hint: f.Hint}
}

// asWritten returns the path to the field of the new manifest that the server derives another from.
func (c Change) asWritten(path yml.Path) yml.Path {
	addresses := yml.Keys("spec", "clusterIPs")
	if kindOf(c.New) == service && path.HasPrefix(addresses) && c.New.Node.Lookup(addresses) == nil {
		return yml.Keys("spec", "clusterIP")
	}
	if kindOf(c.New) == secret && len(path) == 2 && path[0].Key == "data" {
		if plain := yml.Keys("stringData", path[1].Key); c.New.Node.Lookup(plain) != nil {
			return plain
		}
	}
	return path
}

// newFault words a fault as package admit does, with its path first.
func newFault(code string, path yml.Path, message, hint string) admit.Fault {
	return admit.Fault{Code: code, Path: path, Message: path.String() + " " + message, Hint: hint}
}

func (m Method) whyInvalid() string {
	if m.isServerSide() {
		return " (server-side apply keeps the old object's fields that the manifest never set, such as defaults)"
	}
	return " (once the patch is merged into the old object)"
}

// withoutStandIns keeps the values that the model made up from passing for real ones.
func withoutStandIns(message string) string {
	var pairs []string
	for _, value := range []string{someVolume, someUID, someIPv4, someIPv6, someNode, strconv.Itoa(someHealthPort)} {
		const words = "what the cluster gave it"
		pairs = append(pairs, `["`+value+`"]`, words, `"`+value+`"`, words, " "+value+" ", " "+words+" ")
	}
	return strings.NewReplacer(pairs...).Replace(message)
}

// mergeFaults returns the fault of a change that cannot be merged. Server-side apply fails only on a manifest that
// is invalid by itself.
func (c Change) mergeFaults(err error) []admit.Fault {
	if c.Method.isServerSide() || len(c.installFaults()) > 0 {
		return nil
	}
	// The library's own words would list the items, with their values.
	if lists := c.ambiguousLists(); len(lists) > 0 {
		list := lists[0]
		return []admit.Fault{newFault(MergeConflict, list.path, "cannot be patched, since "+list.why(), list.hint())}
	}
	message := "Helm 3 and kubectl cannot make a patch of this change"
	if strings.Contains(err.Error(), "merge key") {
		message += ", since an item of a list lacks the field that identifies it"
	}
	return []admit.Fault{{Code: MergeConflict, Message: message, Hint: c.wayThrough(nil)}}
}

// repairHint looks for the smallest part of the stored object around a fault which, once it is as in the new
// manifest, lets the change through.
func (c Change) repairHint(r Result, at yml.Path) string {
	const maxBytes = 600 // of a value that is fit to print
	for ; len(at) > 1; at = at[:len(at)-1] {
		path := follow(at, r.After.Node, r.Before.Node)
		inNew := follow(at, r.After.Node, c.New.Node)
		value := c.New.Node.Lookup(inNew)
		if value == nil || len(inNew) < len(at) || len(path) < len(at) || r.Before.Node.Lookup(path) == nil {
			continue
		}
		if len(value.SentJSON()) > maxBytes || len(value.Secrets(c.New.Node.PlaceOf(inNew))) > 0 {
			return ""
		}
		repaired := c.withDefaults(kube.Object{Node: r.Before.Node.Put(path, value)})
		if len(c.judge(r.Before, repaired)) == 0 && len(c.playOn(repaired).Faults) < len(r.Faults) {
			return "first run: " + replaceCommand(c.New, path, value)
		}
	}
	return ""
}

// follow returns the path in one tree to what a path leads to in another, in which lists may have another order.
func follow(path yml.Path, from, to *yml.Node) yml.Path {
	followed := slices.Clone(path)
	for i, step := range path {
		from = from.Lookup(yml.Path{step})
		if name := from.Get("name").Str(); step.Index >= 0 && name != "" {
			isSame := func(item *yml.Node) bool { return item.Get("name").Str() == name }
			if !isSame(to.Lookup(yml.Path{step})) {
				followed[i].Index = slices.IndexFunc(to.List(), isSame)
			}
			if followed[i].Index < 0 {
				return followed[:i]
			}
		}
		to = to.Lookup(followed[i : i+1])
	}
	return followed
}
