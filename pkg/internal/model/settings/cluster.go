package settings

import (
	"maps"
	"slices"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Cluster is one member of a fleet, with the defaults applied and its files found from the fleet
// file's folder. The Origins of its Options and its Query both have each setting that the file gives.
type Cluster struct {
	// Origin is the cluster's entry, laid over the defaults.
	yml.Origin
	Options
	Query
	// Check holds only the settings that Options lacks.
	Check        CheckOptions
	MachinePools []MachinePool
	// Context and Wave say where and when the cluster is synced. Neither reaches its bundle.
	Context string
	Wave    int
	// Files holds the place that names each file, by its path.
	Files map[string]diag.Pos
}

// Cluster returns the cluster that an entry of f.Clusters describes. For nil it returns the defaults.
// The fleet must have been parsed without an error.
func (f *Fleet) Cluster(entry *yml.Node) *Cluster {
	merged := f.overDefaults(entry)
	c := &Cluster{Origin: yml.Origin{Node: merged}, Files: map[string]diag.Pos{}}
	c.Name = merged.Get("name").Str()
	c.recordOrigin("name", merged.Get("name"))
	for _, s := range f.settings {
		if value := merged.Get(s.key); !value.IsEmpty() {
			c.readSetting(s.Setting, value, f.dir)
		}
	}
	c.readCriteria(entry)
	c.readPools(f.dir)
	c.Context = merged.Get("context").Str()
	decodeChecked(merged.Get("wave"), &c.Wave)
	c.Options.Origins = c.Origins
	return c
}

// decodeChecked decodes a value that ParseFleet has already found to fit.
func decodeChecked(value *yml.Node, out any) { yml.Decode(value, out, &diag.List{}) }

func (c *Cluster) readSetting(s Setting, value *yml.Node, dir string) {
	c.recordOrigin(s.Flag, value)
	switch field := s.In(c).(type) {
	case *string:
		*field = c.readText(s, value, dir)
	case *[]string:
		for _, item := range value.List() {
			*field = append(*field, c.readText(s, item, dir))
		}
		for _, entry := range value.Entries() {
			*field = append(*field, entry.Key+"="+entry.Value.Str())
		}
	default:
		decodeChecked(value, field)
	}
}

func (c *Cluster) readPools(dir string) {
	decodeChecked(c.Node.Get("machinePools"), &c.MachinePools)
	for i, pool := range c.MachinePools {
		var paths []string
		for _, item := range pool.Node.Get("patches").List() {
			paths = append(paths, c.addFile(dir, item.Text, item.Pos))
		}
		c.MachinePools[i].Patches = paths
	}
}

// readText returns a scalar, in which the name of a file is replaced by its path.
func (c *Cluster) readText(s Setting, value *yml.Node, dir string) string {
	if s.Has(namesFile) {
		return c.addFile(dir, value.Text, value.Pos)
	}
	if s.Has(assignsFile) {
		if target, name, found := yml.CutAssignment(value.Text); found {
			return target + "=" + c.addFile(dir, name, value.Pos)
		}
	}
	return value.Text
}

// addFile notes where a file is named, and returns its path.
func (c *Cluster) addFile(dir, name string, pos diag.Pos) string {
	path := pathFrom(dir, name)
	if _, known := c.Files[path]; !known {
		c.Files[path] = pos
	}
	return path
}

// recordOrigin notes the place of a value, and of each of its items or entries.
func (c *Cluster) recordOrigin(flag string, value *yml.Node) {
	if value.IsEmpty() {
		return
	}
	var items []diag.Pos
	for _, item := range value.List() {
		items = append(items, item.Pos)
	}
	for _, entry := range value.Entries() {
		items = append(items, entry.Value.Pos)
	}
	c.Origins.Record(flag, value.Pos, items...)
}

// readCriteria reads the section criteria. Nodes and labels can also stand beside it, and a
// cluster's own entry beats the defaults in either spelling.
func (c *Cluster) readCriteria(own *yml.Node) {
	section := c.Node.Get("criteria")
	var criteria spec.Criteria
	decodeChecked(section, &criteria)
	c.Criteria = Criteria(criteria)
	for _, entry := range section.Entries() {
		if entry.Key != "nodes" && entry.Key != "labels" {
			c.recordOrigin(entry.Key, entry.Value)
		}
	}
	c.readLabels(own)

	onlyUnderCriteria := own.Get("nodes") == nil && own.Get("criteria", "nodes") != nil
	if onlyUnderCriteria || c.Settings.Nodes == 0 {
		c.Settings.Nodes = criteria.Nodes
		c.recordOrigin("nodes", section.Get("nodes"))
	}
	c.Criteria.Nodes = c.Settings.Nodes
}

func (c *Cluster) readLabels(own *yml.Node) {
	values := map[string]*yml.Node{}
	underCriteria := c.Node.Get("criteria", "labels")
	for _, label := range slices.Concat(underCriteria.Entries(), c.Node.Get("labels").Entries()) {
		values[label.Key] = label.Value
	}
	for _, key := range own.Get("criteria", "labels").Keys() {
		if value := underCriteria.Get(key); value != nil {
			values[key] = value
		}
	}
	c.Labels = make(map[string]string, len(values))
	var items []diag.Pos
	for _, key := range slices.Sorted(maps.Keys(values)) {
		c.Labels[key] = values[key].Str()
		items = append(items, values[key].Pos)
	}
	if len(items) > 0 {
		c.Origins.Record("label", items[0], items...)
	}
}
