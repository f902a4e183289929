// Fetches each host's first page.
for (const host of process.argv.slice(2)) {
  const page = await fetch(`http://${host}/`).then((reply) => reply.text(), () => "failed\n");
  process.stdout.write(`${host}: ${page}`);
}
