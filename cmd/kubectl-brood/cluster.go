package main

import (
	"errors"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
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
	c := cluster{flags}
	_ = root.RegisterFlagCompletionFunc("namespace", func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return c.names(cmd.Context(), corev1.SchemeGroupVersion.WithResource("namespaces"), "", "", typed), cobra.ShellCompDirectiveNoFileComp
	})
	return c
}

// config returns the user's own credentials and the namespace to work in.
func (c cluster) config() (_ *rest.Config, namespace string, err error) {
	loader := c.flags.ToRawKubeConfigLoader()
	config, err := c.flags.ToRESTConfig()
	// With nothing configured, the loader falls back on a port of this machine.
	if clientcmd.IsEmptyConfig(err) || err == nil && config.Host == clientcmd.ClusterDefaults.Server && !c.namesServer(config.Host) {
		return nil, "", errors.New("no cluster is configured: set KUBECONFIG, or give --kubeconfig")
	} else if err != nil {
		return nil, "", err
	}
	namespace, _, err = loader.Namespace()
	return config, namespace, err
}

func (c cluster) namesServer(server string) bool {
	raw, _ := c.flags.ToRawKubeConfigLoader().RawConfig()
	for _, known := range raw.Clusters {
		if known.Server == server {
			return true
		}
	}
	return *c.flags.APIServer == server
}
