package helm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/aicr/aicr/pkg/internal/base/meter"
	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// maxOutputSize bounds what all the templates of a chart print together.
const maxOutputSize = 64 << 20

// templateFile is a file of a templates/ folder.
type templateFile struct {
	text, basePath string
	// dot is what the file sees. The files of one chart share it, and see each other's changes.
	dot chartutil.Values
}

// execution is one run of a chart's templates. It gives what Helm's engine gives, which itself can
// be neither limited nor stopped.
type execution struct {
	meter *meter.Meter
	// including counts the running calls of include, by the name that they were given.
	including map[string]int
	// lookupAPIs and lookupKinds are what the function lookup was asked for.
	lookupAPIs, lookupKinds []string
	// cluster is the Lookup of the Request.
	cluster func(apiVersion, kind, namespace, name string) *yml.Node
	// ignoreFail and forMissing are those of the Request.
	ignoreFail bool
	forMissing string
	// calledFail and lacksValue say that fail or required has ended the run.
	calledFail, lacksValue bool
}

func newExecution() *execution { return &execution{meter: meter.New(), including: map[string]int{}} }

// run returns the text of each template by its name.
func (e *execution) run(c *chart.Chart, values chartutil.Values) (map[string]string, error) {
	top, err := topDot(c, values)
	if err != nil {
		return nil, err
	}
	files := map[string]templateFile{}
	collectTemplates(c, top, files)
	names := slices.SortedFunc(maps.Keys(files), deepestFirst)
	set, err := e.parse(names, files)
	if err != nil {
		return nil, err
	}
	rendered := map[string]string{}
	size := 0
	for _, name := range names {
		if isPartial(name) {
			continue
		}
		file := files[name]
		file.dot["Template"] = chartutil.Values{"Name": name, "BasePath": file.basePath}
		out := e.meter.NewBuffer()
		if err := set.ExecuteTemplate(out, name, file.dot); err != nil {
			return nil, e.stopError(name, err, files)
		}
		rendered[name] = withoutNoValue(out.String())
		size += len(rendered[name])
		if size > maxOutputSize {
			return nil, fmt.Errorf("with %s, the output is over the limit of %d MiB", name, maxOutputSize>>20)
		}
	}
	return rendered, nil
}

func isPartial(name string) bool { return strings.HasPrefix(path.Base(name), "_") }

func withoutNoValue(text string) string { return strings.ReplaceAll(text, "<no value>", "") }

// deepestFirst is Helm's order, in which a parent's definition replaces that of its subchart.
func deepestFirst(a, b string) int {
	return cmp.Or(strings.Count(b, "/")-strings.Count(a, "/"), strings.Compare(b, a))
}

func collectTemplates(c *chart.Chart, dot chartutil.Values, files map[string]templateFile) {
	subcharts, _ := dot["Subcharts"].(map[string]any)
	for _, sub := range c.Dependencies() {
		subDot, _ := subcharts[sub.Name()].(map[string]any)
		collectTemplates(sub, subDot, files)
	}
	basePath := path.Join(c.ChartFullPath(), "templates")
	for _, file := range c.Templates {
		if !isLibrary(c) || isPartial(file.Name) {
			name := path.Join(c.ChartFullPath(), file.Name)
			files[name] = templateFile{text: string(file.Data), basePath: basePath, dot: dot}
		}
	}
}

// topDot returns what the top chart's templates see, by letting Helm's engine run one that hands it over.
func topDot(c *chart.Chart, values chartutil.Values) (chartutil.Values, error) {
	var dot chartutil.Values
	release, _ := values["Release"].(map[string]any)
	release["handOver"] = func(given chartutil.Values) string {
		dot = given
		return ""
	}
	defer delete(release, "handOver")
	bare := withoutTemplates(c)
	bare.Templates = []*chart.File{{Name: "templates/dot", Data: []byte("{{ call .Release.handOver . }}")}}
	if _, err := engine.Render(bare, values); err != nil {
		return nil, err
	}
	if dot == nil {
		return nil, errors.New("a library chart cannot be installed")
	}
	return dot, nil
}

func withoutTemplates(c *chart.Chart) *chart.Chart {
	bare := &chart.Chart{Metadata: c.Metadata, Files: c.Files}
	for _, sub := range c.Dependencies() {
		bare.AddDependency(withoutTemplates(sub))
	}
	return bare
}

func (e *execution) parse(names []string, files map[string]templateFile) (*template.Template, error) {
	set := template.New("gotpl").Funcs(e.meter.Funcs(e.functions()))
	e.bind(set)
	for _, name := range names {
		if err := meter.CheckSource(files[name].text); err != nil {
			return nil, fmt.Errorf("parse error in (%s): %w", name, err)
		}
		if _, err := set.New(name).Parse(files[name].text); err != nil {
			return nil, parseError(name, err)
		}
	}
	e.meter.Instrument(set)
	return set, nil
}

// parseError rewords "template: PLACE: reason" as Helm does.
func parseError(name string, err error) error {
	parts := strings.Split(err.Error(), ": ")
	if len(parts) == 1 {
		return fmt.Errorf("parse error in (%s): %w", name, err)
	}
	return fmt.Errorf("parse error at (%s): %s", parts[1], parts[len(parts)-1])
}

// executionError leaves just the place and the reason of a limit, or of a chart's own complaint.
func (e *execution) executionError(name string, err error) error {
	limit := e.meter.Err()
	rest, hasPlace := strings.CutPrefix(err.Error(), "template: ")
	place, _, _ := strings.Cut(rest, ": ")
	complaint, isComplaint := errors.AsType[chartError](err)
	switch {
	case limit != nil && !hasPlace:
		return fmt.Errorf("execution error at (%s): %w", cmp.Or(limit.Place, name), limit)
	case limit != nil && !strings.HasPrefix(limit.Place, name+":"):
		return fmt.Errorf("execution error at (%s): %w, in (%s)", place, limit, limit.Place)
	case limit != nil:
		return fmt.Errorf("execution error at (%s): %w", place, limit)
	case isComplaint:
		return fmt.Errorf("execution error at (%s): %w", place, complaint)
	}
	return err
}
