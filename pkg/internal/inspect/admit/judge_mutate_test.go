package admit_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

func text(s string) *yml.Node { return yml.Text(s, diag.Pos{}) }

func literal(json string) *yml.Node {
	var d diag.List
	n := yml.ParseJSON(json, diag.Pos{}, &d)
	if d.HasErrors() {
		panic(fmt.Sprintf("%v in %.200s", d, json))
	}
	return n
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// mutator makes one change to an object, as a person might. It knows no rule of validation.
type mutator struct {
	random *rand.Rand
	donors map[string][]*yml.Node
}

func (m *mutator) chance(p float64) bool { return m.random.Float64() < p }

// oneOf takes the items of a list in JSON.
func (m *mutator) oneOf(items string) *yml.Node { return pick(m.random, literal("["+items+"]").List()) }

// site is a value that can be changed.
type site struct {
	path  yml.Path
	value *yml.Node
	shape *shape
	// key is the last one in the path.
	key    string
	weight float64
}

func (s site) child(step yml.Step, value *yml.Node, weight float64) site {
	child := site{append(slices.Clone(s.path), step), value, s.shape.child(step), s.key, weight}
	if step.Index < 0 {
		child.key = step.Key
	}
	return child
}

// sites lists s and all below it. A long list or map weighs as much as a short one, and labels weigh little.
func (s site) sites(isNew bool) []site {
	sites := []site{s}
	for i, item := range s.value.List() {
		sites = append(sites, s.child(yml.Index(i), item, s.weight/float64(len(s.value.List()))).sites(isNew)...)
	}
	for _, entry := range s.value.Entries() {
		isIdentity := len(s.path) == 0 && slices.Contains([]string{"apiVersion", "kind", "status"}, entry.Key)
		inMetadata := len(s.path) == 1 && s.key == "metadata"
		canChange := slices.Contains(writtenMetadata(), entry.Key) && (entry.Key != "name" || isNew)
		if isIdentity || inMetadata && !canChange {
			continue
		}
		weight := s.weight
		if entry.Key == "metadata" {
			weight /= 6
		} else if s.shape.kind != "struct" {
			weight /= float64(len(s.value.Entries()))
		}
		sites = append(sites, s.child(yml.Key(entry.Key), entry.Value, weight).sites(isNew)...)
	}
	return sites
}

func (m *mutator) pickSite(sites []site) site {
	total := 0.0
	for _, s := range sites {
		total += s.weight
	}
	rest := m.random.Float64() * total
	for _, s := range sites {
		rest -= s.weight
		if rest < 0 {
			return s
		}
	}
	return sites[0]
}

// mutate returns the changed object, and says what changed. Only a new object's name can change.
func (m *mutator) mutate(object *yml.Node, root *shape, isNew bool) (*yml.Node, string) {
	sites := site{value: object, shape: root, weight: 1}.sites(isNew)
	for {
		how, at, value := m.change(sites)
		if len(at.path) == 0 {
			continue
		}
		mutant := object.Delete(at.path)
		if value != nil {
			mutant = object.Set(at.path, value)
		}
		// Without a name or a namespace there is no request to send.
		isAddressed := mutant.Get("metadata", "name").Is(yml.String) && mutant.Get("metadata", "name").Str() != "" &&
			mutant.Get("metadata", "namespace") == object.Get("metadata", "namespace")
		isSame := mutant.Get("metadata", "name") == object.Get("metadata", "name")
		isChanged := !bytes.Equal(mutant.AppendJSON(nil), object.AppendJSON(nil))
		if isAddressed && isChanged && (isSame || isNew && len(at.path) == 2) {
			if value == nil {
				return mutant, how + " " + at.path.String()
			}
			return mutant, fmt.Sprintf("%s %s = %s", how, at.path, value.AppendJSON(nil))
		}
	}
}

// change returns a value for a site, or nil to remove it. An empty path means that it found none.
func (m *mutator) change(sites []site) (how string, at site, value *yml.Node) {
	at = m.pickSite(sites)
	roll := m.random.IntN(100)
	switch {
	case roll < 42:
		return m.addField(sites)
	case roll < 57:
		return "sound", at, m.generate(at.shape, at.key, 1)
	case roll < 76:
		return "odd", at, m.oddValue(at)
	case roll < 85:
		return "remove", at, nil
	case roll < 88:
		return "empty", at, m.emptyValue(at.value)
	case roll < 90:
		return "mistype", at, m.oneOf(`"1", "true", 1, 1.5, true, ["a"], {"a": "b"}`)
	case roll < 92:
		return m.misspell(at)
	}
	return m.repeatItem(sites)
}

func (m *mutator) addField(sites []site) (string, site, *yml.Node) {
	var parents []site
	for _, s := range sites {
		if s.value.Is(yml.Map) {
			s.weight *= float64(1 + max(0, len(s.shape.fields)-len(s.value.Entries())))
			parents = append(parents, s)
		}
	}
	parent := m.pickSite(parents)
	key := m.mapKey(parent.key)
	if len(parent.shape.fields) > 0 {
		key = pick(m.random, parent.shape.fieldNames())
	} else if m.chance(0.4) {
		key = m.oddText(key)
	}
	if parent.value.Get(key) != nil || len(parent.path) == 0 && key == "status" {
		return "", site{}, nil
	}
	at := parent.child(yml.Key(key), nil, 1)
	at.value = m.generate(at.shape, key, 0)
	if m.chance(0.65) {
		return "add", at, at.value
	}
	inner := m.pickSite(site{value: at.value, shape: at.shape, key: key, weight: 1}.sites(true))
	if len(inner.path) == 0 {
		return "add odd", at, m.oddValue(inner)
	}
	return "add odd", at, at.value.Set(inner.path, m.oddValue(inner))
}

func (m *mutator) misspell(at site) (string, site, *yml.Node) {
	if len(at.path) == 0 || at.path[len(at.path)-1].Index >= 0 {
		return "", site{}, nil
	}
	at.path = append(slices.Clone(at.path[:len(at.path)-1]), yml.Key(at.key+"z"))
	return "misspell", at, at.value
}

// repeatItem copies an item of a list, at times with one field changed.
func (m *mutator) repeatItem(sites []site) (string, site, *yml.Node) {
	lists := slices.DeleteFunc(slices.Clone(sites), func(s site) bool { return len(s.value.List()) == 0 })
	if len(lists) == 0 {
		return "", site{}, nil
	}
	at := m.pickSite(lists)
	item := pick(m.random, at.value.List())
	if keys := item.Keys(); len(keys) > 0 && m.chance(0.6) {
		key := pick(m.random, keys)
		item = item.With(key, m.generate(at.shape.child(yml.Index(0)).child(yml.Key(key)), key, 2))
	}
	return "repeat", at, yml.NewList(diag.Pos{}, append([]*yml.Node{item}, at.value.List()...)...)
}

func (m *mutator) emptyValue(n *yml.Node) *yml.Node {
	switch {
	case m.chance(0.4):
		return literal("null")
	case n.Is(yml.Map):
		return literal("{}")
	case n.Is(yml.List):
		return literal("[]")
	case n.Is(yml.Number):
		return literal("0")
	}
	return text("")
}

// oddValue returns a value of the right type that may well be invalid.
func (m *mutator) oddValue(at site) *yml.Node {
	switch {
	case at.shape.kind == "Quantity":
		return m.oneOf(`"-1", "0", "1GB", "1 Gi", "0.5", "100m", "1e3", "1Pi", "2gi", 3`)
	case at.shape.kind == "IntOrString":
		return m.oneOf(`0, -1, 70000, "0%", "150%", "8080", "Http", "a-name-that-is-too-long", "5 %"`)
	case at.value.Is(yml.Number):
		return m.oneOf(`-1, 0, -100, 101, 512, 4000, 65536, 100000, 2000000001, 2147483648`)
	case at.value.Is(yml.Bool):
		return yml.From(!at.value.IsTrue())
	case at.value.Is(yml.String):
		return text(m.oddText(at.value.Str()))
	}
	return m.emptyValue(at.value)
}

func (m *mutator) oddText(s string) string {
	return pick(m.random, []string{
		strings.ToLower(s), strings.ToUpper(s), s + "s", s + "_x", s + " ", s + "-", s + ".x", s + "/x/y", s + ":1",
		"/" + s, "../" + s, strings.TrimLeft(s, "/."), "1" + s, "*", "Some Words", s + strings.Repeat("a", 60),
		s + strings.Repeat("a", 260),
	})
}

// generate returns a value that is likely to be valid.
func (m *mutator) generate(s *shape, key string, depth int) *yml.Node {
	if len(s.choices) > 0 {
		return pick(m.random, s.choices)
	}
	if len(s.words) > 0 && m.chance(0.6) {
		return pick(m.random, s.words)
	}
	if donors := m.donors[key]; len(donors) > 0 && m.chance(0.4) {
		if donor := pick(m.random, donors); fits(donor, s) {
			return donor
		}
	}
	switch s.kind {
	case "struct":
		return m.generateStruct(s, depth)
	case "map":
		entry := m.mapKey(key)
		return literal("{}").With(entry, m.generate(s.element, entry, depth+1))
	case "array":
		return yml.NewList(diag.Pos{}, m.generate(s.element, key, depth))
	case "string":
		return m.oneOf(soundTexts(key))
	}
	return m.oneOf(soundValues(s.kind))
}

// fits reports whether a value found under the same key elsewhere has the shape.
func fits(n *yml.Node, s *shape) bool {
	switch s.kind {
	case "struct", "map":
		return n.Is(yml.Map) && !slices.ContainsFunc(n.Entries(), func(entry yml.Field) bool {
			return !fits(entry.Value, s.child(yml.Key(entry.Key)))
		})
	case "array":
		return len(n.List()) > 0 && fits(n.List()[0], s.element)
	case "string", "Quantity", "byte":
		return n.Is(yml.String) && len(n.Text) < 500
	case "integer", "IntOrString":
		return n.Is(yml.Number)
	}
	return s.kind == "boolean" && n.Is(yml.Bool)
}

// generateStruct fills the required fields and a few others, fewer with depth.
func (m *mutator) generateStruct(s *shape, depth int) *yml.Node {
	names := slices.Clone(s.required)
	if len(s.fields) > 0 && depth < 4 && (len(names) == 0 || m.chance(0.6)) {
		names = append(names, pick(m.random, s.fieldNames()))
		if m.chance(0.3) {
			names = append(names, pick(m.random, s.fieldNames()))
		}
	}
	n := literal("{}")
	for _, name := range names {
		if s.fields[name] != nil && depth < 10 {
			n = n.With(name, m.generate(s.fields[name], name, depth+1))
		}
	}
	return n
}

func (m *mutator) mapKey(parent string) string {
	resourceLists := []string{"limits", "requests", "hard", "capacity", "overhead", "podFixed", "max", "min", "default"}
	if slices.Contains(resourceLists, parent) {
		return m.oneOf(`"cpu", "memory", "storage", "ephemeral-storage", "example.com/gpu", "hugepages-2Mi", "gpu"`).
			Str()
	}
	return m.oneOf(`"tier", "app", "example.com/role", "metadata"`).Str()
}

func soundValues(kind string) string {
	switch kind {
	case "boolean":
		return `true, true, false`
	case "integer", "number":
		return `0, 1, 1, 2, 3, 10, 30, 80, 420, 3600, 30080`
	case "Quantity":
		return `"1", "2", "100m", "64Mi", "1Gi", "1024Mi", "10Gi"`
	case "IntOrString":
		return `0, 1, 2, 8080, "25%", "http"`
	case "Time", "MicroTime":
		return `"2024-01-02T03:04:05.000000Z"`
	case "byte":
		return `"YQ==", "e30="`
	}
	return `"a", 1, true, {"a": "b"}`
}

// soundTexts goes by the words in a field's name.
func soundTexts(key string) string {
	for _, texts := range [][2]string{
		{"cidr except ranges", `"192.0.2.0/24", "192.0.2.0/28", "2001:db8::/64"`},
		{"ip ips nameservers addresses", `"192.0.2.10", "2001:db8::1", "127.0.0.1", "None"`},
		{"jsonpath replicaspath selectorpath", `".spec.size", ".status.size", ".metadata.name", ".spec"`},
		{"fieldpath", `"metadata.name", "spec.nodeName", "status.podIP", "metadata.labels['app']", ".size"`},
		{"path dir directory", `"/data", "data", "data/file", "/"`},
		{"url", `"https://hook.invalid/a", "http://hook.invalid"`},
		{"rule expression", `"true", "self == oldSelf", "has(self.size)", "object.metadata.name != 'a'", "'a'"`},
		{"schedule", `"0 * * * *", "@daily", "TZ=UTC 0 0 * * *"`},
		{"timezone", `"Etc/UTC", "Europe/Berlin", "Local"`},
		{"timeout interval duration period", `"30s", "5m", "1h"`},
		{"type", `"string", "object", "array", "integer", "map", "set", "atomic"`},
		{"operator", `"In", "NotIn", "Exists", "Equal"`},
		{"version versions", `"v1", "v2", "apps/v1"`},
		{"group groups", `"", "apps", "example.com"`},
		{"key keys finalizers controller managedby class", `"name", "example.com/a", "kubernetes.io/hostname"`},
		{"resource", `"limits.cpu", "requests.memory", "pods"`},
	} {
		hasEnding := func(word string) bool { return strings.HasSuffix(strings.ToLower(key), word) }
		if slices.ContainsFunc(strings.Fields(texts[0]), hasEnding) {
			return texts[1]
		}
	}
	return `"a", "data", "other", "web-1", "a.example.com"`
}
