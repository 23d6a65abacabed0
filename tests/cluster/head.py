"""A one-node Ray cluster on loopback, which lives until standard input closes."""

import sys

from ray._private.node import Node
from ray.cluster_utils import Cluster

# Even with the dashboard and usage reporting off, this process asks cloud metadata addresses where it runs.
Node.start_api_server = lambda *_, **__: None

cluster = Cluster()
try:
    cluster.add_node(
        node_ip_address="127.0.0.1",
        gcs_server_port=int(sys.argv[1]),
        temp_dir=f"{sys.argv[2]}/ray",
        num_cpus=2,
        num_gpus=0,
        object_store_memory=100_000_000,
        include_dashboard=False,
        no_monitor=True,
        dashboard_agent_listen_port=0,
        _system_config={"enable_metrics_collection": False},
    )
    print("ready", flush=True)
    sys.stdin.read()
finally:
    cluster.shutdown()
