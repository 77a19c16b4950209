package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"

	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/aicr/aicr/pkg/diag"
)

// Error is an error that knows its class, and perhaps its cure.
type Error struct {
	Class         diag.Class
	Message, Hint string
}

// Errorf returns an Error without a hint.
func Errorf(class diag.Class, format string, args ...any) *Error {
	return &Error{Class: class, Message: fmt.Sprintf(format, args...)}
}

// WithHint sets the cure, and returns e.
func (e *Error) WithHint(hint string) *Error {
	e.Hint = hint
	return e
}

func (e *Error) Error() string { return e.Message }

// ClassOf returns the class of a failed transfer: NotFound, Timeout or Unavailable.
func ClassOf(err error) diag.Class {
	known, isKnown := errors.AsType[*Error](err)
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case isKnown && (known.Class == diag.NotFound || known.Class == diag.Timeout):
		return known.Class
	case errors.Is(err, errdef.ErrNotFound), registryStatus(err) == http.StatusNotFound:
		return diag.NotFound
	case errors.Is(err, context.DeadlineExceeded), isNetwork && network.Timeout():
		return diag.Timeout
	}
	return diag.Unavailable
}

// HintFor returns the cure for a failed transfer, or "".
func HintFor(err error, inRegistry bool) string {
	known, isKnown := errors.AsType[*Error](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	status := registryStatus(err)
	switch {
	case isKnown:
		return known.Hint
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return "check the name, and log in with `helm registry login` or `docker login`"
	case inRegistry && errors.Is(err, http.ErrSchemeMismatch):
		return "add --plain-http for a registry without TLS"
	case inRegistry && untrusted:
		return "put the registry's CA in ~/.docker/certs.d/HOST/ca.crt, or add --insecure-tls"
	case untrusted:
		return "give Helm the CA with `helm repo add --ca-file`, or add --insecure-tls"
	}
	return ""
}

// registryStatus returns the HTTP status with which a registry refused, or 0.
func registryStatus(err error) int {
	if response, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return response.StatusCode
	}
	if errors.Is(err, auth.ErrBasicCredentialNotFound) {
		return http.StatusUnauthorized
	}
	return 0
}

// Redact removes the user, password and query from each URL in a text.
func Redact(text string) string {
	login := regexp.MustCompile(`://[^/\s"]*@`)
	query := regexp.MustCompile(`(://[^\s"?]*)\?[^\s"]*[^\s":,]`)
	text = login.ReplaceAllString(text, "://")
	return query.ReplaceAllString(text, "$1")
}
