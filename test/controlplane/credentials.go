package controlplane

import (
	"crypto/rand"
	"errors"
	"os"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	servingCert = "serving.crt"
	servingKey  = "serving.key"
	signingKey  = "service-accounts.key"
	tokenFile   = "tokens.csv"
)

// writeCredentials makes new keys. The administrator has a token, not a
// certificate, because a token passes through a proxy.
func (c *ControlPlane) writeCredentials() error {
	crt, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return err
	}
	signer, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	c.config = &rest.Config{
		Host:            "https://" + c.apiAddr.String(),
		BearerToken:     rand.Text(),
		TLSClientConfig: rest.TLSClientConfig{CAData: crt},
		QPS:             -1,
		WarningHandler:  rest.NoWarnings{},
	}
	return errors.Join(
		os.WriteFile(c.path(servingCert), crt, 0o600),
		os.WriteFile(c.path(servingKey), key, 0o600),
		os.WriteFile(c.path(signingKey), signer, 0o600),
		os.WriteFile(c.path(tokenFile), []byte(c.config.BearerToken+",admin,admin,system:masters\n"), 0o600),
		WriteKubeconfig(c.Kubeconfig, c.config, "default"),
	)
}

// WriteKubeconfig saves config's server, authority and token as a kubeconfig
// whose one context is named "brood" and defaults to namespace.
func WriteKubeconfig(path string, config *rest.Config, namespace string) error {
	const name = "brood"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: config.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	}, path)
}
