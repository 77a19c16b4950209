package bundle_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/aicr/aicr/pkg/bundle"
	"github.com/aicr/aicr/pkg/internal/model/settings"
	"github.com/aicr/aicr/pkg/recipe"
)

// assertTwins fills some fields from JSON, and converts them there and back.
func assertTwins[Public, Internal any](t *testing.T, fields string) {
	t.Helper()
	var public Public
	var want Internal
	must(t, json.Unmarshal([]byte(fields), &public))
	must(t, json.Unmarshal([]byte(fields), &want))
	got := settings.Convert[Internal](public)
	if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(settings.Convert[Public](got), public) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestThePublicOptionsAreTwinsOfTheDeclaredOnes(t *testing.T) {
	assertTwins[bundle.Options, settings.Options](t, `{"Name": "a", "Repo": "b", "Offline": true, "Deployer": "c"}`)
	assertTwins[bundle.CheckOptions, settings.CheckOptions](t, `{"ChartDirs": ["a"], "LockFile": "b", "Helm": 3}`)
	assertTwins[recipe.Query, settings.Query](t, `{"Service": "a", "Snapshot": "b"}`)
}
