package rollout

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/helm"
	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/live/releases"
)

const (
	// savedPrefix starts a label for each revision whose content a Secret in the inventory namespace has saved.
	savedPrefix = "saved.bundle.aicr/"
	// releaseAnnotation names the release of such a Secret.
	releaseAnnotation = "bundle.aicr/release"
	releaseKey        = "release"
	labelsKey         = "labels.json"
)

// helmRecord is one revision as Helm stores it. Helm has no command that closes a pending revision,
// brings back a removed one, tells it what a failed one has left or takes an object out of a release, so for
// those the record is written.
type helmRecord struct {
	Labels map[string]string
	// Encoded is the release in JSON, compressed, in base64. It may hold secrets.
	Encoded []byte
}

func recordKey(id releases.ID, number int) client.ObjectKey {
	return client.ObjectKey{Namespace: id.Namespace, Name: fmt.Sprintf("sh.helm.release.v1.%s.v%d", id.Name, number)}
}

func (s *session) readRecord(ctx context.Context, r *releases.Revision) (helmRecord, error) {
	if s.storesConfigMaps() {
		var holder corev1.ConfigMap
		err := s.conn.Client.Get(ctx, recordKey(r.ID, r.Number), &holder)
		return helmRecord{holder.Labels, []byte(holder.Data[releaseKey])}, err
	}
	var holder corev1.Secret
	err := s.conn.Client.Get(ctx, recordKey(r.ID, r.Number), &holder)
	return helmRecord{holder.Labels, holder.Data[releaseKey]}, err
}

func (s *session) storesConfigMaps() bool {
	kind, _ := s.store.Kind() // another driver has failed the run's first read
	return kind == "ConfigMap"
}

// objectOf returns the object in which Helm would store a record.
func (s *session) objectOf(id releases.ID, number int, r helmRecord) client.Object {
	key := recordKey(id, number)
	meta := metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Labels: r.Labels}
	if s.storesConfigMaps() {
		return &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{releaseKey: string(r.Encoded)}}
	}
	return &corev1.Secret{ObjectMeta: meta, Type: "helm.sh/release.v1", Data: map[string][]byte{releaseKey: r.Encoded}}
}

// markFailed closes a revision that no Helm is at work on any more, as Helm does when it has the time.
func (s *session) markFailed(ctx context.Context, r *releases.Revision) error {
	return s.setStatus(ctx, r, releases.StatusFailed)
}

func (s *session) setStatus(ctx context.Context, r *releases.Revision, status string) error {
	stored, err := s.readRecord(ctx, r)
	if err != nil {
		return err
	}
	stored, err = stored.amended(r.Number, status, r.Description+" (stopped)", nil)
	if err != nil {
		return err
	}
	return s.conn.Client.Update(ctx, s.objectOf(r.ID, r.Number, stored))
}

// insertRecord adds a revision for a rollback to go to or from. It is not in force, so it is a failed one.
func (s *session) insertRecord(
	ctx context.Context, id releases.ID, number int, r helmRecord, more ...kube.Object,
) error {
	r, err := r.amended(number, releases.StatusFailed, "Rollback: a copy of an earlier revision", more)
	if err != nil {
		return err
	}
	return s.conn.Client.Create(ctx, s.objectOf(id, number, r))
}

// jsonObject is a part of a record, whose other fields stay as Helm wrote them.
type jsonObject map[string]json.RawMessage

// set replaces a value below an object.
func (o jsonObject) set(value any, path ...string) {
	if len(path) == 1 {
		o[path[0]] = toJSON(value)
		return
	}
	var inner jsonObject
	if json.Unmarshal(o[path[0]], &inner) != nil || inner == nil {
		inner = jsonObject{}
	}
	inner.set(value, path[1:]...)
	o[path[0]] = toJSON(inner)
}

// amended returns the record as another revision, with more objects.
func (r helmRecord) amended(number int, status, description string, more []kube.Object) (helmRecord, error) {
	return r.edited(number, status, description, func(release jsonObject) {
		if len(more) > 0 {
			var manifest string
			_ = json.Unmarshal(release["manifest"], &manifest) // a release without objects has none
			release.set(manifest+"\n---\n"+string(kube.Encode(more)), "manifest")
		}
	})
}

// reducedTo returns the record as a revision of this moment, with just those objects.
func (r helmRecord) reducedTo(objects []kube.Object, number int, status string) (helmRecord, error) {
	return r.edited(number, status, "Objects handed over to another release", func(release jsonObject) {
		release.set(string(kube.Encode(objects)), "manifest")
		release.set(time.Now(), "info", "last_deployed")
		release.set("true", "chart", "metadata", "annotations", releases.HandedOverAnnotation)
	})
}

func (r helmRecord) edited(number int, status, description string, edit func(jsonObject)) (helmRecord, error) {
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(r.Encoded)))
	if err != nil {
		return r, fmt.Errorf("its record cannot be read: %w", err)
	}
	var release jsonObject
	err = json.NewDecoder(io.LimitReader(unzipped, helm.MaxUnpackedSize)).Decode(&release)
	if err != nil || release["info"] == nil {
		return r, errors.New("its record is not a Helm release")
	}
	edit(release)
	release.set(status, "info", "status")
	release.set(description, "info", "description")
	release.set(number, "version")

	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	_, _ = zipped.Write(toJSON(release)) // a buffer does not fail
	_ = zipped.Close()
	labels := map[string]string{}
	maps.Copy(labels, r.Labels)
	labels["status"] = status
	labels["version"] = strconv.Itoa(number)
	return helmRecord{labels, base64.StdEncoding.AppendEncode(nil, packed.Bytes())}, nil
}

func toJSON(value any) json.RawMessage {
	text, _ := json.Marshal(value) // it is given only text, numbers, times and JSON
	return text
}

// savedID identifies a revision within a label's 63 characters.
func savedID(id releases.ID, made time.Time) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d", id, made.UnixNano()))
	return fmt.Sprintf("%x", sum[:10])
}

// saveRecord copies a revision to a Secret that lasts as long as the current run's record. It stands
// for targets, which have its content: the runs that say so may be dropped before it.
func (s *session) saveRecord(ctx context.Context, r *releases.Revision, targets []time.Time) error {
	stored, err := s.readRecord(ctx, r)
	if err != nil {
		return err
	}
	owner := s.journal.owner()
	labels := map[string]string{kube.OwnerLabel: s.name}
	for _, made := range targets {
		labels[savedPrefix+savedID(r.ID, made)] = "true"
	}
	return client.IgnoreAlreadyExists(s.conn.Client.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       s.InventoryNamespace,
			Name:            owner.Name + "." + savedID(r.ID, r.Deployed),
			Labels:          labels,
			Annotations:     map[string]string{releaseAnnotation: r.String()},
			OwnerReferences: []metav1.OwnerReference{owner},
		},
		Data: map[string][]byte{releaseKey: stored.Encoded, labelsKey: toJSON(stored.Labels)},
	}))
}

// savedRecord returns what saveRecord has kept of a revision, or nil.
func (s *session) savedRecord(ctx context.Context, id releases.ID, made time.Time) (*helmRecord, error) {
	var list corev1.SecretList
	labels := client.MatchingLabels{kube.OwnerLabel: s.name, savedPrefix + savedID(id, made): "true"}
	err := s.conn.Client.List(ctx, &list, client.InNamespace(s.InventoryNamespace), labels)
	if err != nil || len(list.Items) == 0 {
		return nil, err
	}
	data := list.Items[0].Data
	saved := &helmRecord{Encoded: data[releaseKey]}
	if err := json.Unmarshal(data[labelsKey], &saved.Labels); err != nil {
		return nil, fmt.Errorf("the Secret %s is damaged", list.Items[0].Name)
	}
	return saved, nil
}
