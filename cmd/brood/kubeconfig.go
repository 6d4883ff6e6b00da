package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"brood.dev/brood/cmd/internal/version"
)

// loadKubeconfig returns the server to use and the process's own namespace. It
// does not fall back on ~/.kube/config: a controller should never start writing
// to whichever cluster happens to be current.
func loadKubeconfig(path, context string) (*rest.Config, string, error) {
	rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: path}
	source := path
	if path == "" {
		source = os.Getenv(clientcmd.RecommendedConfigPathEnvVar)
		rules.Precedence = filepath.SplitList(source)
	}
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: context})
	config, err := loader.ClientConfig()
	switch {
	case err != nil && source == "":
		return nil, "", errors.New("no cluster is named, and this is no Pod with a service account: give --kubeconfig FILE, or set KUBECONFIG")
	case clientcmd.IsEmptyConfig(err):
		return nil, "", fmt.Errorf("the kubeconfig %s is missing or names no cluster: give another with --kubeconfig, or choose a context with --context", source)
	case err != nil:
		return nil, "", fmt.Errorf("the kubeconfig %s cannot be used (%s): fix it, or choose another with --kubeconfig or --context",
			source, strings.Join(strings.Fields(err.Error()), " "))
	}
	config.UserAgent = "brood/" + strings.Trim(version.String(), "()")
	namespace, _, err := loader.Namespace()
	return config, namespace, err
}
