package releases

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/aicr/aicr/pkg/internal/base/kube"
	"github.com/aicr/aicr/pkg/internal/base/parallel"
	"github.com/aicr/aicr/pkg/internal/live/conn"
)

const (
	// releasesAtOnce bounds the records that are unpacked at one time, each of which may take many MB.
	releasesAtOnce = 4
	pageSize       = 1000
)

// Store reads Helm's records. It is safe for concurrent use.
type Store struct {
	client client.Client
	driver string
}

// NewStore returns the store that Helm uses in an environment.
func NewStore(c *conn.Conn, env []string) *Store {
	driver, _ := lookupEnv(env, "HELM_DRIVER")
	return &Store{client: c.Client, driver: driver}
}

// Kind returns the kind of object that holds a record: Secret or ConfigMap.
func (s *Store) Kind() (string, error) {
	switch s.driver {
	case "", "secret", "secrets":
		return "Secret", nil
	case "configmap", "configmaps":
		return "ConfigMap", nil
	}
	return "", fmt.Errorf("HELM_DRIVER is %s, and only the drivers secret and configmap can be read", s.driver)
}

// Latest returns the last revision of a release, whatever its status, or nil if there is none.
func (s *Store) Latest(ctx context.Context, id ID) (*Revision, error) {
	latest, err := s.listLatest(ctx, id.Namespace, client.MatchingLabels{"name": id.Name})
	if err != nil || latest[id].number == 0 {
		return nil, err
	}
	return s.Get(ctx, id, latest[id].number)
}

// Get returns one revision, or nil if Helm does not have it.
func (s *Store) Get(ctx context.Context, id ID, number int) (*Revision, error) {
	revision, _, err := s.fetch(ctx, id, number)
	return revision, err
}

// History returns the revisions that Helm still has of a release, oldest first.
func (s *Store) History(ctx context.Context, id ID) ([]*Revision, error) {
	entries, err := s.list(ctx, id.Namespace, client.MatchingLabels{"name": id.Name})
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, s.checkDriver(ctx, id.Namespace, client.MatchingLabels{"name": id.Name}, []ID{id})
	}
	return s.getAll(ctx, entries)
}

// checkDriver fails if a release that this store lacks is in that of Helm's other driver. It would be
// taken for uninstalled: a sync would install it a second time, and a rollback would find nothing to do.
func (s *Store) checkDriver(ctx context.Context, namespace string, labels client.MatchingLabels, absent []ID) error {
	if len(absent) == 0 {
		return nil
	}
	other := Store{client: s.client, driver: "configmap"}
	if kind, _ := s.Kind(); kind == "ConfigMap" {
		other.driver = "secret"
	}
	latest, _ := other.listLatest(ctx, namespace, labels) // the account need not be allowed to
	for _, id := range absent {
		if latest[id].number > 0 {
			return fmt.Errorf("release %s is stored by another of Helm's drivers; set HELM_DRIVER=%s", id, other.driver)
		}
	}
	return nil
}

// Owned returns the last revision of each release that has a bundle's label, by namespace and name.
func (s *Store) Owned(ctx context.Context, bundleName string) ([]*Revision, error) {
	latest, err := s.listLatest(ctx, "", nil)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(latest, func(_ ID, e entry) bool { return e.bundle != bundleName })
	return s.getAll(ctx, slices.Collect(maps.Values(latest)))
}

// entry is what the labels of a record say.
type entry struct {
	id     ID
	number int
	status string
	bundle string
}

func (e entry) compare(other entry) int {
	return cmp.Or(
		cmp.Compare(e.id.Namespace, other.id.Namespace),
		cmp.Compare(e.id.Name, other.id.Name),
		cmp.Compare(e.number, other.number),
	)
}

// list reads only the metadata of the records in a namespace, or in all for "".
func (s *Store) list(ctx context.Context, namespace string, labels client.MatchingLabels) ([]entry, error) {
	kind, err := s.Kind()
	if err != nil {
		return nil, err
	}
	selector := client.MatchingLabels{"owner": "helm"}
	maps.Copy(selector, labels)
	var entries []entry
	for next := ""; ; {
		page := &metav1.PartialObjectMetadataList{}
		page.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(kind + "List"))
		err := s.client.List(ctx, page, client.InNamespace(namespace), selector,
			client.Limit(pageSize), client.Continue(next))
		if err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			number, _ := strconv.Atoi(item.Labels["version"])
			id := ID{Namespace: item.Namespace, Name: item.Labels["name"]}
			if item.Name == recordName(id, number) { // a copy that someone has made is no record
				entries = append(entries, entry{id, number, item.Labels["status"], item.Labels[kube.OwnerLabel]})
			}
		}
		next = page.Continue
		if next == "" {
			return entries, nil
		}
	}
}

func (s *Store) listLatest(ctx context.Context, namespace string, labels client.MatchingLabels) (map[ID]entry, error) {
	entries, err := s.list(ctx, namespace, labels)
	latest := map[ID]entry{}
	for _, e := range entries {
		if e.number > latest[e.id].number {
			latest[e.id] = e
		}
	}
	return latest, err
}

func (s *Store) getAll(ctx context.Context, entries []entry) ([]*Revision, error) {
	slices.SortFunc(entries, entry.compare)
	revisions := make([]*Revision, len(entries))
	errs := make([]error, len(entries))
	parallel.Each(len(entries), releasesAtOnce, func(i int) {
		revisions[i], errs[i] = s.Get(ctx, entries[i].id, entries[i].number)
	})
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(revisions, func(r *Revision) bool { return r == nil }), nil
}

func recordName(id ID, number int) string {
	return fmt.Sprintf("sh.helm.release.v1.%s.v%d", id.Name, number)
}

// fetch is Get with the unpacked record.
func (s *Store) fetch(ctx context.Context, id ID, number int) (*Revision, *record, error) {
	holder, encoded, err := s.read(ctx, client.ObjectKey{Namespace: id.Namespace, Name: recordName(id, number)})
	if apierrors.IsNotFound(err) {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	revision, stored, err := s.decode(id, holder.Labels, encoded)
	if err != nil {
		return nil, nil, fmt.Errorf("revision %d of release %s cannot be read: %w", number, id, err)
	}
	revision.Number = number
	revision.UID = string(holder.UID)
	return revision, stored, nil
}

// Decode returns the revision in a copy of one of Helm's records. It has no number.
func (s *Store) Decode(id ID, labels map[string]string, encoded []byte) (*Revision, error) {
	revision, _, err := s.decode(id, labels, encoded)
	return revision, err
}

func (s *Store) decode(id ID, labels map[string]string, encoded []byte) (*Revision, *record, error) {
	packed, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if err != nil {
		return nil, nil, err
	}
	stored, err := unpack(packed)
	if err != nil {
		return nil, nil, err
	}
	return &Revision{
		ID:           id,
		Status:       labels["status"],
		Labels:       labels,
		Chart:        stored.Chart.Metadata.Name,
		ChartVersion: stored.Chart.Metadata.Version,
		Description:  stored.Info.Description,
		Deployed:     stored.deployedAt(),
		packed:       packed,
		mapper:       s.client.RESTMapper(),
	}, stored, nil
}

// read returns a record in Helm's own base64.
func (s *Store) read(ctx context.Context, key client.ObjectKey) (metav1.ObjectMeta, []byte, error) {
	kind, err := s.Kind()
	if err != nil {
		return metav1.ObjectMeta{}, nil, err
	}
	if kind == "ConfigMap" {
		var holder corev1.ConfigMap
		err = s.client.Get(ctx, key, &holder)
		return holder.ObjectMeta, []byte(holder.Data["release"]), err
	}
	var holder corev1.Secret
	err = s.client.Get(ctx, key, &holder)
	return holder.ObjectMeta, holder.Data["release"], err
}
