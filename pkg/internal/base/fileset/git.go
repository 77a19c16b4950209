package fileset

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The files at a bundle's top that keep it whole in Git. Git prefers their rules to those of the
// folders above and of the user's configuration. They name only the bundle's own paths, since other
// files may lie beside those, and a rule that hides or encrypts one of them must stay in force.
const (
	GitIgnoreFile     = ".gitignore"
	GitAttributesFile = ".gitattributes"
)

// verbatim switches off all that changes a file on its way through Git, but for filters.
const verbatim = "-text -ident -export-ignore -export-subst !working-tree-encoding"

// GitFiles returns the names of the files that AddGitFiles adds.
func GitFiles() []string { return []string{GitAttributesFile, GitIgnoreFile} }

// IsGitFile reports whether p is one of GitFiles. Nothing installs from them, so a bundle that has
// lost them, as by `cp bundle/*`, is still whole.
func IsGitFile(p string) bool { return p == GitIgnoreFile || p == GitAttributesFile }

// AddGitFiles adds the rules that have Git store every file of the set as it is. Call it just before Seal.
func (s Set) AddGitFiles() {
	ignore := map[string]bool{}
	attributes := map[string]bool{}
	for _, p := range slices.Concat(s.Paths(), GitFiles(), []string{ChecksumsFile}) {
		ignore["!"+IgnorePattern(p)] = true
		for dir := range Parents(p) {
			ignore["!"+IgnorePattern(dir)+"/"] = true
		}
		top, inner, inFolder := strings.Cut(p, "/")
		if !inFolder {
			attributes[IgnorePattern(p)+" "+verbatim] = true
			continue
		}
		attributes[IgnorePattern(top)+"/** "+verbatim] = true
		if isChartAsset(inner) {
			attributes[IgnorePattern(top)+"/**/*"+path.Ext(p)+" -filter"] = true
		}
	}
	s.Add(GitIgnoreFile, ruleFile("# Written by aicr: no ignore rule may hide a file of this bundle.", ignore))
	s.Add(GitAttributesFile, ruleFile("# Written by aicr: Git must not change a file of this bundle.", attributes))
}

var plainExtension = regexp.MustCompile(`^\.\w+$`)

// isChartAsset reports whether a file in a release's folder is a chart or a part of one, which Git LFS
// would replace with a pointer. YAML is none: it may hold secrets that a filter is there to encrypt.
func isChartAsset(p string) bool {
	extension := path.Ext(p)
	if extension == ".yaml" || extension == ".yml" || !plainExtension.MatchString(extension) {
		return false
	}
	return extension == ".tgz" || strings.HasPrefix(p, "chart/")
}

var patternEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `)

// IgnorePattern returns the pattern, in the syntax of .gitignore, that matches just the path p.
func IgnorePattern(p string) string { return "/" + patternEscapes.Replace(p) }

func ruleFile(comment string, rules map[string]bool) []byte {
	return []byte(comment + "\n" + strings.Join(slices.Sorted(maps.Keys(rules)), "\n") + "\n")
}

// CaseClashes returns the pairs of files or folders whose names differ only by case.
func (s Set) CaseClashes() [][2]string {
	paths := slices.AppendSeq(s.Paths(), maps.Keys(Folders(maps.Keys(s))))
	slices.Sort(paths)
	var clashes [][2]string
	seen := make(map[string]string, len(paths))
	for _, p := range paths {
		// The folder keeps its case, so that two folders are one clash, whatever they hold.
		dir, name := path.Split(p)
		key := dir + strings.ToLower(name)
		if first, taken := seen[key]; taken {
			clashes = append(clashes, [2]string{first, p})
		}
		seen[key] = p
	}
	return clashes
}
