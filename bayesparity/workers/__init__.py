"""Hosts, processes, the cluster, and the scratch folder."""
