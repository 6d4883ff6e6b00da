package hooks

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"strings"
	"testing"

	"k8s.io/client-go/util/cert"

	"brood.dev/brood/test/harness"
)

func TestHookGetsItsCredentialsAndTheirReplacements(t *testing.T) {
	f := prepare(t, func(w http.ResponseWriter, c call) {
		if got := c.header.Get("Authorization"); got != "Bearer second" && got != "Basic bWU6c2VzYW1l" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		says(`status: {by: %s}`, strings.Fields(c.header.Get("Authorization") + " none")[0])(w, c)
	})
	certificate, key, err := cert.GenerateSelfSignedCertKey("brood", nil, nil)
	f.Must(err)
	leaf, _ := pem.Decode(certificate)
	f.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	f.server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert, VerifyPeerCertificate: func(presented [][]byte, _ [][]*x509.Certificate) error {
		if string(presented[0]) != string(leaf.Bytes) {
			return x509.UnknownAuthorityError{}
		}
		return nil
	}}
	f.server.StartTLS()
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: f.server.Certificate().Raw})
	f.Create(f.widgets.CRD(), harness.NewObject("v1", "ConfigMap", "ca").With(`data: {pem: %q}`, authority))
	ref := func(key string) string { return "{namespace: " + f.Namespace + ", name: client, key: " + key + "}" }
	f.serve(`{hook: {sync: {caBundleFrom: {kind: ConfigMap, namespace: ` + f.Namespace + `, name: ca, key: pem},
  authorization: {token: ` + ref("token") + `}, clientCertificate: {certificate: ` + ref("crt") + `, privateKey: ` + ref("key") + `}}}}`)
	f.WaitWarning("w", "HookFailed", "Secret "+f.Namespace+"/client", "does not exist")

	f.Create(harness.NewObject("v1", "Secret", "client").With(`stringData: {token: first, user: me, password: sesame, crt: %q, key: %q}`, certificate, key))
	f.WaitWarning("w", "HookFailed", "answered 401")
	f.Patch("secret/client", `stringData: {token: "second\n"}`)
	f.WaitField(f.w, "status.by", "Bearer")

	f.Patch(f.kind, `spec: {hook: {sync: {authorization: {token: null, username: %s, password: %s}}}}`, ref("user"), ref("password"))
	f.WaitField(f.w, "status.by", "Basic")
	if shown := f.Kubectl("get", "events") + f.brood.Log(); strings.Contains(shown, "sesame") || strings.Contains(shown, "second\n") {
		t.Errorf("a credential shows:\n%s", shown)
	}
}
