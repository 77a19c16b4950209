package releases

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/diag"
	"github.com/aicr/aicr/pkg/internal/base/yml"
	"github.com/aicr/aicr/pkg/internal/model/plan"
)

// decryptedChart is the subchart to which wrap.sh hands a release's encrypted Secrets, as values.
const decryptedChart = "decrypted"

// values are what Helm would be given for a release.
type values struct {
	// plain are those that the bundle holds, and referenced those that the installer reads.
	plain, referenced *yml.Node
	// all is the one laid over the other.
	all    *yml.Node
	unread []Unread
}

// notYetError says that an earlier step may still make a Secret.
type notYetError struct{ error }

// readValues reads a release's values by reference as lib/secrets.sh does.
func (o *observer) readValues(ctx context.Context, r plan.Release) values {
	v := values{plain: r.ChartValues(), all: r.ChartValues()}
	for _, source := range sourcesOf(r) {
		read, err := o.readSource(ctx, r, source)
		if err != nil {
			_, notYet := errors.AsType[notYetError](err)
			v.unread = append(v.unread, Unread{Problem: err.Error(), NotYet: notYet})
			continue
		}
		v.referenced = yml.Merge(v.referenced, read)
		v.all = yml.Merge(v.all, read)
	}
	return v
}

// sourcesOf returns a release's valuesFrom, or a source for each of its encrypted manifests.
func sourcesOf(r plan.Release) []plan.ValueSource {
	sources := r.ValuesFrom()
	for i, file := range r.EncryptedManifests() {
		path := yml.Keys(decryptedChart, "files", strconv.Itoa(i+1))
		sources = append(sources, plan.ValueSource{Kind: plan.FromSOPS, Name: file.Name, File: file, Path: path})
	}
	return sources
}

// readSource returns a source as a values file.
func (o *observer) readSource(ctx context.Context, r plan.Release, source plan.ValueSource) (*yml.Node, error) {
	data, err := o.readBytes(ctx, r, source)
	if err != nil {
		return nil, err
	}
	if len(source.Path) > 0 {
		if !utf8.Valid(data) {
			return nil, fmt.Errorf("%s is not UTF-8 text, which a Helm value must be", source)
		}
		return yml.NewMap(diag.Pos{}).Set(source.Path, yml.Text(string(data), diag.Pos{})), nil
	}
	var d diag.List // never shown, since it would quote the secret
	var read *yml.Node
	if src := yml.NewSource(source.Name, data, &d); src != nil {
		read = yml.ParseStoredValues(src, &d)
	}
	if d.HasErrors() {
		return nil, fmt.Errorf("%s is not a values file", source)
	}
	return read, nil
}

func (o *observer) readBytes(ctx context.Context, r plan.Release, source plan.ValueSource) ([]byte, error) {
	switch source.Kind {
	case plan.FromEnv:
		value, found := lookupEnv(o.bundle.Env, source.Name)
		if !found {
			return nil, fmt.Errorf("the environment variable %s is not set", source.Name)
		}
		return []byte(value), nil
	case plan.FromSecret:
		return o.readSecret(ctx, r.Namespace, source)
	default:
		return o.decrypt(ctx, r.Folder, source.File.Name)
	}
}

func (o *observer) readSecret(ctx context.Context, namespace string, source plan.ValueSource) ([]byte, error) {
	name := fmt.Sprintf("Secret %s in namespace %s", source.Name, namespace)
	var found corev1.Secret
	err := o.conn.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: source.Name}, &found)
	if apierrors.IsNotFound(err) {
		return nil, notYetError{fmt.Errorf("%s does not exist", name)}
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	value, hasKey := found.Data[source.Key]
	if !hasKey {
		return nil, notYetError{fmt.Errorf("%s has no key %s", name, source.Key)}
	}
	return value, nil
}

func (o *observer) decrypt(ctx context.Context, folder, name string) ([]byte, error) {
	file := filepath.Join(o.bundle.Dir, folder, name)
	cmd := o.bundle.Program(ctx, o.conn, "sops", "--decrypt", "--input-type", "yaml", "--output-type", "yaml", file)
	// It stays in the terminal's process group, where it can ask for a passphrase.
	cmd.SysProcAttr = nil
	cmd.Cancel = func() error { return cmd.Process.Kill() }
	plain, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		words := strings.Fields(strings.ReplaceAll(string(exit.Stderr), "|", " "))
		return nil, fmt.Errorf("sops cannot decrypt %s: %s", name, strings.Join(words, " "))
	}
	if err != nil {
		return nil, fmt.Errorf("%w, and %s needs it", err, name)
	}
	return plain, nil
}
