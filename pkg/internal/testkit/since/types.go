package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// history holds the structs and enums of all versions, by names such as "apps/v1.Deployment".
type history map[string]*goType

// span is the first and the last minor version that has something.
type span struct{ since, until int }

type goType struct {
	span
	members map[string]*member
}

// member is a field of a struct, or a value of an enum.
type member struct {
	span
	// child names the field's type, or that of its items. For the values of a map it starts with "*".
	child string
	// comments are those of each version, the oldest first.
	comments []string
}

func elementOf(child string) string { return strings.TrimPrefix(child, "*") }

// moduleDirs returns a folder for each minor version of a module.
func moduleDirs(dir, module string) (map[int]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	dirs := map[int]string{}
	pattern := regexp.MustCompile("^" + module + `@v\d\.(\d+)\.\d+$`)
	for _, entry := range entries {
		if match := pattern.FindStringSubmatch(entry.Name()); match != nil {
			minor, _ := strconv.Atoi(match[1])
			dirs[minor] = filepath.Join(dir, entry.Name())
		}
	}
	if len(dirs) == 0 {
		return nil, fmt.Errorf("%s has no version of the module %s", dir, module)
	}
	return dirs, nil
}

func (h history) readModule(dir, module string) error {
	dirs, err := moduleDirs(dir, module)
	if err != nil {
		return err
	}
	minors := slices.Sorted(maps.Keys(dirs))
	for i, minor := range minors {
		if minor != minors[0]+i {
			return fmt.Errorf("%s lacks the module %s of Kubernetes 1.%d", dir, module, minors[0]+i)
		}
		pattern := "*/v*/register.go"
		if module != "api" {
			pattern = "pkg/apis/*/v*/register.go"
		}
		registers, _ := filepath.Glob(filepath.Join(dirs[minor], pattern))
		for _, register := range registers {
			p, err := readPackage(register)
			if err != nil {
				return err
			}
			h.record(p, minor)
		}
	}
	return nil
}

// goPackage is one API version in one version of Kubernetes.
type goPackage struct {
	apiVersion string
	structs    map[string]*ast.StructType
	// lists holds the item type of each named slice.
	lists map[string]ast.Expr
	// enums holds the comment of each value, by type and value.
	enums map[string]map[string]string
	// marked are the types with the marker +enum. Other named strings take values beyond their constants.
	marked map[string]bool
}

func readPackage(register string) (*goPackage, error) {
	text, err := os.ReadFile(register)
	if err != nil {
		return nil, err
	}
	group := regexp.MustCompile(`GroupName = "(.*)"`).FindSubmatch(text)
	if group == nil {
		return nil, fmt.Errorf("%s has no GroupName", register)
	}
	p := &goPackage{
		apiVersion: path.Join(string(group[1]), filepath.Base(filepath.Dir(register))),
		structs:    map[string]*ast.StructType{}, lists: map[string]ast.Expr{},
		enums: map[string]map[string]string{}, marked: map[string]bool{},
	}
	files, _ := filepath.Glob(filepath.Join(filepath.Dir(register), "types*.go"))
	for _, file := range files {
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range parsed.Decls {
			if general, isGeneral := declaration.(*ast.GenDecl); isGeneral {
				p.declare(general)
			}
		}
	}
	return p, nil
}

func (p *goPackage) declare(declaration *ast.GenDecl) {
	for _, spec := range declaration.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			p.declareType(spec, declaration.Doc.Text())
		case *ast.ValueSpec:
			p.declareConstant(spec)
		}
	}
}

func (p *goPackage) declareType(spec *ast.TypeSpec, comment string) {
	name := spec.Name.Name
	switch t := spec.Type.(type) {
	case *ast.StructType:
		p.structs[name] = t
	case *ast.ArrayType:
		p.lists[name] = t.Elt
	default:
		// A readiness gate can name any condition.
		p.marked[name] = strings.Contains(comment, "+enum") && name != "PodConditionType"
	}
}

func (p *goPackage) declareConstant(spec *ast.ValueSpec) {
	typeName, isNamed := spec.Type.(*ast.Ident)
	if !isNamed || len(spec.Values) != 1 {
		return
	}
	if literal, isLiteral := spec.Values[0].(*ast.BasicLit); isLiteral && literal.Kind == token.STRING {
		if p.enums[typeName.Name] == nil {
			p.enums[typeName.Name] = map[string]string{}
		}
		p.enums[typeName.Name][strings.Trim(literal.Value, `"`)] = spec.Doc.Text()
	}
}

func (h history) record(p *goPackage, minor int) {
	for name, fields := range p.structs {
		h.typeIn(p.apiVersion+"."+name, minor).recordFields(p, fields, minor)
	}
	for name, values := range p.enums {
		for value, comment := range values {
			h.typeIn(p.apiVersion+"."+name, minor).recordMember(value, "", comment, minor)
		}
	}
}

func (h history) typeIn(name string, minor int) *goType {
	if h[name] == nil {
		h[name] = &goType{span: span{since: minor}, members: map[string]*member{}}
	}
	h[name].until = minor
	return h[name]
}

func (t *goType) recordFields(p *goPackage, fields *ast.StructType, minor int) {
	for _, f := range fields.Fields.List {
		if f.Tag == nil {
			continue
		}
		key, _, _ := strings.Cut(reflect.StructTag(strings.Trim(f.Tag.Value, "`")).Get("json"), ",")
		if key != "" {
			t.recordMember(key, p.nameOf(f.Type), f.Doc.Text(), minor)
		} else if embedded, isLocal := f.Type.(*ast.Ident); isLocal && p.structs[embedded.Name] != nil {
			t.recordFields(p, p.structs[embedded.Name], minor)
		}
	}
}

func (t *goType) recordMember(key, child, comment string, minor int) {
	if t.members[key] == nil {
		t.members[key] = &member{span: span{since: minor}}
	}
	m := t.members[key]
	m.until = minor
	m.child = child
	m.comments = append(m.comments, comment)
}

// nameOf returns a member's child, or "" for a type without members.
func (p *goPackage) nameOf(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.StarExpr:
		return p.nameOf(e.X)
	case *ast.ArrayType:
		return p.nameOf(e.Elt)
	case *ast.MapType:
		return "*" + p.nameOf(e.Value)
	case *ast.SelectorExpr:
		// The groups share only core types, under these names.
		if imported := fmt.Sprint(e.X); imported == "v1" || imported == "corev1" {
			return "v1." + e.Sel.Name
		}
	case *ast.Ident:
		// JSONSchemaPropsOrArray and JSONSchemaPropsOrBool decode themselves.
		if strings.HasPrefix(e.Name, "JSONSchemaPropsOr") {
			return p.apiVersion + ".JSONSchemaProps"
		}
		if item, isList := p.lists[e.Name]; isList {
			return p.nameOf(item)
		}
		if p.structs[e.Name] != nil || p.marked[e.Name] {
			return p.apiVersion + "." + e.Name
		}
	}
	return ""
}
