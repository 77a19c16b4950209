package cluster

import (
	"fmt"
	"testing"
)

func TestWhichFieldsGoWithTheManualTools(t *testing.T) {
	const (
		object = `{metadata: {managedFields: [
			{manager: kubectl-edit, fieldsV1: {"f:spec": %s}}, {manager: other, fieldsV1: {"f:spec": %s}}]}, spec: %s}`
		ports = `{ports: [{port: 80, name: web}, {port: 81}]}`
	)
	for name, test := range map[string]struct{ spec, manual, others, want string }{
		"a key":        {spec: `{a: 1, b: 2}`, manual: `{"f:a": {}}`, others: `{"f:b": {}}`, want: `{b: 2}`},
		"a shared key": {spec: `{a: 1}`, manual: `{"f:a": {}}`, others: `{"f:a": {}}`, want: `{a: 1}`},
		"a whole map":  {spec: `{m: {a: 1}}`, manual: `{"f:m": {".": {}, "f:a": {}}}`, others: `{}`, want: `{}`},
		"a map that another has added to": {
			spec: `{m: {a: 1, b: 2}}`, manual: `{"f:m": {".": {}, "f:a": {}}}`, others: `{"f:m": {"f:b": {}}}`,
			want: `{m: {b: 2}}`,
		},
		"an item": {
			spec: ports, manual: `{"f:ports": {'k:{"port":81}': {".": {}, "f:port": {}}}}`, others: `{}`,
			want: `{ports: [{port: 80, name: web}]}`,
		},
		"an item's field": {
			spec: ports, manual: `{"f:ports": {'k:{"port":80}': {"f:name": {}}}}`, others: `{}`,
			want: `{ports: [{port: 80}, {port: 81}]}`,
		},
		"a member of a set": {spec: `{s: [a, b]}`, manual: `{"f:s": {'v:"a"': {}}}`, others: `{}`, want: `{s: [b]}`},
	} {
		got, err := withoutManualFields(liveObject(t, fmt.Sprintf(object, test.manual, test.others, test.spec)))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		wantEqual[any](t, name, got.Object["spec"], liveObject(t, test.want).Object)
	}
}
