package planner

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/internal/model/spec"
)

// FileReader returns a file that the user named, or reports why not. what says what it should hold.
type FileReader func(name, what string, d *diag.List) *diag.Source

// ReadVars merges the variables that a user gives: the sections of a file, then --var-file, then --var.
// It returns nil if there are none.
func ReadVars(given settings.Variables, read FileReader, d *diag.List) *yml.Node {
	var vars *yml.Node
	for _, section := range given.Sections {
		for _, file := range section.Files {
			vars = yml.Merge(vars, readVarFile(file, read, d))
		}
		spec.CheckVars(section.Values, d)
		vars = yml.Merge(vars, section.Values)
	}
	for _, name := range given.VarFiles {
		vars = yml.Merge(vars, readVarFile(settings.Argument{Text: name}, read, d))
	}
	for i, argument := range given.Vars {
		pos := settings.Origins{}.ItemAt("var", i, shorten(argument))
		vars = yml.Merge(vars, parseVar(argument, pos, d))
	}
	return vars
}

// readVarFile merges the documents of a file in order, as those of a values file are.
func readVarFile(file settings.Argument, read FileReader, d *diag.List) *yml.Node {
	var reading diag.List
	src := read(file.Text, "variables file", &reading)
	for _, problem := range reading {
		if file.Pos.Source != nil && problem.Pos.Line == 0 {
			problem.Message = file.Text + ": " + problem.Message
			problem.Pos = file.Pos
		}
	}
	d.Add(reading)
	if src == nil {
		return nil
	}
	var vars *yml.Node
	for _, doc := range yml.Parse(&diag.Source{Name: src.Name, Role: "variables file", Text: src.Text}, d) {
		spec.CheckVars(doc, d)
		if doc.Is(yml.Map) {
			vars = yml.Merge(vars, doc)
		}
	}
	return vars
}

// parseVar returns the map that KEY=VALUE stands for, or nil.
func parseVar(argument string, pos diag.Pos, d *diag.List) *yml.Node {
	if !utf8.ValidString(argument) {
		d.Errorf(pos, "this is not UTF-8 text, so YAML cannot hold it").
			WithHint("encode binary data, for example as base64")
		return nil
	}
	key, text, hasValue := yml.CutAssignment(argument)
	if !hasValue {
		d.Errorf(pos, "--var needs KEY=VALUE").WithHint("for a file of variables, use --var-file")
		return nil
	}
	path, err := yml.ParsePath(key)
	if err != nil {
		d.Errorf(pos, "%q cannot name a variable: %v", key, err).WithHint("write KEY, or KEY.FIELD for a part of a map")
		return nil
	}
	if slices.ContainsFunc(path, func(step yml.Step) bool { return step.Index >= 0 }) {
		d.Errorf(pos, "--var cannot set one item of a list").
			WithHint("give the list whole, as KEY={a,b} or in a --var-file")
		return nil
	}
	vars := yml.NewMap(pos).Put(path, parseFlagValue("var", text, pos, d))
	spec.CheckVars(vars, d)
	return vars
}

// parseFlagValue types the value of a --set or a --var.
func parseFlagValue(flag, text string, pos diag.Pos, d *diag.List) *yml.Node {
	value := yml.ParseSetValue(text, pos)
	before, after, _ := strings.Cut(text, ",")
	looksLikeTwo := strings.Contains(after, "=") && !strings.ContainsAny(before, `=\`)
	if value.Kind == yml.String && looksLikeTwo {
		d.Warnf(pos, "--%s takes one assignment, so the value is the text %q", flag, text).
			WithHint(`repeat --%s, or write \, for a comma that belongs to the text`, flag)
	}
	return value
}
