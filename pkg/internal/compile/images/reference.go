package images

import (
	"regexp"
	"strings"
)

const dockerHub = "docker.io"

var referencePattern = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*(:\d+)?/)?[a-z0-9][a-z0-9._-]*(/[a-z0-9][a-z0-9._-]*)*(:\w[\w.-]*)?(@\w+:[0-9a-fA-F]+)?$`)

// cutVersion splits a reference before its tag or digest.
func cutVersion(reference string) (name, version string) {
	start := strings.LastIndexByte(reference, '/') + 1
	if i := strings.IndexAny(reference[start:], ":@"); i >= 0 {
		return reference[:start+i], reference[start+i:]
	}
	return reference, ""
}

func hasVersion(reference string) bool {
	_, version := cutVersion(reference)
	return version != ""
}

// startsWithHost tells quay.io and registry:5000/app from busybox:1.37 and bitnami/kubectl.
func startsWithHost(text string) bool {
	first, _, more := strings.Cut(text, "/")
	host, _, port := strings.Cut(first, ":")
	return host == "localhost" || strings.Contains(host, ".") || more && port
}

// withHost spells out the host that a Docker Hub name may leave away.
func withHost(text string) string {
	if !startsWithHost(text) {
		return dockerHub + "/" + text
	}
	if rest, ok := strings.CutPrefix(text, "index."+dockerHub); ok && (rest == "" || rest[0] == '/') {
		return dockerHub + rest
	}
	return text
}

// qualify returns an image's name as a container runtime reads it.
func qualify(text string) string {
	text = withHost(text)
	if rest, ok := strings.CutPrefix(text, dockerHub+"/"); ok && !strings.Contains(rest, "/") {
		return dockerHub + "/library/" + rest
	}
	return text
}
