package update

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/inspect/admit"
)

// ambiguousList is a list in which the server takes two items with the same key, while a strategic patch
// tells items apart by that key alone: a variable that is set twice, or a port for both TCP and UDP.
type ambiguousList struct {
	// path leads into the new manifest.
	path       yml.Path
	key, value string
}

func (l ambiguousList) why() string {
	return fmt.Sprintf("a patch cannot tell apart two items with the %s %s", l.key, l.value)
}

// ambiguousLists returns those that are so in either manifest.
func (c Change) ambiguousLists() []ambiguousList {
	var lists []ambiguousList
	add := func(path yml.Path, key string) {
		old := c.Old.Node.Lookup(follow(path, c.New.Node, c.Old.Node))
		if value := cmp.Or(repeated(c.New.Node.Lookup(path), key), repeated(old, key)); value != "" {
			lists = append(lists, ambiguousList{path: path, key: key, value: value})
		}
	}
	if kindOf(c.New) == service {
		add(yml.Keys("spec", "ports"), "port")
	}
	podSpec := admit.PodSpec(c.New)
	if podSpec == nil {
		return lists
	}
	for _, group := range []string{"initContainers", "containers"} {
		for i := range c.New.Node.Lookup(podSpec).Get(group).List() {
			container := slices.Concat(podSpec, yml.Path{yml.Key(group), yml.Index(i)})
			add(slices.Concat(container, yml.Keys("env")), "name")
			add(slices.Concat(container, yml.Keys("ports")), "containerPort")
		}
	}
	return lists
}

// repeated returns the first value that two items have under a key, or "".
func repeated(list *yml.Node, key string) string {
	seen := map[string]bool{}
	for _, item := range list.List() {
		value := item.Get(key).Str()
		if seen[value] {
			return value
		}
		seen[value] = true
	}
	return ""
}

// lostItems returns the variables and ports of the new manifest that an accepted patch leaves out.
func (c Change) lostItems(after kube.Object) []admit.Fault {
	if c.Method.isServerSide() {
		return nil
	}
	var faults []admit.Fault
	for _, list := range c.ambiguousLists() {
		kept := list.effective(after.Node.Lookup(follow(list.path, c.New.Node, after.Node)))
		wanted := list.effective(c.New.Node.Lookup(list.path))
		for i, item := range c.New.Node.Lookup(list.path).List() {
			id := list.identify(item)
			if wanted[id] != item || (kept[id] != nil && kept[id].Get("value").Str() == item.Get("value").Str()) {
				continue
			}
			path := slices.Concat(list.path, yml.Path{yml.Index(i)})
			fault := newFault(MergeConflict, path, "is lost in the upgrade, since "+list.why(), c.lostHint(list))
			fault.Tolerated = true
			faults = append(faults, fault)
		}
	}
	return faults
}

// effective returns the items that count: of two variables with one name, the last.
func (l ambiguousList) effective(list *yml.Node) map[string]*yml.Node {
	items := map[string]*yml.Node{}
	for _, item := range list.List() {
		items[l.identify(item)] = item
	}
	return items
}

func (l ambiguousList) identify(item *yml.Node) string {
	return item.Get(l.key).Str() + "/" + cmp.Or(item.Get("protocol").Str(), "TCP")
}

// hint gives the way round a patch that cannot be made to work.
func (l ambiguousList) hint() string {
	if l.key == "name" {
		return fmt.Sprintf("upgrade in two steps: first without any variable %s, then with one", l.value)
	}
	return fmt.Sprintf("upgrade by server-side apply, as Helm 4 does; "+
		"or in two steps: first with other numbers in place of %s, then with that", l.value)
}

// lostHint has no command for variables, whose values may be secret.
func (c Change) lostHint(list ambiguousList) string {
	if list.key == "name" {
		return list.hint()
	}
	return "upgrade by server-side apply, as Helm 4 does; or after the upgrade run: " +
		replaceCommand(c.New, list.path, c.New.Node.Lookup(list.path))
}

// ambiguousListAt returns the list that a patch has got wrong, if a path of the new manifest leads into one.
func (c Change) ambiguousListAt(path yml.Path) (list ambiguousList, found bool) {
	for _, list := range c.ambiguousLists() {
		if !c.Method.isServerSide() && path.HasPrefix(list.path) {
			return list, true
		}
	}
	return ambiguousList{}, false
}
