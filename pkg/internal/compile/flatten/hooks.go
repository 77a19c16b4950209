package flatten

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/compile/render"
	"github.com/aicr/aicr/pkg/internal/model/steps"
)

func hasEvent(o render.Object, event string) bool { return slices.Contains(o.Hooks(), event) }

func isPreHook(o render.Object) bool { return hasEvent(o, "pre-install") || hasEvent(o, "pre-upgrade") }

func isPostHook(o render.Object) bool {
	return hasEvent(o, "post-install") || hasEvent(o, "post-upgrade")
}

// runsBefore places a hook that asks for both sides where a first install has it: a migration that
// is post-install and pre-upgrade would otherwise wait for a database that comes after it.
func runsBefore(o render.Object) bool {
	return hasEvent(o, "pre-install") || hasEvent(o, "pre-upgrade") && !hasEvent(o, "post-install")
}

// isDropped reports whether an object is a hook that no install or upgrade would run, or that its component drops.
func isDropped(r *render.Release, o render.Object) bool {
	if len(o.Hooks()) == 0 {
		return false
	}
	runs := isPreHook(o) || isPostHook(o)
	return o.IsSkipped() || !runs || r.Hooks == "drop"
}

func withOwnHookAnnotation(o kube.Object) kube.Object {
	events := o.Hooks()
	if len(events) == 0 {
		return o
	}
	for _, key := range []string{kube.HookAnnotation, kube.HookWeightAnnotation, kube.HookDeleteAnnotation} {
		o.Node = o.Node.Delete(yml.Keys("metadata", "annotations", key))
	}
	return o.WithAnnotation(steps.HookAnnotation, strings.Join(events, ","))
}

// droppedHooks names the hooks that are left out, each with its events.
func droppedHooks(r *render.Release) []string {
	var dropped []string
	for _, o := range r.Objects {
		if !isDropped(r, o) {
			continue
		}
		name := fixedName(o.Object)
		sameName := func(other render.Object) bool { return fixedName(other.Object) == name }
		if !slices.ContainsFunc(r.Again, sameName) { // a random name would change the list with every build
			name = "* in " + o.File
		}
		dropped = append(dropped, fmt.Sprintf("%s/%s (%s)", o.Kind(), name, strings.Join(o.Hooks(), ",")))
	}
	return dropped
}

// checkHooks reports the Jobs and Pods that Helm would run twice, and that now run once.
func checkHooks(r *render.Release, d *diag.List) {
	seen := map[kube.ID]bool{}
	for _, o := range r.Objects {
		runsPods := o.Kind() == "Job" || o.Kind() == "Pod"
		if len(o.Hooks()) == 0 || !runsPods || isDropped(r, o) {
			continue
		}
		id := kube.ID{Kind: o.Kind(), Namespace: cmp.Or(o.Namespace(), r.Namespace), Name: fixedName(o.Object)}
		if seen[id] {
			d.Errorf(r.At(), "%s has two hooks that would both be %s %s", r.Name, id.Kind, id.Name).
				WithHint("rename one, or give the component `hooks: drop`")
		} else if isPreHook(o) && isPostHook(o) {
			events := strings.Join(o.Hooks(), ",")
			d.Warnf(r.At(), "%s %s is a hook for %s, but runs only %s %s", id.Kind, id.Name, events, sideOf(o), r.Name).
				WithHint("check that once is enough")
		}
		seen[id] = true
	}
}

func sideOf(o render.Object) string {
	if runsBefore(o) {
		return "before"
	}
	return "after"
}
