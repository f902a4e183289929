"""Jobs under a list of hosts, in networks that the tests build for themselves."""
