// browser.mjs CASES: the ES module and the example page in headless Chromium.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { basename, extname } from 'node:path';
import { text } from 'node:stream/consumers';

// Runs in the browser.
async function runTests() {
  const { openFilter } = await import('./bloomfilter.mjs');
  const { compare } = await import('./compare.mjs');
  const lines = await compare(openFilter, await (await fetch('cases')).text(), 'Chromium');

  const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), { src: 'blocklist.html' }));
  while (!frame.contentDocument.querySelector('li')) await new Promise((resolve) => setTimeout(resolve, 20));
  const page = frame.contentDocument;
  const expect = (classes, name) => lines.push(
    `${[...page.querySelectorAll('li')].map((item) => item.className).join() === classes ? 'ok' : 'not ok'} - ${name}`);

  expect('absent,maybe,maybe,absent', 'the example page checks its sample URLs');
  page.getElementById('urls').value = ' MALWARE.example.:8080/x \r\n\nnot a url\nhttps://example.org/?malware.example';
  page.getElementById('urls').dispatchEvent(new Event('input'));
  expect('maybe,invalid,absent', 'the example page checks what is typed');
  return lines.join('\n');
}

const index = `<body><script>(${runTests})().catch((error) => 'not ok - ' + error)
  .then((body) => fetch('report', { method: 'POST', body }))</script>`;
const files = { cases: process.argv[2], 'compare.mjs': new URL('compare.mjs', import.meta.url) };
const types = { '.html': 'text/html', '.mjs': 'text/javascript' };

const server = createServer(async (request, response) => {
  const name = basename(request.url);
  if (name === 'report') return server.emit('report', await text(request));
  const body = name === 'index.html' ? index
    : await readFile(files[name] ?? new URL(`../../../build/wasm/${name}`, import.meta.url)).catch(() => null);
  response.writeHead(body ? 200 : 404, { 'content-type': types[extname(name)] ?? 'application/octet-stream' }).end(body);
}).listen(0, '127.0.0.1');
await once(server, 'listening');

const browser = spawn('chromium', [
  '--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
  '--disable-component-update', '--disable-sync', `--user-data-dir=${process.env.BF_SCRATCH}/chromium`,
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ...(process.getuid() === 0 ? ['--no-sandbox'] : []), `http://127.0.0.1:${server.address().port}/index.html`,
], { stdio: 'ignore', timeout: 120_000 });
const exited = once(browser, 'exit');

console.log((await Promise.race([once(server, 'report'), exited.then(() => ['not ok - Chromium gave no report'])]))[0]);
browser.kill();
await exited;
process.exit();
