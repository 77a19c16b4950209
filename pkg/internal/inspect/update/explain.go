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
	faults := slices.Clone(r.Faults)
	for i := range faults {
		f := &faults[i]
		switch f.Code {
		case MergeConflict:
		case admit.ImmutableField:
			f.Message = withoutStandIns(f.Message)
			f.Hint = c.immutableHint(*f)
		default:
			f.Code = MergeConflict
			f.Message = withoutStandIns(f.Message) + c.Method.whyInvalid()
			f.Hint = c.wayThrough(f.Path)
			if i < maxSearches {
				f.Hint = cmp.Or(c.repairHint(r, f.Path), f.Hint)
			}
		}
		f.Path = follow(f.Path, r.After.Node, c.New.Node)
		f.OnlyHelm = 0
	}
	return faults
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
	// The library's own words list the items, with their values.
	fault := admit.Fault{Code: MergeConflict, Message: "cannot be patched", Hint: c.wayThrough(nil)}
	if lists := c.ambiguousLists(); len(lists) > 0 {
		fault.Path = lists[0].path
		fault.Message += ", since " + lists[0].why()
		fault.Hint = c.listHint(lists[0])
	} else if strings.Contains(err.Error(), "merge key") {
		fault.Message += ", since an item of a list lacks the field that identifies it"
	}
	return []admit.Fault{fault}
}

// repairHint looks for the smallest part of the stored object around a fault which, once it is as in the new
// manifest, lets the change through.
func (c Change) repairHint(r Result, at yml.Path) string {
	for ; len(at) > 1; at = at[:len(at)-1] {
		path := follow(at, r.After.Node, r.Before.Node)
		value := c.New.Node.Lookup(follow(at, r.After.Node, c.New.Node))
		if value == nil || r.Before.Node.Lookup(path) == nil {
			continue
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
