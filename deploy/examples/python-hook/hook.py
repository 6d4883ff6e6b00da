"""A sync and finalize hook that serves each Website from a Deployment.

Usage: python3 hook.py HOST PORT
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Object = dict[str, Any]


def page(site: Object) -> Object:
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": site["metadata"]["name"]},
        "data": {"index.html": site["spec"]["text"]},
    }


def server(site: Object) -> Object:
    name = site["metadata"]["name"]
    labels = {"web.example.com/site": site["metadata"]["uid"]}
    container = {
        "name": "httpd",
        "image": "busybox:1.37",
        "command": ["httpd", "-f", "-p", "8080", "-h", "/www"],
        "volumeMounts": [{"name": "page", "mountPath": "/www"}],
    }
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name},
        "spec": {
            "replicas": site["spec"]["replicas"],
            "selector": {"matchLabels": labels},
            "template": {
                "metadata": {"labels": labels},
                "spec": {
                    "containers": [container],
                    "volumes": [{"name": "page", "configMap": {"name": name}}],
                },
            },
        },
    }


def sync(site: Object, children: dict[str, Object]) -> Object:
    servers = children["Deployment.apps/v1"].values()
    ready = sum(s.get("status", {}).get("readyReplicas", 0) for s in servers)
    state = "serving" if ready >= site["spec"]["replicas"] else "starting"
    return {"status": {"state": state, "ready": ready}, "children": [page(site), server(site)]}


def finalize(site: Object, children: dict[str, Object]) -> Object:
    """Takes the Deployment down before the page that it serves."""
    if site["metadata"]["name"] in children["Deployment.apps/v1"]:
        return {"status": {"state": "closing"}, "children": [page(site)]}
    return {"children": [], "finalized": True}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        decide = finalize if request["finalizing"] else sync
        reply = json.dumps(decide(request["parent"], request["children"])).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    ThreadingHTTPServer((sys.argv[1], int(sys.argv[2])), Handler).serve_forever()
