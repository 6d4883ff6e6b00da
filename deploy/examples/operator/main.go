// Operator says whether most of a Quorum's Pods are ready.
package main

import (
	"context"
	"log"

	"k8s.io/client-go/tools/clientcmd"

	"brood.dev/brood/reconcile"
)

type quorum struct {
	Spec struct {
		Members int `json:"members"`
	} `json:"spec"`
}

type status struct {
	Votes    int  `json:"votes"`
	Writable bool `json:"writable"`
}

func count(_ context.Context, q *quorum, pods []reconcile.Child) (reconcile.Result[status], error) {
	votes := 0
	for _, pod := range pods {
		if pod.State == "Ready" {
			votes++
		}
	}
	return reconcile.Result[status]{Status: status{Votes: votes, Writable: 2*votes > q.Spec.Members}}, nil
}

func main() {
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil).ClientConfig()
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(reconcile.Operator[quorum, status]{
		APIVersion: "db.example.com/v1", Kind: "Quorum",
		Label: "db.example.com/quorum", ChildKinds: []string{"Pod"},
		Status: count,
	}.Run(context.Background(), config, reconcile.Options{}))
}
