package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"brood.dev/brood/watch"
)

const discoveryPatience = 10 * time.Second

var errNoCluster = errors.New("no cluster is configured: set KUBECONFIG, or give --kubeconfig")

// cluster is what kubectl's usual flags and the kubeconfig choose. Nothing is
// loaded until a command asks, so those that need no cluster work without one.
//
// The flags are client-go's. Those of cli-runtime would link in kustomize and
// text/template, and the latter makes the linker keep every exported method.
type cluster struct {
	flags  *clientcmd.ConfigOverrides
	loader clientcmd.ClientConfig
}

func addClusterFlags(root *cobra.Command) cluster {
	files, flags := clientcmd.NewDefaultClientConfigLoadingRules(), &clientcmd.ConfigOverrides{ClusterDefaults: clientcmd.ClusterDefaults}
	files.DefaultClientConfig = &clientcmd.DefaultClientConfig

	set, names := root.PersistentFlags(), clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	names.AuthOverrideFlags.Username, names.AuthOverrideFlags.Password = clientcmd.FlagInfo{}, clientcmd.FlagInfo{}
	clientcmd.BindOverrideFlags(flags, set, names)
	set.StringVar(&files.ExplicitPath, clientcmd.RecommendedConfigPathFlag, "", "Path to the kubeconfig file to use")
	set.String("cache-dir", "", "Accepted as by kubectl; the plugin keeps no cache")
	extras := map[string][]string{}
	set.Func("as-user-extra", "`KEY=VALUE` of the user to impersonate; may be repeated", func(text string) error {
		key, value, found := strings.Cut(text, "=")
		if !found {
			return fmt.Errorf("write it as %s=VALUE", key)
		}
		extras[key] = append(extras[key], value)
		flags.AuthInfo.ImpersonateUserExtra = extras
		return nil
	})

	c := cluster{flags: flags, loader: clientcmd.NewNonInteractiveDeferredLoadingClientConfig(files, flags)}
	_ = root.RegisterFlagCompletionFunc("namespace", func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return c.names(cmd.Context(), corev1.SchemeGroupVersion.WithResource("namespaces"), "", "", typed), cobra.ShellCompDirectiveNoFileComp
	})
	return c
}

// config returns the user's own credentials and the namespace to work in.
func (c cluster) config() (_ *rest.Config, namespace string, err error) {
	config, err := c.loader.ClientConfig()
	// With nothing configured, the loader falls back on a port of this machine.
	if clientcmd.IsEmptyConfig(err) || err == nil && config.Host == clientcmd.ClusterDefaults.Server && !c.namesServer(config.Host) {
		return nil, "", errNoCluster
	} else if err != nil {
		return nil, "", err
	}
	namespace, _, err = c.loader.Namespace()
	return config, namespace, err
}

func (c cluster) namesServer(server string) bool {
	raw, _ := c.loader.RawConfig()
	for _, known := range raw.Clusters {
		if known.Server == server {
			return true
		}
	}
	return c.flags.ClusterInfo.Server == server
}

// catalog asks the cluster for its kinds.
func (c cluster) catalog(ctx context.Context) (*watch.Catalog, error) {
	config, _, err := c.config()
	if err != nil {
		return nil, err
	}
	client, err := watch.NewClient(config)
	if err != nil {
		return nil, err
	}
	return client.Discover(ctx)
}

// discover is catalog for a command that can do without a cluster. It returns nil if there is none to ask.
func (c cluster) discover(ctx context.Context, note func(string)) *watch.Catalog {
	ctx, cancel := context.WithTimeout(ctx, discoveryPatience)
	defer cancel()
	catalog, err := c.catalog(ctx)
	if err != nil && !errors.Is(err, errNoCluster) {
		note("cannot ask the cluster for its kinds: " + err.Error())
	}
	return catalog
}
