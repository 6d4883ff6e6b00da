package main

import (
	"errors"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// cluster is what kubectl's usual flags and the kubeconfig choose. Nothing is
// loaded until a command asks, so those that need no cluster work without one.
type cluster struct {
	flags *genericclioptions.ConfigFlags
}

func addClusterFlags(root *cobra.Command) cluster {
	flags := genericclioptions.NewConfigFlags(true)
	flags.AddFlags(root.PersistentFlags())
	return cluster{flags}
}

// config returns the user's own credentials and the namespace to work in.
func (c cluster) config() (_ *rest.Config, namespace string, err error) {
	loader := c.flags.ToRawKubeConfigLoader()
	config, err := c.flags.ToRESTConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no cluster is configured: set KUBECONFIG, or give --kubeconfig")
	} else if err != nil {
		return nil, "", err
	}
	namespace, _, err = loader.Namespace()
	return config, namespace, err
}
