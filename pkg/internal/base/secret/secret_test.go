package secret_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aicr/aicr/pkg/internal/base/secret"
)

func TestNames(t *testing.T) {
	const credentials = `password adminPassword PGPASSWORD DB_PASS db-pwd SECRET_KEY_BASE apiKey NGC_API_KEY STRIPE_KEY
		--client-secret PASSWORD_ADMIN token2 encryptionKey tls.key .dockerconfigjson pasword secretAccessKey`
	const ordinary = `existingSecret existingSecretKey secretName secretKeyRef passwordFile passwordKey bypass
		topologyKey key LABEL_KEY maxTokens tokenizer imagePullSecrets publicKey passthrough user`
	for names, want := range map[string]bool{credentials: true, ordinary: false} {
		for _, name := range strings.Fields(names) {
			if secret.IsName(name) != want {
				t.Errorf("IsName(%q) is not %t", name, want)
			}
		}
	}
}

// expectMarked checks that a search finds just what each text has between « and ».
func expectMarked(t *testing.T, search func(string) []secret.Span, marked ...string) {
	t.Helper()
	for _, want := range marked {
		text := strings.NewReplacer("«", "", "»", "").Replace(want)
		got := ""
		done := 0
		for _, span := range search(text) {
			got += text[done:span.Start] + "«" + span.Of(text) + "»"
			done = span.End
		}
		got += text[done:]
		if got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestInFile(t *testing.T) {
	expectMarked(t, secret.InFile,
		"user: admin\npassword: «two words #1»\nport: 80",
		`password: "«a \" b»"`,
		"password: «a: b»",
		"password: «*oops»",
		"password:«tight»",
		"  password «colonless»",
		"password: |\n  «one»\n  «two: 2»\nuser: me",
		"password:\n  «below»\nuser: me",
		"credentials:\n  user: «me»\n  name: shop\n  list:\n  - «a»\nport: 80",
		"data:\n  name: «YQ==»\nkind: Secret\n---\nkind: ConfigMap\ndata:\n  a: b",
		"kind: Secret\ndata:\n{{- if .x }}\n  a: «YQ==»\n{{- end }}\ntype: Opaque",
		"{kind: Secret, metadata: {name: a}, data: {a: «b», c: '«d»'}}",
		"{\n  \"auth\": {\n    \"user\": \"me\",\n    \"token\": \"«x»\"\n  },\n  \"port\": 80\n}",
		"env:\n- value: «x»\n  name: DB_PASS\n- name: USER\n  value: me",
		"env: [{value: «x», name: TOKEN}, {name: A, value: b}]",
		"args:\n  - --password\n  - «x»\n  - --use-token\n  - --v=1",
		"a: [unclosed\nb: c\ntoken: «x»",
		"set: ['app:auth.password=«x»']",
		"# password: «x»",
		"run: migrate --password «x» --user me",
		"run: curl -u me:«x» -H 'Authorization: Bearer «abc»' host",
		"run: mysql -u me -p«x» db; mkdir -p dir",
		"run: ipmitool -U me -P «x» power on; keytool -storepass «y» -list",
		"run: aws configure set aws_secret_access_key «x»",
		"proxy_set_header X-Api-Key «x»;\nstats auth me:«y»\nbindpw «z»",
		"define('DB_PASSWORD', '«x»');",
		"<name>s3.secret.key</name>\n<value>«x»</value>\n<name>port</name><value>80</value>",
		"args: [curl, -u, «me:x», -u, 1000:1000]",
		"tls: {key: «x», cert: y}",
		"secret: {key: «x»}\ncredentials: {name: a, key: «y»}",
		"kind: ConfigMap\nbinaryData:\n  store.jks: «YQ==»",
		"a: [{key: DB_PASSWORD, value: «x»}, {path: /spec/token, value: «y»}, {key: pool, value: gpu}]",
		"kubectl.kubernetes.io/last-applied-configuration: «x»",
		"config: <password>«x»</password>",
		"url: postgres://me:«$a/b@c»@db/app",
		"url: https://«t0ken»@host/a?ref=main&sig=«abc»",
		"mirror: docker.io=me:«x»@mirror/docker",
		"users: admin:«$2a$10$N9qo8uLOickgx2ZMRZoMye»",
		"a: «nvapi-"+strings.Repeat("aB3", 9)+"»",
		"-----BEGIN EC PRIVATE KEY-----«\nabc\n»-----END EC PRIVATE KEY-----",
	)
}

func TestWhatIsNoCredential(t *testing.T) {
	expectMarked(t, secret.InFile,
		"password: ''\ntoken: true\nsecret: {}\napiKey: null # set it",
		"password: {{ .Values.password | quote }}",
		"run: a --password=$(A) --token ${B} db://u:$PASSWORD@db",
		"secret:\n  secretName: tls\n  items:\n    - key: a",
		"auth:\n  user: me",
		"- {secret: {key: password, name: db}, path: db.password}",
		"privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}",
		"eos_token: end",
		"tls: {key: /certs/tls.key}",
		"db: postgres://me@db/app?sslmode=require",
		"openAPIV3Schema:\n  properties:\n    password:\n      description: what it is",
		"image: r.example:5000/vault-token:1.2@sha256:abc",
		"source: oci://r.example:5000/a:1@sha256:abc",
		"repo: ssh://git@host/a\nother: git@host:a/b\nmail: me@example.com",
		"flag: hf_hub_download_timeout_seconds",
		"-----BEGIN CERTIFICATE-----\nabc\n-----END CERTIFICATE-----",
	)
}

func TestInMessage(t *testing.T) {
	expectMarked(t, secret.InMessage,
		"app: auth.password: the chart never reads it",
		"Secret db-secret: spec.ports[0] is unknown",
		"use --set my-secret:enabled=false",
		`Get "https://me:«x»@host/a?token=«y»": refused`,
		`cannot use map[password:«x» user:me]`,
		`invalid: [{"name":"DB_PASSWORD","value":"«x»"}]`,
		`in "{\"token\":\"«x»\"}"`,
	)
}

func TestInArgument(t *testing.T) {
	expectMarked(t, secret.InArgument,
		"--set app:auth.password=«two words,b=c»",
		"--set app:credentials.user=«me»",
		"--set vault-token:replicas=2",
		`--set-json app:env=[{"value":"«x»","name":"TOKEN"}]`,
		"--set-file app:password=file.txt",
		"--image-mirror docker.io=«t0ken»@mirror/docker",
		"https:/me:«x»@host/recipe.yaml",
	)
}

func TestKnown(t *testing.T) {
	known := secret.AsQuoted([]string{"word", "word-longer", "ab", `q"uote`, "Zq7hunter"})
	expectMarked(t, known.In,
		"«word», «word-longer», «word»-long and sword",
		"'«ab»' is about ab",
		`"«q\"uote»"`,
		"x«Zq7hunter»x «WnE3aHVudGVy»",
	)
}

func TestCostFollowsTheInput(t *testing.T) {
	var credentials []string
	for i := range 20_000 {
		credentials = append(credentials, fmt.Sprint("value-", i))
	}
	known := secret.NewKnown(credentials)
	for _, unit := range []string{
		"token:", "token: ", "token ", "a://", "a:b@", "[", "{a: ", "- ", `"`, "'a", "?a=", "-----BEGIN ",
		"$1$ ", "sk-",
		"value-", "token=${", "-u ", "a:\n ", "{{", "Bearer ", "<token>", "[\n", "token=$A,", "Basic/", "]", "a\n",
	} {
		text := strings.Repeat(unit, 200_000/len(unit))
		start := time.Now()
		secret.InFile(text)
		secret.InMessage(text)
		known.In(text)
		// Reading the text again for each unit would take far longer.
		if spent := time.Since(start); spent > 10*time.Second {
			t.Errorf("repeats of %q took %s", unit, spent)
		}
	}
}
