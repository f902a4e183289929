"""The workflows. Their packages are local and tiny, so none needs the network."""

from workflows.catalog import compiled, git, node, python, services, shell

WORKFLOWS = [
    workflow
    for module in (git, shell, python, node, compiled, services)
    for workflow in module.WORKFLOWS
]
