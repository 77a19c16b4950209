package diff

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aicr/aicr/pkg/internal/base/yml"
)

// secretWords end the name of a secret.
const secretWords = `(?i)(pass[-_]?(word|wd|phrase)|secret|token|credentials?|(api|private|access|secret)[-_]?key)`

var (
	secretName = regexp.MustCompile(secretWords + `$`)
	// secretSetting finds NAME=VALUE and NAME: VALUE in a text, unless VALUE refers to something else.
	secretSetting = regexp.MustCompile(secretWords + `["']?[ \t]*[:=][ \t]*["']?(?P<value>[^\s"'${,]+)`)
	secretShape   = regexp.MustCompile(`://[^/\s:@]*:[^/\s@${][^/\s@]*@|-----BEGIN [A-Z ]*PRIVATE KEY`)
	// imageShape is NAME:TAG, which reads as a setting when the name ends like a secret's.
	imageShape = regexp.MustCompile(`^[a-z0-9._-]+(:\d+)?(/[a-z0-9._-]+)+:[\w.-]+(@sha256:[0-9a-f]+)?$`)
	longFlag   = regexp.MustCompile(`^--[a-z][a-z0-9._-]*(=|$)`)
)

// hasSecretKey reports whether a key of a path is named like a secret. That covers the values whose
// chart is not at hand.
func hasSecretKey(path yml.Path) bool {
	return slices.ContainsFunc(path, func(step yml.Step) bool { return secretName.MatchString(step.Key) })
}

// endsInSecretKey is hasSecretKey for the last key alone.
func endsInSecretKey(path yml.Path) bool { return secretName.MatchString(path[len(path)-1].Key) }

// embedsSecret reports whether a text, such as an argument, a URL or a whole file, has a secret inside it.
func embedsSecret(text string) bool {
	if imageShape.MatchString(text) {
		return false
	}
	if secretShape.MatchString(text) {
		return true
	}
	for _, match := range secretSetting.FindAllStringSubmatch(text, -1) {
		value := match[secretSetting.SubexpIndex("value")]
		if value != "true" && value != "false" && value != "null" {
			return true
		}
	}
	return false
}

// isSecretField reports whether a path of a tree leads into a Secret's data, or to the value of an
// environment variable or a flag with a secret's name.
func isSecretField(root *yml.Node, path yml.Path) bool {
	for i, step := range path {
		parent := root.Lookup(path[:i])
		if isSecretData(parent, step.Key) || isSecretEnvValue(parent, step.Key) {
			return true
		}
		if followsSecretFlag(parent.List(), step.Index) {
			return true
		}
	}
	return false
}

func isSecretData(parent *yml.Node, key string) bool {
	return (key == "data" || key == "stringData") && parent.Get("kind").Str() == "Secret"
}

func isSecretEnvValue(parent *yml.Node, key string) bool {
	return key == "value" && secretName.MatchString(parent.Get("name").Str())
}

// followsSecretFlag reports whether argument i is the value of a flag such as --password.
func followsSecretFlag(args []*yml.Node, i int) bool {
	if i <= 0 {
		return false
	}
	if longFlag.MatchString(itemAt(args, i).Str()) {
		return false // the flag before it is a switch, and has no value
	}
	flag := itemAt(args, i-1).Str()
	return strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && secretName.MatchString(flag)
}
