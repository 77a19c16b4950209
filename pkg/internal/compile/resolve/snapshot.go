package resolve

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// Snapshot is readings taken from a cluster.
type Snapshot struct{ spec.Snapshot }

// ReadSnapshot returns the snapshot in a file, or nil.
func ReadSnapshot(name string) (*Snapshot, diag.List) {
	var d diag.List
	s := &Snapshot{}
	spec.ReadDocument(name, "snapshot", spec.KindSnapshot, spec.APIVersions(), &s.Snapshot, &d)
	s.warnUnused(&d)
	if d.HasErrors() {
		return nil, d
	}
	return s, d
}

// warnUnused reports the readings that neither criteria nor constraints can get at.
func (s *Snapshot) warnUnused(d *diag.List) {
	first := map[string]diag.Pos{}
	for _, m := range s.Node.Get("measurements").List() {
		kind := m.Get("type").Str()
		if kind != "" && !slices.Contains(measurementTypes(), kind) {
			d.Warnf(m.At("type"), "readings of type %q are not used", kind).WithChoices(kind, measurementTypes())
		}
		for _, subtype := range m.Get("subtypes").List() {
			name := kind + "." + subtype.Get("subtype").Str()
			if at, repeated := first[name]; repeated {
				d.Warnf(subtype.At("subtype"), "these readings are not used: %s is listed twice", name).
					WithNote(at, "first listed here").WithHint("join the two entries")
			} else {
				first[name] = subtype.At("subtype")
			}
		}
	}
	if reading, _, ok := s.nodeCount(); !ok && !reading.IsEmpty() {
		d.Warnf(reading.Pos, "%s is not a number of nodes, so it counts as none", reading).WithHint("write a whole number, or give --nodes")
	}
}

func (s *Snapshot) nodeCount() (reading *yml.Node, count int, ok bool) {
	reading = s.subtype("NodeTopology", "summary").Data["node-count"]
	// Tools that hold every number as a float write 8.0.
	n, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimSpace(reading.Str()), ".0"), 10, 31)
	if err != nil {
		return reading, 0, false
	}
	return reading, int(n), true
}

func (s *Snapshot) subtype(kind, name string) spec.Subtype {
	for _, m := range s.Measurements {
		for _, subtype := range m.Subtypes {
			if m.Type == kind && subtype.Subtype == name {
				return subtype
			}
		}
	}
	return spec.Subtype{}
}

// criteria returns what the readings say of the cluster. The caller drops unknown values.
func (s *Snapshot) criteria() spec.Criteria {
	var c spec.Criteria
	if s != nil {
		c.Service = serviceOf(s.subtype("K8s", "node").Data["provider"].Str())
		c.OS = osOf(s.subtype("OS", "release").Data["ID"].Str())
		c.Accelerator = s.accelerator()
		_, c.Nodes, _ = s.nodeCount()
	}
	c.Normalize()
	return c
}

func serviceOf(provider string) string {
	scheme, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(provider)), "://")
	switch {
	case scheme == "oci", strings.HasPrefix(scheme, "ocid1."):
		return "oke"
	case scheme == "linode":
		return "lke"
	}
	return provider
}

func osOf(id string) string {
	switch strings.ToLower(strings.TrimSpace(id)) {
	case "redhat", "redhatenterpriselinux":
		return "rhel"
	case "amzn", "amazon":
		return "amazonlinux"
	}
	return id
}

func (s *Snapshot) accelerator() string {
	const productLabel = "nvidia.com/gpu.product"
	labels := s.subtype("NodeTopology", "label").Data
	products := 0
	for key := range labels {
		if strings.HasPrefix(key, productLabel+".") {
			products++
		}
	}
	if products > 1 {
		return spec.Any
	}
	product, _, _ := strings.Cut(labels[productLabel].Str(), "|")
	words := "-" + strings.ReplaceAll(strings.ToLower(product), " ", "-") + "-"
	known := spec.Accelerator.WellKnown()
	if i := slices.IndexFunc(known, func(name string) bool { return strings.Contains(words, "-"+name+"-") }); i >= 0 {
		return known[i]
	}
	return s.subtype("GPU", "hardware").Data["model"].Str()
}

// test reports each constraint that the readings fail, and returns those that are only warnings.
func (s *Snapshot) test(constraints []spec.Constraint, d *diag.List) []spec.ConstraintWarning {
	var warnings []spec.ConstraintWarning
	for _, c := range constraints {
		reading := s.reading(c.Name)
		reason := "the snapshot has " + reading.Str()
		if !reading.IsScalar() {
			reason = "the snapshot has no such reading"
		} else if Satisfies(reading.Text, c.Value) {
			continue
		}
		report := d.Errorf
		if c.IsWarning() {
			report = d.Warnf
			_, overlay, _ := strings.Cut(c.At().Source.Role, " ")
			warnings = append(warnings, spec.ConstraintWarning{Overlay: overlay, Constraint: c.Name, Expected: c.Value, Actual: reading.Str(), Reason: reason})
		}
		e := report(c.At("value"), "the constraint %s %s fails: %s", c.Name, c.Value, reason).
			WithHint("change the cluster, or override the constraint in an overlay with `severity: warning`")
		if reading != nil {
			e.WithNote(reading.Pos, "the reading is here")
		}
		if c.Remediation != "" {
			e.Hint = c.Remediation
		}
	}
	return warnings
}

func (s *Snapshot) reading(name string) *yml.Node {
	path, ok := parseReadingPath(name)
	if !ok {
		return nil
	}
	subtype := s.subtype(path.kind, path.subtype)
	if path.item == "" {
		return subtype.Data[path.key]
	}
	var picked []spec.Readings
	key, value, byValue := strings.Cut(path.item, "=")
	for i, item := range subtype.Items {
		if byValue && item.Get(key).Str() == value || path.item == strconv.Itoa(i) {
			picked = append(picked, item)
		}
	}
	if len(picked) != 1 {
		return nil
	}
	return picked[0].Get(path.key)
}
