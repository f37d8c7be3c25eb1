// Drives one Chromium page for scripts/devkit/browser.py: a JSON request and its reply a line.
'use strict';
const readline = require('readline');
const {launchBrowser} = require('./common.js');

// Opens a local file, or a server on this machine, in a fresh context. Any other request is noted and refused.
async function open(browser, url, options) {
  const context = await browser.newContext({viewport: {width: 1400, height: 900}, ...options});
  context.setDefaultTimeout(60000);
  const page = await context.newPage();
  const seen = {errors: [], requests: []};
  const own = new URL(url);
  const isForeign = own.hostname === '127.0.0.1' ? (asked) => asked.host !== own.host :
    (asked) => asked.protocol !== 'file:' || asked.pathname !== own.pathname;
  await context.route(isForeign, (route) => {
    seen.requests.push(route.request().url());
    return route.abort();
  });
  // Routing would slow down a server's own socket. The browser can look up no other host.
  if (own.protocol === 'file:') {
    await context.routeWebSocket(/./, (socket) => {
      seen.requests.push(socket.url());
      return socket.close();
    });
  }
  page.on('pageerror', (error) => seen.errors.push(error.message));
  page.on('console', (line) => line.type() === 'error' && seen.errors.push(line.text()));
  page.on('dialog', (dialog) => {
    seen.errors.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  await page.goto(url);
  return {context, page, seen};
}

// Follows steps such as [['locator', ['tr']], ['first', []], ['click', []]]; null means no call.
async function follow(page, steps) {
  let value = page;
  for (const [name, args] of steps) {
    if (value[name] === undefined) throw new Error(`Playwright has no "${name}" here`);
    value = args ? value[name](...args) : value[name];
  }
  value = await value;
  // Handles and screenshots stay on this side.
  const plain = typeof value !== 'object' || Array.isArray(value) || value?.constructor?.name === 'Object';
  return plain ? value : null;
}

async function serve() {
  const browser = await launchBrowser();
  let current;
  const actions = {
    async open(url, options) {
      await current?.context.close();
      current = await open(browser, url, options);
    },
    follow: (steps) => follow(current.page, steps),
    seen: () => current.seen,
  };
  for await (const line of readline.createInterface({input: process.stdin})) {
    const [action, ...args] = JSON.parse(line);
    try {
      console.log(JSON.stringify({value: await actions[action](...args) ?? null}));
    } catch (error) {
      console.log(JSON.stringify({error: error.message}));
    }
  }
  await browser.close();
}

serve();
