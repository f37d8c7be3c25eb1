// Shared by the checkers: arguments, exit codes and a browser confined to one local site.
'use strict';
const fs = require('fs');
const http = require('http');
const os = require('os');
const path = require('path');
const util = require('util');

const home = path.resolve(process.env.TRACELIFT_CACHE || path.join(os.homedir(), '.cache/tracelift'), 'viewers');

// The consumer refused the file: exit 1. Any other error means the check did not happen: exit 2.
class Refused extends Error {}

function installed(name) {
  const full = path.resolve(home, name);
  if (!fs.existsSync(full)) throw new Error(`${full} is missing; run ${__dirname}/setup`);
  return full;
}

function print(value) {
  console.log(JSON.stringify(value, null, 1));
}

// Calls check(file, options, ...otherArguments). Every option takes a value.
async function main({usage, options = [], maxArguments = 1}, check) {
  try {
    const {values, positionals} = util.parseArgs({
      options: Object.fromEntries(options.map((name) => [name, {type: 'string'}])),
      allowPositionals: true,
    });
    if (!positionals.length || positionals.length > maxArguments) throw new Error(`usage: ${usage}`);
    const file = path.resolve(positionals[0]);
    if (!fs.statSync(file).isFile()) throw new Error(`${file} is not a file`);
    await check(file, values, ...positionals.slice(1));
  } catch (error) {
    console.error(`${path.basename(process.argv[1])}: ${error.message || error}`);
    process.exitCode = error instanceof Refused ? 1 : 2;
  }
}

function findChromium() {
  const onPath = (process.env.PATH || '').split(path.delimiter).map((folder) => path.join(folder, 'chromium'));
  const found = process.env.CHROMIUM || onPath.find((file) => fs.existsSync(file));
  if (!found) throw new Error(`chromium is not on PATH; set CHROMIUM or run ${__dirname}/setup`);
  return found;
}

// Starts a headless Chromium that can look up no host.
function launchBrowser() {
  return require(installed('npm/node_modules/playwright-core')).chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
      '--disable-component-update', '--disable-sync', '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}

// Serves the folder on 127.0.0.1 and calls use(page, origin). All other requests are aborted.
async function withSite(folder, use) {
  const types = {'.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.wasm': 'application/wasm'};
  const server = http.createServer((request, response) => {
    const name = new URL(request.url, 'http://127.0.0.1').pathname;
    const file = path.join(folder, name === '/' ? 'index.html' : name);
    fs.readFile(file, (error, data) => {
      response.writeHead(error ? 404 : 200, {'content-type': types[path.extname(file)] || 'application/octet-stream'});
      response.end(data);
    });
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const origin = `http://127.0.0.1:${server.address().port}`;
  let browser;
  try {
    browser = await launchBrowser();
    const context = await browser.newContext({viewport: {width: 1400, height: 900}, serviceWorkers: 'block'});
    context.setDefaultTimeout(180000);
    await context.route((url) => url.origin !== origin, (route) => route.abort());
    await context.routeWebSocket(/./, (socket) => socket.close());
    return await use(await context.newPage(), origin);
  } finally {
    await browser?.close();
    server.close();
  }
}

module.exports = {Refused, installed, launchBrowser, main, print, withSite};
